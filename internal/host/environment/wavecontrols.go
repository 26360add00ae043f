package environment

import (
	"context"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/control"
	"github.com/sapmigrate/sapmigrate/internal/migrate/resolve"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// ReconcileWave checks a wave's own controls.
func (e *Environment) ReconcileWave(ctx context.Context, wave control.Wave) ([]spec.ControlResult, error) {
	l, err := e.Ledger(ctx)
	if err != nil {
		return nil, err
	}
	return wave.Reconcile(ctx, e.Systems(), e.Store, l)
}

// AcceptInWave accepts findings of the own controls of a wave that has ended, and checks these controls again.
// The audit is the wave's, with the latest reconciliation of each of its migrations.
func (e *Environment) AcceptInWave(ctx context.Context, record ledger.Record, request resolve.Request) (*resolve.Result, spec.Audit, error) {
	status := record.Status
	if request.Action != spec.ActionAccept {
		return nil, spec.Audit{}, fault.Permanentf("it is a wave, and %s works on objects. Name one of its migrations", request.Action)
	}
	if err := request.Check(); err != nil {
		return nil, spec.Audit{}, err
	}
	l, err := e.Ledger(ctx)
	if err != nil {
		return nil, spec.Audit{}, err
	}
	section, err := l.WaveSection(ctx, status.Name, status.Cycle)
	if err != nil {
		return nil, spec.Audit{}, err
	}
	if latest, err := section.LatestReconciliation(ctx, status.RunID); err != nil {
		return nil, spec.Audit{}, err
	} else if latest == nil {
		return nil, spec.Audit{}, fault.Permanentf("this run of the wave has not checked the wave's own controls. Run the wave again, or name one of its migrations")
	}
	result, err := resolve.Accept(ctx, section, status.RunID, request)
	if err != nil {
		return nil, spec.Audit{}, err
	}
	_, err = e.ReconcileWave(ctx, control.Wave{Name: status.Name, Cycle: status.Cycle, RunID: status.RunID, Controls: record.WaveControls, Mask: record.WaveMask})
	if err != nil {
		return result, spec.Audit{}, fault.Permanentf("the ledger has recorded your decision, but the controls could not be checked again. Run the wave again. The cause: %w", err)
	}
	audit, err := sumUpWave(ctx, l, record)
	return result, audit, err
}

func sumUpWave(ctx context.Context, l *ledger.Ledger, wave ledger.Record) (spec.Audit, error) {
	migrations := slices.Clone(wave.Status.Migrations)
	var audit spec.Audit
	for i := range migrations {
		if m := &migrations[i]; m.Preview != nil && m.Reconciliation != nil {
			section, err := l.Section(ctx, ledger.Scope{SystemID: m.Preview.Target.SystemID, Client: m.Preview.Target.Client, Cycle: m.Cycle, Migration: m.Name})
			if err != nil {
				return spec.Audit{}, err
			}
			latest, err := section.LatestReconciliation(ctx, m.PlanID)
			if err != nil {
				return spec.Audit{}, err
			}
			if latest != nil {
				m.Counts, m.Reconciliation = latest.Counts, &latest.Reconciliation
			}
		}
		audit.Counts.Add(migrations[i].Counts)
	}
	if sum := spec.WaveReconciliation(migrations); sum != nil {
		audit.Reconciliation = *sum
	}
	own, err := l.WaveControls(ctx, wave)
	audit.Reconciliation.AddWaveControls(own)
	return audit, err
}
