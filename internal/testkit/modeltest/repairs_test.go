package modeltest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/resolve"
	"github.com/sapmigrate/sapmigrate/internal/migrate/settle"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// mostRepairRuns is enough for the longest way: decide a doubt, release, adopt, and run again after each.
const mostRepairRuns = 6

const notChangeable = "not_changeable"

// The repairs, as docs/how-to/differences.md and reruns.md describe them.
const (
	decidedLoaded    = "repair: decide --loaded"
	decidedNotLoaded = "repair: decide --not-loaded"
	changedInTarget  = "repair: change the object in the target"
	deletedInTarget  = "repair: delete the object in the target"
	released         = "repair: release"
	releasedOther    = "repair: release --other-document"
	confirmedSource  = "repair: run with --new-source"
	adopted          = "repair: adopt"
	acceptedOther    = "repair: accept another document under a returned number"
	acceptedFinding  = "accept a finding as it stands"
)

// repairAll ends a sequence. The user corrects the definitions, and follows the manual until each migration is green.
func (s *sequence) repairAll() {
	s.notef("the repairs")
	s.fault.Store(nil)
	for _, m := range migrations {
		s.correct(m)
	}
	for _, m := range migrations {
		for tries := 1; ; tries++ {
			status := s.run(m)
			// What was accepted on the way is repaired too, so that the sequence ends with no difference at all.
			if isGreen(status.Status, status.Reconciliation) && !slices.ContainsFunc(m.keys, func(key string) bool { return s.difference(object{m, key}) != "" }) {
				break
			}
			require.Less(s.T, tries, mostRepairRuns, "DEAD END: the documented repairs do not make %s green", m.name)
			s.repair(m, status)
		}
	}
}

// repair answers what one run has reported. The user looks in the target only for the objects that it names.
func (s *sequence) repair(m *migration, status spec.Status) {
	if strings.Contains(status.Error, "--new-source") {
		s.notef("  %s", confirmedSource)
		s.count(confirmedSource)
		s.newSource[m] = true
	}
	if status.Reconciliation == nil {
		return
	}
	s.decideDoubts(m, status)
	for _, finding := range s.findings(status) {
		if isAboutOwnObject(finding) {
			s.repairFinding(m, status, finding)
		}
	}
	if slices.ContainsFunc(status.Rejects, func(group spec.RejectGroup) bool { return group.Code == resolve.KindInTarget }) {
		result := s.resolve(status, adopted, resolve.Request{Action: spec.ActionAdopt, Kind: resolve.KindInTarget})
		for _, refused := range result.Refused {
			s.deleteCopies(m, sourceKey(refused.Key), "")
		}
	}
	for _, group := range status.Rejects {
		if group.Code != notChangeable {
			continue
		}
		for _, example := range group.Examples {
			s.deleteCopies(m, sourceKey(example.Key), "")
			s.release(status, system.Key(example.Key))
		}
	}
	s.forgetRemoved()
}

func isAboutOwnObject(finding spec.Finding) bool {
	return finding.Kind != spec.FindingControl && finding.Kind != spec.FindingReference
}

func (s *sequence) section(status spec.Status) *ledger.Section {
	_, section, err := s.Env.Plan(s.T.Context(), status.PlanID)
	s.must(err)
	return section
}

// findings returns what the report lists for a run.
func (s *sequence) findings(status spec.Status) []spec.Finding {
	section := s.section(status)
	latest, err := section.LatestReconciliation(s.T.Context(), status.PlanID)
	s.must(err)
	if latest == nil {
		return nil
	}
	findings, err := section.Findings(s.T.Context(), latest.Number)
	s.must(err)
	return findings
}

func (s *sequence) decideDoubts(m *migration, status spec.Status) {
	section := s.section(status)
	doubts, err := settle.InDoubt(s.T.Context(), section)
	s.must(err)
	for _, doubt := range doubts {
		name, number := decidedNotLoaded, ""
		if copies := s.copiesOf(m, sourceKey(string(doubt.Key))); len(copies) > 0 {
			name, number = decidedLoaded, copies[0].number
		}
		s.notef("  %s %s %s", name, doubt.Key, number)
		ruling := ledger.Ruling{Loaded: number != "", By: harness.Approver, At: time.Now()}
		if err := settle.Decide(s.T.Context(), section, doubt.Key, ruling, system.Key(number)); err != nil {
			// The ledger may have the number for another object, until that one is released.
			s.notef("    refused: %v", err)
			continue
		}
		s.count(name)
	}
}

