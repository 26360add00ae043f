// Package reconcile is step 6: it reads every loaded object back and compares
// it with the values last sent. It trusts the ledger for what was sent and for nothing else.
package reconcile

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/migrate/settle"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// objectsPerRead fills the conditions of a few calls.
const objectsPerRead = 1000

// Run settles what is open, then accounts for every object of the plan.
func Run(ctx context.Context, frozen *plan.Plan, section *ledger.Section, target system.Finder) (spec.Audit, error) {
	run, err := section.RunOf(ctx, frozen.ID)
	if err != nil {
		return spec.Audit{}, err
	}
	settler := frozen.Settler(section, target)
	if err := settler.All(ctx); err != nil {
		return spec.Audit{}, err
	}
	r := &reconciler{section: section, target: target, settler: settler, sessions: frozen.Definition.Sessions, report: newReport(frozen)}
	var totals plan.Totals
	var waiting []*ledger.Entry
	err = frozen.Account(ctx, section, run, func(items []plan.Item) error {
		for _, item := range items {
			totals.Add(item.Entry.Key, item.Outcome, item.Messages)
			r.report.addOpen(item)
			if item.Outcome == ledger.OutcomeLoaded || item.Outcome == ledger.OutcomeSkipped {
				waiting = append(waiting, item.Entry)
			}
		}
		if len(waiting) < objectsPerRead*r.sessions {
			return nil
		}
		defer func() { waiting = nil }()
		return r.compare(ctx, waiting)
	})
	if err == nil {
		err = r.compare(ctx, waiting)
	}
	if err != nil {
		return spec.Audit{}, err
	}
	reconciliation, err := r.report.finish(totals.Counts)
	return spec.Audit{Counts: totals.Counts, Rejects: totals.Rejects(), Reconciliation: reconciliation}, err
}

type reconciler struct {
	section  *ledger.Section
	target   system.Finder
	settler  settle.Settler
	sessions int
	report   *report
}

// compare reads entries back in parallel and reports on them in order.
func (r *reconciler) compare(ctx context.Context, entries []*ledger.Entry) error {
	if err := r.settler.Await(ctx, entries); err != nil {
		return err
	}
	layouts, err := r.section.Layouts(ctx)
	if err != nil {
		return err
	}
	copies, err := r.read(ctx, layouts, entries)
	if err != nil {
		return err
	}
	var targetKeys []system.Row
	for _, entry := range entries {
		for _, found := range copies[entry] {
			targetKeys = append(targetKeys, found.Key)
		}
	}
	owners, err := r.section.Owners(ctx, targetKeys)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		layout := layouts[entry.Saved.Layout]
		_, shared := owners.Other(entry.Saved.TargetKey, entry.Key)
		if err := r.report.add(entry, layout, ownCopies(entry, layout, copies[entry], owners), shared); err != nil {
			return err
		}
	}
	return nil
}

func (r *reconciler) read(ctx context.Context, layouts ledger.Layouts, entries []*ledger.Entry) (map[*ledger.Entry][]readback.Copy, error) {
	byLayout := map[string][]*ledger.Entry{}
	for _, entry := range entries {
		byLayout[entry.Saved.Layout] = append(byLayout[entry.Saved.Layout], entry)
	}
	var mu sync.Mutex
	copies := make(map[*ledger.Entry][]readback.Copy, len(entries))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.sessions)
	for id, same := range byLayout {
		for chunk := range slices.Chunk(same, objectsPerRead) {
			group.Go(func() error {
				sought := make([]readback.Sought, len(chunk))
				for i, entry := range chunk {
					sought[i] = readback.Under(entry.Saved.Rows, append([]system.Row{entry.Saved.TargetKey}, entry.ReturnedKeys...)...)
				}
				found, err := readback.Read(ctx, r.target, layouts[id], sought)
				mu.Lock()
				defer mu.Unlock()
				for i := range found {
					copies[chunk[i]] = found[i]
				}
				return err
			})
		}
	}
	return copies, group.Wait()
}

// ownCopies drops what was found under a number that was once returned for the
// object, but that the target has since given to something else.
func ownCopies(entry *ledger.Entry, layout *system.Layout, copies []readback.Copy, owners ledger.Owners) []readback.Copy {
	return slices.DeleteFunc(copies, func(found readback.Copy) bool {
		if found.SameReference || slices.Equal(found.Key, entry.Saved.TargetKey) {
			return false
		}
		_, taken := owners.Other(found.Key, entry.Key)
		return taken || len(layout.Reference) > 0
	})
}
