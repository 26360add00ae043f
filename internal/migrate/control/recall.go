package control

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// recall returns, for each control, the latest usable share that an approved plan has of each of some objects.
// It looks no further back than to a plan that is pruned or lacks the control, since that run may have changed any object.
func (f *Freezer) recall(ctx context.Context, keys []system.Key, usable func(share) bool) ([]map[system.Key]share, error) {
	wanted, found := map[system.Key]bool{}, make([]map[system.Key]share, len(f.controls))
	for _, key := range keys {
		wanted[key] = true
	}
	for i := range found {
		found[i] = map[system.Key]share{}
	}
	origins, err := f.section.Origins(ctx)
	if err != nil {
		return nil, err
	}
	seeking := slices.Clone(f.controls)
	for _, run := range slices.Backward(slices.Sorted(maps.Keys(origins))) {
		seeking = slices.DeleteFunc(seeking, func(c *freezing) bool {
			return c.sql == nil || len(found[c.index]) == len(wanted) || !slices.ContainsFunc(origins[run].Definition.Controls, c.countsLike)
		})
		if len(seeking) == 0 {
			break
		}
		id, err := f.section.PlanOf(ctx, run)
		if err != nil {
			return nil, err
		}
		err = f.eachShare(id, seeking, func(control int, s share) {
			if _, newer := found[control][s.Key]; !newer && wanted[s.Key] && usable(s) {
				found[control][s.Key] = s
			}
		})
		if fault.IsPermanent(err) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// eachShare visits an earlier plan's shares in some controls.
func (f *Freezer) eachShare(planID string, controls []*freezing, visit func(control int, s share)) error {
	earlier, err := plan.Open(f.store, planID)
	if err != nil {
		return err
	}
	for _, hash := range earlier.Controls {
		shares, err := plan.Unseal[[]share](earlier, hash)
		if err != nil {
			return err
		}
		then := earlier.Definition.Controls[shares[0].Control]
		if at := slices.IndexFunc(controls, func(c *freezing) bool { return c.countsLike(then) }); at >= 0 {
			for _, s := range shares {
				visit(controls[at].index, s)
			}
		}
	}
	return nil
}

// countsLike ignores the source's side, which may change from slice to slice. It compares the controls as a plan stores them.
func (c *control) countsLike(then spec.ControlTotal) bool {
	then.Source, then.Scope = c.Source, c.Scope
	a, errA := json.Marshal(c.ControlTotal)
	b, errB := json.Marshal(then)
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

// RecallCorrections finds what the latest plans have worked out for corrected objects that this one does not select.
func (f *Freezer) RecallCorrections(ctx context.Context, keys []system.Key) error {
	found, err := f.recall(ctx, keys, func(s share) bool { return s.Planned || s.Recalled })
	for i, shares := range found {
		f.controls[i].earlierCorrected = shares
	}
	return err
}

// recallCorrected completes the share of an object that the plan does not select. Its corrections explain only
// what a plan with its rows has worked out, so that they hide no other difference. It reports whether there is such a plan.
func (c *freezing) recallCorrected(s *share) bool {
	earlier, known := c.earlierCorrected[s.Key]
	if !known || !slices.Equal(earlier.Duplicates, s.Duplicates) {
		if c.sql != nil && s.Correction != changesNothing {
			s.Correction, c.replacedUnknown = changesNothing, c.replacedUnknown+1
		}
		return false
	}
	// An added row stays in the target whatever becomes of the source. A replaced value says nothing about another source.
	s.Recalled, s.Added, s.Correction = true, earlier.Added, changesNothing
	if len(s.Source.minus(earlier.Source)) == 0 {
		s.Planned, s.Gap, s.Correction = earlier.Planned, earlier.Gap, earlier.Correction
	}
	return true
}
