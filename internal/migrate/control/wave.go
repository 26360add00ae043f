package control

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/migrate/lookup"
	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
	"github.com/sapmigrate/sapmigrate/spec"
)

// A wave has no sessions and no sample_size of its own.
const waveSessions, waveExamples = 4, 10

// Wave is one run of a wave, with the wave's own controls.
type Wave struct {
	Name, Cycle, RunID string
	Controls           []spec.ControlTotal
	// Mask lists the fields that any of the wave's migrations masks, in the source and in the target.
	Mask []string
}

// Describe checks the wave's controls against the systems.
func (w Wave) Describe(ctx context.Context, systems system.Directory) (*Set, error) {
	def := spec.Definition{Name: w.Name, Cycle: w.Cycle, Controls: w.Controls, Sessions: waveSessions}
	set, err := Describe(ctx, Migration{Definition: def, Systems: systems})
	return set, w.mask().Error(err)
}

func (w Wave) mask() mask.Mask { return mask.For(spec.Definition{Mask: w.Mask}, &system.Layout{}) }

// Reconcile reads both sides of the wave's controls now, and keeps the result in the ledger under the wave's name.
func (w Wave) Reconcile(ctx context.Context, systems system.Directory, files *store.Store, l *ledger.Ledger) ([]spec.ControlResult, error) {
	set, err := w.Describe(ctx, systems)
	if err != nil {
		return nil, err
	}
	var all []*bridges
	for _, c := range set.controls {
		b, err := set.compareNow(ctx, c, files, l)
		if err != nil {
			return nil, w.mask().Error(c.explain(err))
		}
		all = append(all, b)
	}
	section, err := l.WaveSection(ctx, w.Name, w.Cycle)
	if err != nil {
		return nil, err
	}
	acceptances, err := section.Acceptances(ctx)
	if err != nil {
		return nil, err
	}
	report := newReport(all, w.mask(), acceptances)
	kept := ledger.Reconciliation{Plan: w.RunID, At: time.Now().UTC()}
	kept.Reconciliation = spec.Reconciliation{Status: spec.Match}
	kept.Reconciliation.AddWaveControls(report.Results)
	if kept.Number, err = section.BeginReconciliation(ctx); err != nil {
		return nil, err
	}
	if err := report.Keep(ctx, section, kept.Number); err != nil {
		return nil, err
	}
	return report.Results, section.EndReconciliation(ctx, kept)
}

func (s *Set) compareNow(ctx context.Context, c *control, files *store.Store, l *ledger.Ledger) (*bridges, error) {
	target, err := s.Systems.Source(c.Target.System)
	if err != nil {
		return nil, err
	}
	identity, err := target.Identity(ctx)
	if err != nil {
		return nil, err
	}
	b := newBridges(c.ControlTotal, waveExamples)
	b.client = identity.SystemID + " " + identity.Client
	found, _, err := c.target.readNow(ctx, files, s.Systems)
	if err != nil {
		return nil, fmt.Errorf("target: %w", err)
	}
	b.add(inTarget, found)
	if c.source == nil {
		if len(found) == 0 {
			b.notes = append(b.notes, "The target has no rows for this control, so its sums are zero. Check its filters if you expected some.")
		}
		return b, nil
	}
	// Key maps are those of the wave's cycle in the target's client.
	m := s.migrationFor(c)
	section, err := l.Section(ctx, plan.Scope(m.Definition, identity))
	if err == nil {
		err = c.compileGroups(m, lookup.For(ctx, m.Definition, s.Systems, section).Env)
	}
	if err != nil {
		return nil, err
	}
	inScope, outside, err := c.source.readNow(ctx, files, s.Systems)
	if err != nil {
		return nil, fmt.Errorf("source: %w", err)
	}
	b.add(inSource, inScope)
	b.addOutOfScope(outside)
	corrected, err := c.objectsWithAddedRows(ctx, section)
	for _, key := range corrected {
		b.distrust(key, found)
	}
	return b, err
}

// objectsWithAddedRows names the objects of the cycle, each after its migration, to which corrections have added rows of a table that a wave's control reads.
func (c *control) objectsWithAddedRows(ctx context.Context, wave *ledger.Section) (keys []system.Key, err error) {
	siblings, err := wave.Siblings(ctx)
	if err != nil {
		return nil, err
	}
	for _, section := range slices.DeleteFunc(append(siblings, wave), func(s *ledger.Section) bool { return s.Scope.Cycle != wave.Scope.Cycle }) {
		origins, err := section.Origins(ctx)
		if err != nil {
			return nil, err
		}
		isRead := map[string]bool{}
		for _, origin := range origins {
			for _, child := range origin.Definition.Children {
				isRead[child.Name] = isRead[child.Name] || c.source.reads(child.SourceTable) || c.target.reads(child.TargetTable)
			}
		}
		corrections, err := section.CorrectionsByPlan(ctx)
		if err != nil {
			return nil, err
		}
		for _, edit := range slices.Concat(corrections...) {
			if edit.Added && isRead[edit.Part] {
				keys = append(keys, system.Key(section.Scope.Migration+":"+edit.Key))
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys), nil
}

// migrationFor gives each control of a wave its own systems, since a wave names none.
func (s *Set) migrationFor(c *control) Migration {
	m := s.Migration
	if m.Mapping == nil {
		m.Definition.SourceSystem, m.Definition.TargetSystem = c.Source.System, c.Target.System
	}
	return m
}
