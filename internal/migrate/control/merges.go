package control

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"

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

// addDuplicates makes a survivor's share that of its duplicates too. Only what the merge itself is known to remove
// counts as merged, so a row that the definition has lost is still unexplained. together is the survivor as it is sent.
func (c *freezing) addDuplicates(s *share, duplicates []Planned, source, apart map[system.Key]figures, together figures) {
	s.Duplicates = keysOf(duplicates)
	theirs, onlyRoots := figures{}, c.countsRoots
	for _, key := range s.Duplicates {
		theirs.addAll(source[key])
		onlyRoots = onlyRoots && source[key].rows().Cmp(apd.New(1, 0)) <= 0
	}
	s.Source.addAll(theirs)
	switch earlier := c.earlierShares[s.Key]; {
	case together != nil:
		removed := apart[s.Key].minus(together)
		for _, key := range s.Duplicates {
			removed.addAll(apart[key])
		}
		s.Merged = removed.minus(nil)
	case slices.Equal(earlier.Duplicates, s.Duplicates) && len(s.Source.minus(earlier.Source).minus(earlier.Merged)) == 0:
		s.Merged = earlier.Merged
	case onlyRoots:
		s.Merged = theirs.minus(nil)
	default:
		s.MergeUnknown = len(theirs) > 0
	}
	s.Source = s.Source.minus(s.Merged)
}

// countsRoots reports whether each row of a control's source is the root of an object, which no survivor takes over.
func countsRoots(control spec.ControlTotal, def spec.Definition) bool {
	return control.Source.SQL == "" && def.SQL == "" && control.Source.System == def.SourceSystem && control.Source.Table == def.SourceTable &&
		!slices.ContainsFunc(def.Children, func(child spec.Child) bool { return child.SourceTable == def.SourceTable })
}

// RecallMerges finds what the latest plans have worked out for objects that this one does not select.
// They are survivors, or have no duplicates and may have been sent with one row in place of several.
func (f *Freezer) RecallMerges(ctx context.Context, objects map[system.Key]*Merged) error {
	found, err := f.recall(ctx, slices.Collect(maps.Keys(objects)), func(s share) bool {
		return !s.MergeUnknown && (len(s.Duplicates) > 0 || len(objects[s.Key].Duplicates) == 0)
	})
	for i, shares := range found {
		f.controls[i].earlierShares = shares
	}
	return err
}

// unknownMerges says why a control may not tie although the merges are right. It is empty if all are worked out.
func (b *bridges) unknownMerges() string {
	if b.mergesUnknown == 0 {
		return ""
	}
	return fmt.Sprintf("For %s, a row that the merge removes cannot be told from one that is lost, so none counts as merged. "+
		"If it removes any, the control will not tie until a person accepts the difference. "+
		"To avoid that, select the survivors in the run, and let the target's side read only mapped fields and no table of its own.", spec.Plural(b.mergesUnknown, "survivor"))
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
