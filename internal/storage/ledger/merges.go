package ledger

import (
	"context"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// Merge says which object stands for a duplicate in the target. It holds while that survivor is loaded, or may be.
type Merge struct {
	Into system.Key `json:"into"`
	// OtherKeys holds the duplicate's own value for each of the layout's other keys.
	OtherKeys []system.Key `json:"other_keys,omitempty"`
	// Run has recorded the merge. It is zero in a plan.
	Run RunNumber `json:"run,omitempty"`
}

// Same reports whether both lead the same keys to the same survivor.
func (m *Merge) Same(other Merge) bool {
	return m != nil && m.Into == other.Into && slices.Equal(m.OtherKeys, other.OtherKeys)
}

// MayBeInTarget reports whether the object is loaded, or has a commit that nobody has decided on.
func (e *Entry) MayBeInTarget() bool {
	return e.Saved != nil || e.State == InDoubt || e.State == Committing
}

// MergedPair is a merged duplicate with its survivor.
type MergedPair struct{ Duplicate, Survivor *Entry }

// Merges returns the recorded merges in the order of the duplicates' keys, including those that no longer hold.
func (s *Section) Merges(ctx context.Context) ([]MergedPair, error) {
	// No index leads to the merged objects, so a migration that has never had a merge is not searched.
	origins, err := s.Origins(ctx)
	if err != nil || origins.Last(func(origin Origin) bool { return origin.Definition.Merge != nil }) == 0 {
		return nil, err
	}
	duplicates, err := readEntries(ctx, s.db, selectEntries+`objects WHERE book = $1 AND state = $2 ORDER BY key`, s.id, string(Merged))
	if err != nil {
		return nil, s.explain(err)
	}
	var pairs []MergedPair
	for page := range slices.Chunk(duplicates, loadedPerPage) {
		keys := make([]system.Key, len(page))
		for i, duplicate := range page {
			keys[i] = duplicate.Merge.Into
		}
		survivors, err := s.Entries(ctx, keys)
		if err != nil {
			return nil, err
		}
		for i, duplicate := range page {
			pairs = append(pairs, MergedPair{duplicate, survivors[i]})
		}
	}
	return pairs, nil
}

// ClearMerges forgets the merges whose survivor is not loaded, before a run loads. They would otherwise hold again once it is.
// It refuses a run whose dry run has known the runs up to after, if a later one has merged objects.
func (s *Section) ClearMerges(ctx context.Context, run, after RunNumber) error {
	pairs, err := s.Merges(ctx)
	if err != nil {
		return err
	}
	var void []*Entry
	for _, pair := range pairs {
		switch by := pair.Duplicate.Merge.Run; {
		case by == run:
		case !pair.Survivor.MayBeInTarget():
			pair.Duplicate.Release()
			void = append(void, pair.Duplicate)
		case by > after:
			return fault.Permanentf("since this plan's dry run, another plan has merged object %s into %s. Nothing was sent. Start a new run", pair.Duplicate.Key, pair.Survivor.Key)
		}
	}
	return s.Announce(ctx, run, void...)
}

// RecordMerges notes a merge for each key. It is safe to repeat.
func (s *Section) RecordMerges(ctx context.Context, run RunNumber, keys []system.Key, merges []Merge) error {
	entries, err := s.Claim(ctx, run, keys)
	if err != nil {
		return err
	}
	var changed []*Entry
	for i, entry := range entries {
		if entry.MayBeInTarget() {
			return fault.Permanentf("since this plan's dry run, another plan has sent object %s, which this one would merge into %s. Nothing was sent. Start a new run", entry.Key, merges[i].Into)
		}
		if merge := merges[i]; !entry.Merge.Same(merge) {
			merge.Run = run
			entry.State, entry.Merge, entry.Messages = Merged, &merge, nil
			changed = append(changed, entry)
		}
	}
	return s.Announce(ctx, run, changed...)
}
