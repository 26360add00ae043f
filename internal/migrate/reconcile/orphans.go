package reconcile

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// findOrphans reports the objects that the dry run has missed in the source, unless they have been released since.
func (r *reconciler) findOrphans(ctx context.Context) error {
	layouts, err := r.Section.Layouts(ctx)
	if err != nil {
		return err
	}
	layouts.UseReversedRule(r.Plan.Layout)
	return r.Plan.EachOrphan(func(keys []system.Key) error {
		entries, err := r.Section.Entries(ctx, keys)
		if err != nil {
			return err
		}
		byLayout := map[string][]*ledger.Entry{}
		for _, entry := range entries {
			if entry.Saved != nil {
				byLayout[entry.Saved.Layout] = append(byLayout[entry.Saved.Layout], entry)
			} else if entry.State == ledger.InDoubt {
				r.result.InDoubt.Add(string(entry.Key), r.result.examples)
			}
		}
		for _, id := range slices.Sorted(maps.Keys(byLayout)) {
			if err := r.noteOrphans(ctx, layouts[id], byLayout[id]); err != nil {
				return err
			}
		}
		return nil
	})
}

// noteOrphans reads what the target has of each orphan, so that an acceptance ends when that changes.
func (r *reconciler) noteOrphans(ctx context.Context, layout *system.Layout, entries []*ledger.Entry) error {
	sought := make([]readback.Sought, len(entries))
	for i, entry := range entries {
		sought[i] = readback.Sent(*entry.Saved, nil)
	}
	held, err := r.holdings(ctx, layout, sought)
	if err != nil {
		return err
	}
	findings := make([]spec.Finding, len(entries))
	for i, entry := range entries {
		finding := newFinding(spec.FindingOrphaned, entry, append([]string{fmt.Sprint(entry.Saved.Run)}, held[i].parts...)...)
		if copies := held[i].copies; copies != 1 {
			finding.Differences = []spec.Difference{{TargetKey: finding.TargetKey, Table: layout.Parts[0].Table, Expected: "one object", Found: fmt.Sprint(copies)}}
		}
		findings[i] = r.note(finding, entry)
	}
	return r.Section.KeepFindings(ctx, r.number, findings)
}
