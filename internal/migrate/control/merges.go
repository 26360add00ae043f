package control

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Merged describes the duplicates that an object stands for.
type Merged struct {
	// Alone is the converted survivor without the rows that it takes over.
	Alone [][]system.Row
	// AloneBeforeAdding is to Alone what Planned.BeforeAdding is to Rows.
	AloneBeforeAdding [][]system.Row
	Duplicates        []Planned
	// TakesRows is also true where that is not known.
	TakesRows bool
}

func withDuplicates(objects []Planned) []Planned {
	all := slices.Clone(objects)
	for _, object := range objects {
		if object.Merged != nil {
			all = append(all, object.Merged.Duplicates...)
		}
	}
	return all
}

// plannedApart returns what each survivor and each of its duplicates would put into the target without the merge.
func (c *freezing) plannedApart(ctx context.Context, layout *system.Layout, objects []Planned) (map[system.Key]figures, error) {
	var apart []Planned
	for _, object := range objects {
		if object.Merged != nil && object.Rows != nil {
			apart = append(append(apart, Planned{Key: object.Key, Rows: object.Merged.Alone}), object.Merged.Duplicates...)
		}
	}
	if len(apart) == 0 || c.sql == nil {
		return nil, nil
	}
	return c.evaluate(ctx, c.sql, keysOf(apart), c.plannedRows(c.planned, layout, apart))
}

// addDuplicates makes a survivor's share that of its duplicates too. Only what the merge itself removes counts as
// merged: the objects apart, less the survivor as it is sent. So a row that the definition has lost is still unexplained.
func (s *share) addDuplicates(merged *Merged, source, apart map[system.Key]figures, together figures) {
	removed := apart[s.Key].minus(together)
	for _, duplicate := range merged.Duplicates {
		own := source[duplicate.Key]
		switch {
		case together != nil:
			removed.addAll(apart[duplicate.Key])
		case !merged.TakesRows:
			removed.addAll(own)
		default:
			// The plan's rows cannot be counted, so a row is taken to be taken over if the survivor has none in its group.
			for at, value := range own {
				if s.Source[line{Group: at.Group}] != nil {
					removed.add(at, value)
				}
			}
		}
		s.Source.addAll(own)
	}
	s.Merged = removed.minus(nil)
	s.Source = s.Source.minus(s.Merged)
}

// mergedSums warns of amounts and quantities that the target will not get, although the control ties.
func mergedSums(result spec.ControlResult) (warnings []string) {
	for _, total := range result.Totals {
		if total.Measure != spec.MeasureCount && total.Merged != "" {
			warnings = append(warnings, fmt.Sprintf("control %s: the merged duplicates have %s that their survivors do not take over, and that the target will not get",
				result.Name, strings.TrimSpace(total.Measure+" "+total.Merged+" "+total.Unit)))
		}
	}
	return warnings
}