func (s *sequence) repairFinding(m *migration, status spec.Status, finding spec.Finding) {
	key, keys := sourceKey(finding.Key), []system.Key{system.Key(finding.Key)}
	copies := s.copiesOf(m, key)
	if s.isService(m) {
		// A service shows a number without its zeros.
		finding.TargetKey = fmt.Sprintf("%010s", finding.TargetKey)
	}
	own := slices.IndexFunc(copies, func(d document) bool { return d.number == finding.TargetKey })
	expected, selected := s.converted(m)[key]
	switch {
	case finding.Key != s.ledgerKey(m, key):
		// It was loaded under the earlier form of the key. A copy under another number belongs to the present form.
		if own >= 0 {
			s.deleteInTarget(m, copies[own])
		}
	case finding.Kind == spec.FindingOrphaned:
		s.deleteCopies(m, key, "")
	case own < 0:
		// If the target has it under another number, the next run says so, and it is adopted.
	case finding.Kind == spec.FindingDuplicated && len(copies) > 1:
		s.deleteCopies(m, key, finding.TargetKey)
		return
	case finding.Kind == spec.FindingDuplicated && s.difference(object{m, key}) == "":
		s.resolve(status, acceptedOther, resolve.Request{Action: spec.ActionAccept, Keys: keys})
		return
	case selected && s.random.IntN(2) == 0 && s.changeInTarget(m, copies[own], expected):
		return
	default:
		s.deleteCopies(m, key, "")
	}
	s.release(status, keys[0])
}

func (s *sequence) release(status spec.Status, key system.Key) {
	release := resolve.Request{Action: spec.ActionRelease, Keys: []system.Key{key}}
	if result := s.resolve(status, released, release); len(result.Refused) > 0 {
		// The user has seen that what is under its number is not this object.
		release.OtherDocument = true
		s.resolve(status, releasedOther, release)
	}
}

// changeInTarget gives a document the values of the source. It reports false if that would change nothing, or if the partner is not clear.
func (s *sequence) changeInTarget(m *migration, found, expected document) bool {
	if len(s.compare(m, expected, found)) == 0 {
		return false
	}
	found.root, found.children = harness.With(found.root, expected.root), expected.children
	if m == orders {
		partner := s.copiesOf(partners, expected.root[soldTo])
		if len(partner) != 1 {
			return false
		}
		found.root[soldTo] = s.customerOf(partner[0])
	}
	s.inTarget(m).store(found)
	s.notef("  %s %s", changedInTarget, found.number)
	s.count(changedInTarget)
	return true
}

func (s *sequence) deleteCopies(m *migration, key, keptNumber string) {
	for _, d := range s.copiesOf(m, key) {
		if d.number != keptNumber {
			s.deleteInTarget(m, d)
		}
	}
}

func (s *sequence) deleteInTarget(m *migration, d document) {
	s.inTarget(m).remove(d.number)
	s.notef("  %s %s", deletedInTarget, d.number)
	s.count(deletedInTarget)
}

func (s *sequence) resolve(status spec.Status, name string, request resolve.Request) *resolve.Result {
	request.By, request.Reason = harness.Approver, "a repair"
	result, err := s.Env.Resolve(s.T.Context(), status.PlanID, request)
	s.must(err)
	for _, done := range result.Findings {
		s.notef("  %s %s", name, done.Key)
		s.count(name)
	}
	for _, refused := range result.Refused {
		s.notef("  %s %s is refused: %s", name, refused.Key, refused.Text)
	}
	return result
}

// accept accepts a run's findings on objects. The oracle excuses each difference only as it stands now, so a later change must show again.
func (s *sequence) accept(m *migration, status spec.Status) {
	if status.Reconciliation == nil {
		return
	}
	var keys []system.Key
	for _, finding := range s.findings(status) {
		if !finding.Accepted && isAboutOwnObject(finding) {
			keys = append(keys, system.Key(finding.Key))
		}
	}
	if len(keys) == 0 {
		return
	}
	for _, finding := range s.resolve(status, acceptedFinding, resolve.Request{Action: spec.ActionAccept, Keys: keys}).Findings {
		if o := (object{m, sourceKey(finding.Key)}); finding.Key == s.ledgerKey(m, o.key) {
			s.cycle.accepted[o] = append(s.cycle.accepted[o], s.differenceInAnySlice(o))
			if finding.Kind == spec.FindingOrphaned {
				s.cycle.acceptedOrphans[o] = append(s.cycle.acceptedOrphans[o], fmt.Sprint(s.copiesOf(m, o.key)))
			}
		}
	}
	audit, err := s.ReconcileAgain(status)
	s.must(err)
	s.notef("  reconcile: %s %v", audit.Reconciliation.Status, findingsOf(&audit.Reconciliation))
	if isGreen(audit.Counts.Outcome(), &audit.Reconciliation) {
		s.requireEqual(m)
	}
}
