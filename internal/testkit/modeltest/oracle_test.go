package modeltest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// object names a source object.
type object struct {
	*migration
	key string
}

// cycle is what the oracle remembers of one cycle and one ledger. It never reads the ledger.
type cycle struct {
	name string
	// created holds the documents that the cycle's runs have made, for as long as the target has them.
	created map[object]creation
	// accepted holds the differences that the user has accepted, as they stood.
	accepted map[object][]string
	// acceptedOrphans holds what the target had of each orphan when the user accepted it.
	acceptedOrphans map[object][]string
}

type creation struct {
	number string
	// filtered says which of the two selections has loaded it.
	filtered bool
}

func newCycle(name string) *cycle {
	return &cycle{name: name, created: map[object]creation{}, accepted: map[object][]string{}, acceptedOrphans: map[object][]string{}}
}

// converted returns what the target should have, by source key.
func (s *sequence) converted(m *migration) map[string]document {
	v, expected := *s.variants[m], map[string]document{}
	for _, source := range s.inSource(m).documents() {
		if v.Filtered && len(harness.Where([]sim.Row{source.root}, m.filter)) == 0 {
			continue
		}
		d := m.convert(source, v)
		if m.reference != "" {
			d.root[m.reference] = s.ledgerKey(m, source.number)
		}
		expected[source.number] = d
	}
	return expected
}

// difference says how the target differs from the converted source in one object. It is empty if it does not.
func (s *sequence) difference(o object) string {
	expected, selected := s.converted(o.migration)[o.key]
	copies := s.copiesOf(o.migration, o.key)
	switch made, ours := s.cycle.created[o]; {
	case !selected && ours && made.filtered == s.variants[o.migration].Filtered:
		return "the target has it, and the selection that has loaded it no longer finds it"
	case !selected:
		return ""
	case len(copies) == 0:
		return "the target does not have it"
	}
	var lines []string
	for _, found := range copies {
		if len(copies) > 1 {
			lines = append(lines, "a copy is "+found.number)
		}
		lines = append(lines, s.compare(o.migration, expected, found)...)
	}
	return strings.Join(lines, "; ")
}

func (s *sequence) compare(m *migration, expected, found document) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(expected.root)) {
		want, got := expected.root[name], found.root[name]
		equal := want == got
		if name == soldTo {
			equal = slices.ContainsFunc(s.copiesOf(partners, want), func(partner document) bool { return s.customerOf(partner) == got })
		}
		if !equal {
			lines = append(lines, fmt.Sprintf("%s is %q for %q", name, got, want))
		}
	}
	if s.isService(m) && !s.hasSalesAreas(found) {
		lines = append(lines, "it is no customer with both sales areas")
	}
	id, unpaired := m.target.childID.name, slices.Clone(found.children)
	for _, want := range expected.children {
		// An address has no number of its own, so any of the partner's addresses may be the one.
		at := slices.IndexFunc(unpaired, func(got sim.Row) bool { return got[id] == want[id] })
		if at < 0 && m == partners && len(unpaired) > 0 {
			at = 0
		}
		if at < 0 {
			lines = append(lines, fmt.Sprintf("row %q is missing", want[id]))
			continue
		}
		for _, f := range m.target.childFields {
			if got := unpaired[at][f.name]; got != want[f.name] {
				lines = append(lines, fmt.Sprintf("%s of row %q is %q for %q", f.name, want[id], got, want[f.name]))
			}
		}
		unpaired = slices.Delete(unpaired, at, at+1)
	}
	for _, extra := range unpaired {
		lines = append(lines, fmt.Sprintf("row %q is extra", extra[id]))
	}
	return lines
}

func isGreen(outcome spec.Outcome, r *spec.Reconciliation) bool {
	return outcome == spec.Completed && r != nil && r.Status == spec.Match
}

