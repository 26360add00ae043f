package report

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// buildWave returns the report on a wave, summed up from the cycle of each of its migrations.
func buildWave(ctx context.Context, l *ledger.Ledger, record ledger.Record, asOfRun bool) (*Report, error) {
	r := &Report{Format: format, LedgerID: l.ID(), Status: record.Status, AsOfRun: asOfRun, History: endEvents(record.Status)}
	r.Status.Migrations = nil
	for _, abridged := range record.Status.Migrations {
		migration, err := buildMigration(ctx, l, abridged, record.Status, asOfRun)
		if err != nil {
			return nil, err
		}
		r.Migrations = append(r.Migrations, migration)
	}
	r.sumUp()
	return r, nil
}

// buildMigration falls back on what the wave knows of a migration that has no record of its own.
func buildMigration(ctx context.Context, l *ledger.Ledger, abridged, wave spec.Status, asOfRun bool) (*Report, error) {
	record, err := l.Record(ctx, abridged.RunID)
	missing := errors.Is(err, ledger.ErrNoRecord)
	if missing {
		record.Status = abridged
	} else if err != nil {
		return nil, err
	}
	var r *Report
	if abridged.RunID == "" && asOfRun {
		r, err = buildRun(ctx, l, record)
	} else {
		r, err = buildCycle(ctx, l, record, asOfRun)
	}
	if err != nil {
		return nil, err
	}
	r.DependsOn = abridged.DependsOn
	isFromBefore := r.RunID != abridged.RunID && r.StartedAt.Before(wave.StartedAt)
	switch {
	case missing && abridged.RunID != "" && r.RunID == abridged.RunID:
		r.noticef("This run has no record of its own, for example because it was terminated. The figures are the last ones that it reported to the wave. Run the wave again to account for every object.")
	case missing && isFromBefore:
		r.outdatedf("In the latest run of the wave, this migration ended %s and has left no record. The figures are those of an earlier run. Run the wave again.", abridged.Status)
	}
	return r, nil
}

// sumUp replaces how the wave has ended, which stays in its history, with how its migrations stand.
func (r *Report) sumUp() {
	var statuses []spec.Status
	var failures []string
	r.Counts = spec.Counts{}
	for _, m := range r.Migrations {
		statuses = append(statuses, m.Status)
		r.Counts.Add(m.Counts)
		r.Outdated = r.Outdated || m.Outdated
		r.ReconciledAt = later(r.ReconciledAt, m.ReconciledAt)
		if m.Error != "" && m.Status.Status != spec.Held {
			failures = slices.Insert(failures, 0, m.ID+": "+spec.Excerpt(m.Error))
		}
	}
	if outcome := spec.WaveOutcome(statuses); outcome == spec.Completed || r.Status.Status != spec.Cancelled {
		r.Status.Status = outcome
	}
	r.Error, r.Reconciliation = strings.Join(failures, "; "), spec.WaveReconciliation(statuses)
}
