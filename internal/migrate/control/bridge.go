package control

import (
	"github.com/cockroachdb/apd/v3"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// column is a column of a bridge.
type column int

const (
	inSource column = iota
	outOfScope
	merged
	rejected
	inDoubt
	pending
	corrected
	accepted
	inTarget
	bridgeColumns
)

type bridge struct {
	values [bridgeColumns]apd.Decimal
	// objects have an unexplained difference. The hash covers their keys and their differences.
	objects     spec.Keys
	objectsHash string
}

// unexplained is what the other columns leave.
func (b *bridge) unexplained() *apd.Decimal {
	rest := new(apd.Decimal)
	for c := range bridgeColumns {
		if c == inSource || c == corrected {
			addTo(rest, &b.values[c])
		} else {
			addTo(rest, new(apd.Decimal).Neg(&b.values[c]))
		}
	}
	return rest
}

// correction says what an object's corrections can change in a control.
type correction int

const (
	changesNothing correction = iota
	// changesGroups means that rows may move between groups, and each sum over all groups stays.
	changesGroups
	changesSums
)

// share is what one object contributes to the source's side of one control. It is frozen in the plan.
type share struct {
	Control int        `json:"control,omitempty"`
	Key     system.Key `json:"key"`
	// Source holds the object's rows that are in scope, and those of its duplicates, less what the merge removes. That is in Merged.
	Source figures `json:"source,omitempty"`
	Merged figures `json:"merged,omitempty"`
	// Duplicates names those of a survivor. MergeUnknown means that what their merge removes cannot be worked out, and is left in Source.
	Duplicates   []system.Key `json:"duplicates,omitempty"`
	MergeUnknown bool         `json:"merge_unknown,omitempty"`
	// Added is what the rows that corrections have added contribute.
	Added figures `json:"added,omitempty"`
	// AddedUnknown means that the control reads such rows, and Added cannot be worked out. Recalled means that it comes from an earlier plan.
	AddedUnknown bool `json:"added_unknown,omitempty"`
	Recalled     bool `json:"recalled,omitempty"`
	// Planned means that the target's SQL has run on the plan's rows. Gap is then Source and Added less its result.
	Planned    bool       `json:"planned,omitempty"`
	Gap        figures    `json:"gap,omitempty"`
	Correction correction `json:"correction,omitempty"`
}

func (s share) withAdded() figures { return s.Source.minus(figures{}.minus(s.Added)) }

// explains reports whether a difference can come from the values that were replaced. That adds or removes no row.
func (c correction) explains(difference figures) bool {
	overAllGroups := figures{}
	for at, value := range difference {
		if at.Measure == 0 || c == changesGroups {
			overAllGroups.add(line{Measure: at.Measure}, value)
		}
	}
	return c != changesNothing && len(overAllGroups.minus(nil)) == 0
}

// bridges gathers the bridges of one control.
type bridges struct {
	def    spec.ControlTotal
	byLine map[line]*bridge
	// examples limits the keys that a bridge names, and the groups that a result shows.
	examples int
	notes    []string
	// mergesUnknown counts the shares with MergeUnknown.
	mergesUnknown int
	// client is set for a wave's control, whose acceptances must not apply in another target.
	client string
}

func newBridges(def spec.ControlTotal, examples int) *bridges {
	return &bridges{def: def, byLine: map[line]*bridge{}, examples: examples}
}

func (b *bridges) at(at line) *bridge {
	if b.byLine[at] == nil {
		b.byLine[at] = &bridge{}
	}
	return b.byLine[at]
}

func (b *bridges) add(to column, values figures) {
	for at, value := range values {
		addTo(&b.at(at).values[to], value)
	}
}

func (b *bridges) addOutOfScope(values figures) {
	b.add(inSource, values)
	b.add(outOfScope, values)
}

// addSource adds an object's side of the source, and counts what its merge removes in a column.
func (b *bridges) addSource(s share, removed column) {
	b.add(inSource, s.Source)
	b.add(inSource, s.Merged)
	b.add(removed, s.Merged)
	if s.MergeUnknown {
		b.mergesUnknown++
	}
}

// blame names an object in each bridge in which it has an unexplained difference, so that no other object can cancel it.
func (b *bridges) blame(key system.Key, difference figures) {
	for at, value := range difference {
		named := b.at(at)
		named.objects.Add(string(key), b.examples)
		named.objectsHash = system.ShortHash(named.objectsHash, string(key), exact(value))
	}
}

// addOpen adds an object that is rejected, in doubt or pending. The target may have an earlier version of it.
func (b *bridges) addOpen(to column, s share, target figures) {
	b.addSource(s, to)
	b.add(inTarget, target)
	b.add(to, s.Source.minus(target))
}

// addAbsent adds an object that is in scope, and neither in the plan nor loaded.
func (b *bridges) addAbsent(s share) {
	b.addSource(s, merged)
	b.blame(s.Key, s.Source.minus(nil))
}

// addArrived adds an object that is loaded. An acceptance of the object covers what the
// target differs from the plan in. It does not cover what the plan has left out.
func (b *bridges) addArrived(s share, target figures, isAccepted bool) {
	b.addSource(s, merged)
	b.add(inTarget, target)
	b.add(corrected, s.Added)
	rest := s.withAdded().minus(target)
	if s.AddedUnknown && rest.rows().IsZero() {
		b.distrust(s.Key, target)
	}
	if len(rest)+len(s.Gap) == 0 {
		return
	}
	gap := s.Gap
	if !s.Planned && s.Correction.explains(rest) {
		gap = rest
	}
	if isAccepted {
		b.add(accepted, rest.minus(gap))
		rest = gap
	}
	if s.Correction.explains(gap) {
		b.add(corrected, figures{}.minus(gap))
		rest = rest.minus(gap)
	}
	b.blame(s.Key, rest)
}
