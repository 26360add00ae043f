package ledger

import (
	"context"
	"slices"

	"github.com/sapmigrate/sapmigrate/spec"
)

// WaveSection returns the section that has the reconciliations and acceptances of a wave's own controls.
// It belongs to no system, since each control names its own. In place of a plan, its reconciliations name the wave's run id.
func (l *Ledger) WaveSection(ctx context.Context, name, cycle string) (*Section, error) {
	return l.Section(ctx, Scope{Cycle: cycle, Migration: name})
}

// WaveControls returns the latest result of the own controls of a wave's run. An acceptance may have changed it since the run ended.
func (l *Ledger) WaveControls(ctx context.Context, wave Record) ([]spec.ControlResult, error) {
	status := wave.Status
	if len(wave.WaveControls) == 0 || status.Reconciliation == nil {
		return nil, nil
	}
	section, err := l.WaveSection(ctx, status.Name, status.Cycle)
	if err != nil {
		return nil, err
	}
	latest, err := section.LatestReconciliation(ctx, status.RunID)
	if err != nil {
		return nil, err
	}
	if latest != nil {
		return latest.Reconciliation.Controls, nil
	}
	// They could not be checked, and the run's status says why.
	return slices.DeleteFunc(slices.Clone(status.Reconciliation.Controls), func(c spec.ControlResult) bool { return c.Migration != "" }), nil
}
