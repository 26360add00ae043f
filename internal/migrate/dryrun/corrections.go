package dryrun

import (
	"context"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
	"github.com/sapmigrate/sapmigrate/spec"
)

// corrector applies the corrections of earlier approved runs, then this run's.
// Without the earlier ones, a rerun would take a corrected object for a changed one.
type corrector struct {
	def    spec.Definition
	shaper *snapshot.Shaper
	all    []*correction
	byKey  map[system.Key][]*correction
}

type correction struct {
	spec.Correction
	// isNew means that it came with this run, and isRepeat that an earlier run has brought it too.
	isNew, isRepeat bool
	// applied means that it has replaced a value, and needless that it had nothing to add.
	applied, needless bool
}

func newCorrector(ctx context.Context, def spec.Definition, s *store.Store, section *ledger.Section, shaper *snapshot.Shaper) (*corrector, error) {
	earlier, err := section.Corrections(ctx)
	if err != nil {
		return nil, err
	}
	given, err := plan.ReadCorrections(s, def.Corrections)
	if err != nil {
		return nil, err
	}
	c := &corrector{def: def, shaper: shaper, byKey: map[system.Key][]*correction{}}
	for i, edit := range slices.Concat(earlier, given) {
		key := system.Key(edit.Key)
		isRepeat := slices.ContainsFunc(c.byKey[key], func(other *correction) bool { return other.Correction == edit })
		c.all = append(c.all, &correction{Correction: edit, isNew: i >= len(earlier), isRepeat: isRepeat})
		c.byKey[key] = append(c.byKey[key], c.all[i])
	}
	return c, nil
}

func (c *corrector) correct(ctx context.Context, source system.SourceObject) error {
	uncorrected := map[*string]string{}
	for _, edit := range c.byKey[source.Key] {
		p := 1 + slices.IndexFunc(c.def.Children, func(child spec.Child) bool { return child.Name == edit.Part })
		r := slices.IndexFunc(source.Rows[p], func(row system.SourceRow) bool { return row.ID == edit.Row })
		column := c.shaper.Kept[p].Index(edit.Field)
		if (p == 0) != (edit.Part == "") || r < 0 || column < 0 {
			continue
		}
		row := &source.Rows[p][r]
		value := &row.Values[column]
		if _, known := uncorrected[value]; !known {
			uncorrected[value] = *value
		}
		// A rejects file that is edited a second time still starts from the source's own value.
		overrides := *value != edit.From && uncorrected[value] == edit.From
		edit.needless = *value == edit.To || (overrides && edit.isRepeat)
		if edit.needless || (*value != edit.From && !overrides) {
			continue
		}
		*value, edit.applied = edit.To, true
		if err := c.shaper.Recompute(ctx, p, source.Key, row); err != nil {
			return err
		}
	}
	return nil
}

// report sums the corrections up, and returns the new ones that have applied.
func (c *corrector) report(examples int) (spec.Corrections, []spec.Correction) {
	var summary spec.Corrections
	var fresh []spec.Correction
	for _, edit := range c.all {
		switch {
		case edit.applied && edit.isNew:
			fresh = append(fresh, edit.Correction)
		case edit.applied:
			summary.Earlier++
		case edit.isNew && !edit.needless:
			summary.Outdated.Add(edit.Key, examples)
		}
	}
	summary.Applied = summary.Earlier + len(fresh)
	for _, edit := range fresh[:min(len(fresh), examples)] {
		edit.From, edit.To = spec.Excerpt(edit.From), spec.Excerpt(edit.To)
		summary.Examples = append(summary.Examples, edit)
	}
	return summary, fresh
}
