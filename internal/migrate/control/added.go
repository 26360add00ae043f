package control

import (
	"context"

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
	if c.sql == nil {
		c.addedUnknown += len(before)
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