// requireEqual is the first rule: green implies that the target equals the converted source, but for accepted differences.
func (s *sequence) requireEqual(m *migration) {
	for _, key := range m.keys {
		o := object{m, key}
		if difference := s.difference(o); difference != "" {
			// Whoever accepts that SQL drops an object has given its source up, but not what the target has of it.
			givenUp := s.variants[m].DropsRoots && slices.Contains(s.cycle.acceptedOrphans[o], fmt.Sprint(s.copiesOf(m, key)))
			require.True(s.T, givenUp || slices.Contains(s.cycle.accepted[o], difference), "FALSE GREEN: %s %s: %s", m.name, key, difference)
			s.count(greenWithAcceptance)
		}
	}
}

// requireNoSilentCopy is the second rule. A run makes no second copy, unless a commit is saved after
// the settle time. And if it has reconciled, it names each selected object that is there twice.
func (s *sequence) requireNoSilentCopy(m *migration, before []document, status spec.Status) {
	selected := s.converted(m)
	for _, key := range m.keys {
		copies := s.copiesOf(m, key)
		if len(copies) < 2 {
			continue
		}
		require.False(s.T, slices.ContainsFunc(copies, func(d document) bool { return isNew(d, before) }) && !s.lateCommit.Load(),
			"LOADED TWICE: the run has made another copy of %s %s", m.name, key)
		r := status.Reconciliation
		// An object that a slip has dropped, or that a stopped load has not reached, was not looked at.
		if _, isSelected := selected[key]; r == nil || !isSelected || s.variants[m].DropsRoots || status.Counts.Pending > 0 {
			continue
		}
		named := slices.Concat(r.Duplicated.Examples, r.InDoubt.Examples, r.Accepted.Examples, s.rejected(status))
		require.Contains(s.T, named, s.ledgerKey(m, key), "SILENT DUPLICATE: the target has %s %s twice, and the run does not say so", m.name, key)
	}
}

// rejected returns the keys that the rejects file would list. The status has only a few of them.
func (s *sequence) rejected(status spec.Status) (keys []string) {
	frozen, section, err := s.Env.Plan(s.T.Context(), status.PlanID)
	s.must(err)
	run, err := section.RunOf(s.T.Context(), frozen.ID)
	s.must(err)
	s.must(frozen.Account(s.T.Context(), section, run, func(items []plan.Item) error {
		for _, item := range items {
			if item.Outcome == ledger.OutcomeRejected {
				keys = append(keys, string(item.Entry.Key))
			}
		}
		return nil
	}))
	return keys
}

// differenceInAnySlice is difference for an object that only other filters may select. Its findings can be accepted too.
func (s *sequence) differenceInAnySlice(o object) string {
	v := s.variants[o.migration]
	if difference := s.difference(o); difference != "" || !v.Filtered {
		return difference
	}
	v.Filtered = false
	defer func() { v.Filtered = true }()
	return s.difference(o)
}

func isNew(d document, before []document) bool {
	return !slices.ContainsFunc(before, func(old document) bool { return old.number == d.number })
}

// noteCreated remembers the documents that a run has made.
func (s *sequence) noteCreated(m *migration, before []document) {
	for _, d := range s.inTarget(m).documents() {
		if isNew(d, before) {
			s.cycle.created[object{m, d.root[m.marker]}] = creation{number: d.number, filtered: s.variants[m].Filtered}
		}
	}
}

// forgetRemoved forgets the documents that the target no longer has.
func (s *sequence) forgetRemoved() {
	maps.DeleteFunc(s.cycle.created, func(o object, made creation) bool {
		return isNew(document{number: made.number}, s.copiesOf(o.migration, o.key))
	})
}

// isKnown reports whether a run of this cycle, with this ledger, has made a document.
func (s *sequence) isKnown(m *migration, d document) bool {
	return s.cycle.created[object{m, d.root[m.marker]}].number == d.number
}

// hasItsReference reports whether a document can be found without the ledger.
func (s *sequence) hasItsReference(m *migration, d document) bool {
	return m.reference == "" || d.root[m.reference] == s.ledgerKey(m, d.root[m.marker])
}

// allHaveTheirReference reports whether the target could do without the ledger. If it could not, no program could prevent a duplicate.
func (s *sequence) allHaveTheirReference() bool {
	return !slices.ContainsFunc(migrations, func(m *migration) bool {
		return slices.ContainsFunc(s.inTarget(m).documents(), func(d document) bool { return !s.hasItsReference(m, d) })
	})
}
