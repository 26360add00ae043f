package snapshot

import (
	"context"
	"maps"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// Pick returns the objects with some keys. Recompute takes their rows from then on, whatever the current page is.
func (s *Shaper) Pick(ctx context.Context, wanted func(system.Key) bool) (picked []system.SourceObject, err error) {
	nulls := map[rowRef][]int{}
	err = s.Pages(ctx, func(page []system.SourceObject) error {
		picked = append(picked, slices.DeleteFunc(page, func(object system.SourceObject) bool { return !wanted(object.Key) })...)
		maps.DeleteFunc(s.nulls, func(row rowRef, _ []int) bool { return !wanted(row.key) })
		maps.Copy(nulls, s.nulls)
		return nil
	})
	s.pickedNulls = nulls
	return picked, err
}

// UnderRoot returns a picked object's child rows under the root of another, as if the source had them there.
func (s *Shaper) UnderRoot(ctx context.Context, children, root system.SourceObject) (system.SourceObject, error) {
	moved := system.SourceObject{Key: root.Key, Rows: make([][]system.SourceRow, len(children.Rows))}
	moved.Rows[0] = root.Rows[0]
	for p := 1; p < len(children.Rows); p++ {
		for _, row := range children.Rows[p] {
			row.Values = slices.Clone(row.Values)
			for field, rootField := range s.model.parts[p].join {
				// A blank stands for a side that the other object lacks, as a customer lacks a supplier's number.
				if own, parent := s.Kept[p].Index(field), s.Kept[0].Index(rootField); own >= 0 && parent >= 0 && root.Rows[0][0].Values[parent] != "" {
					row.Values[own] = root.Rows[0][0].Values[parent]
				}
			}
			if err := s.Recompute(ctx, p, children.Key, &row); err != nil {
				return moved, err
			}
			moved.Rows[p] = append(moved.Rows[p], row)
		}
	}
	return moved, nil
}
