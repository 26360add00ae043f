package control

import (
	"context"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// addedRows returns what the rows that corrections have added contribute to the target's side of each object.
// It is worked out, and not taken from the difference, so that an added row explains nothing but itself.
// A survivor has those of its duplicates too, as they are before the merge removes any.
func (c *freezing) addedRows(ctx context.Context, layout *system.Layout, objects []Planned, planned, apart map[system.Key]figures) (map[system.Key]figures, error) {
	var before []Planned
	with, ownerOf := map[system.Key]figures{}, map[system.Key]system.Key{}
	for _, object := range objects {
		parts, whole := []Planned{object}, planned
		if merged := object.Merged; merged != nil {
			parts, whole = append([]Planned{{Key: object.Key, BeforeAdding: merged.AloneBeforeAdding}}, merged.Duplicates...), apart
		}
		for _, part := range parts {
			if part.BeforeAdding != nil {
				before = append(before, Planned{Key: part.Key, Rows: part.BeforeAdding})
				with[part.Key], ownerOf[part.Key] = whole[part.Key], object.Key
			}
		}
	}
	if c.sql == nil || len(before) == 0 {
		return nil, nil
	}
	without, err := c.evaluate(ctx, c.sql, keysOf(before), c.plannedRows(c.planned, layout, before))
	added := map[system.Key]figures{}
	for key, owner := range ownerOf {
		if added[owner] == nil {
			added[owner] = figures{}
		}
		added[owner].addAll(with[key].minus(without[key]))
	}
	return added, err
}

// noteUnknownRows takes an object for which no plan has worked out what its added rows contribute.
func (c *freezing) noteUnknownRows(s *share, layout *system.Layout, object Planned) {
	s.AddedUnknown = slices.ContainsFunc(withDuplicates([]Planned{object}), func(one Planned) bool {
		return slices.ContainsFunc(one.AddedTo, func(p int) bool { return c.mayCount(layout, layout.Parts[p]) })
	})
	if s.AddedUnknown {
		c.addedUnknown++
	}
}

// mayCount reports whether a row of a child can change the target's side. The target may derive from it
// any sum that is not mapped, and the rows of any table that the definition does not know.
func (c *freezing) mayCount(layout *system.Layout, child system.Part) bool {
	if c.sql == nil && len(c.Sums) > 0 {
		return true
	}
	for _, table := range c.target.Tables {
		isStoredThere := func(part system.Part) bool { return strings.EqualFold(part.Table, table.Table) }
		if isStoredThere(child) || !slices.ContainsFunc(layout.Parts, isStoredThere) {
			return true
		}
	}
	return false
}

// sharesOfUnknownRows is all that a control can say of some objects if its source's rows have no keys.
func (c *freezing) sharesOfUnknownRows(layout *system.Layout, objects []Planned) (shares []share) {
	for _, object := range objects {
		s := share{Control: c.index, Key: object.Key}
		if c.noteUnknownRows(&s, layout, object); s.AddedUnknown {
			shares = append(shares, s)
		}
	}
	return shares
}

// distrust names an object that ties although it has added rows of unknown share, because these may stand in for rows that are missing.
func (b *bridges) distrust(key system.Key, target figures) {
	counts := figures{}
	for at := range target {
		if at.Measure == 0 {
			counts[at] = new(apd.Decimal)
		}
	}
	b.blame(key, counts)
	if len(counts) > 0 && !slices.Contains(b.notes, addedMayHide) {
		b.notes = append(b.notes, addedMayHide)
	}
}

const addedMayHide = "Corrections have added rows that this control cannot tell from others. Their objects are named even where the figures agree, because an added row could hide a missing one."
