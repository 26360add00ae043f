package spec

import (
	"cmp"
	"slices"
	"strings"
)

// WaveOutcome is how a wave that was not cancelled has ended, given how its migrations have.
func WaveOutcome(migrations []Status) Outcome {
	all := func(outcomes ...Outcome) bool {
		return !slices.ContainsFunc(migrations, func(m Status) bool { return !slices.Contains(outcomes, m.Status) })
	}
	switch {
	case all(Completed):
		return Completed
	case all(Previewed):
		return Previewed
	case all(Declined, Held):
		return Declined
	case slices.ContainsFunc(migrations, func(m Status) bool { return m.Counts.Loaded+m.Counts.Skipped > 0 }):
		return Partial
	}
	return Failed
}

// WaveCounts sums up the counts of a wave's migrations. Of migrations with the same objects,
// the one that merges most has every duplicate, since the others may merge only what the first has merged.
func WaveCounts(migrations []Status) (total Counts) {
	addsTo := map[string]string{}
	for _, m := range migrations {
		if m.Preview != nil {
			addsTo[m.Name] = m.Preview.AddsTo
		}
	}
	duplicates := map[string]int{}
	for _, m := range migrations {
		first := m.Name
		// Definitions may refer to each other in a circle.
		for range migrations {
			first = cmp.Or(addsTo[first], first)
		}
		again := min(m.Counts.Merged, duplicates[first])
		m.Counts.Merged, m.Counts.MergedAgain = m.Counts.Merged-again, again
		duplicates[first] += m.Counts.Merged
		total.Add(m.Counts)
	}
	return total
}

// WaveReconciliation sums up the reconciliations of a wave's migrations. It is a
// match only if each of them has one. It is nil if none has reached its load.
func WaveReconciliation(migrations []Status) *Reconciliation {
	if !slices.ContainsFunc(migrations, func(m Status) bool { return m.Load != nil || m.Reconciliation != nil }) {
		return nil
	}
	var sum Reconciliation
	var matching, empty, unreconciled int
	var followers []string
	for _, m := range migrations {
		r := m.Reconciliation
		if r == nil {
			unreconciled++
			sum.WithoutControls++
			if m.Load == nil {
				empty++
			}
			continue
		}
		sum.add(m.Name, *r)
		if len(r.Controls) == 0 {
			sum.WithoutControls++
		}
		if r.FollowedBy != "" && !slices.ContainsFunc(migrations, func(other Status) bool { return other.Name == r.FollowedBy }) {
			followers = append(followers, r.FollowedBy)
		}
		switch r.Status {
		case Match:
			matching++
		case NothingLoaded:
			empty++
		case Mismatch, PartialMatch:
		}
	}
	sum.FollowedBy = strings.Join(slices.Compact(slices.Sorted(slices.Values(followers))), ", ")
	if unreconciled > 0 {
		sum.Note = "these figures leave out " + Plural(unreconciled, "migration") + " without a reconciliation"
	}
	switch {
	case matching == len(migrations):
		sum.Status = Match
	case empty == len(migrations):
		sum.Status = NothingLoaded
	case matching+sum.Matched+sum.Accepted.Count == 0:
		sum.Status = Mismatch
	default:
		sum.Status = PartialMatch
	}
	return &sum
}

// add adds the counts of one migration, without its examples and bridges.
func (r *Reconciliation) add(migration string, other Reconciliation) {
	r.Compared += other.Compared
	r.Matched += other.Matched
	r.RejectedChanges += other.RejectedChanges
	r.Missing.Count += other.Missing.Count
	r.Different.Count += other.Different.Count
	r.Duplicated.Count += other.Duplicated.Count
	r.Stale.Count += other.Stale.Count
	r.Stale.SourceChanged += other.Stale.SourceChanged
	r.Stale.MappingChanged += other.Stale.MappingChanged
	r.Accepted.Count += other.Accepted.Count
	r.AcceptedMissing += other.AcceptedMissing
	r.OtherSlices.NotCompared += other.OtherSlices.NotCompared
	r.OtherSlices.Open.Count += other.OtherSlices.Open.Count
	r.OtherSlices.Accepted += other.OtherSlices.Accepted
	r.LostReferences.Count += other.LostReferences.Count
	r.AcceptedReferences += other.AcceptedReferences
	r.Orphaned.Count += other.Orphaned.Count
	r.AcceptedOrphans.Count += other.AcceptedOrphans.Count
	r.InDoubt.Count += other.InDoubt.Count
	r.TakenBack.Count += other.TakenBack.Count
	r.Unanswered.Count += other.Unanswered.Count
	r.ChangedSinceProof.Count += other.ChangedSinceProof.Count
	if other.ProvenAt.After(r.ProvenAt) {
		r.ProvenAt = other.ProvenAt
	}
	r.Staged = r.Staged || other.Staged
	for _, control := range other.Controls {
		control.Migration, control.Totals, control.Groups = migration, nil, nil
		r.Controls = append(r.Controls, control)
	}
}

// AddWaveControls adds a wave's own controls to the sum of its migrations. One that does not tie keeps the wave from a match.
func (r *Reconciliation) AddWaveControls(controls []ControlResult) {
	r.Controls = append(r.Controls, controls...)
	if r.Status == Match && !controlsTie(controls) {
		r.Status = PartialMatch
	}
}
