package load

import (
	"context"
	"slices"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/wait"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// CodeNotSaved rejects an object that a function which commits by itself has accepted, and the target never got.
const CodeNotSaved = "not_saved"

// confirm ends the commits of a function that commits by itself. Such a function need not
// wait for its update, so its answer does not say that the update has run, or that it has
// succeeded: only the target can. One look serves the whole batch.
func (a *attempt) confirm(ctx context.Context, items []item) error {
	for pause := updatePause; len(items) > 0; pause = min(2*pause, longestLockPause) {
		began := time.Now()
		saved, err := a.saved(ctx, items)
		if err != nil {
			return err
		}
		var waiting, decided []item
		next := began.Add(pause)
		for _, it := range items {
			switch due := a.settler().Due(*it.entry.Latest()); {
			case saved[it.Key]:
				it.entry.MarkSaved(len(it.entry.Open) - 1)
			case began.Before(due):
				if waiting = append(waiting, it); due.Before(next) {
					next = due
				}
				continue
			default:
				// The commit stays open, so the next run looks again before it sends.
				it.entry.State, it.entry.Messages = ledger.Rejected, []spec.Message{{
					Code: CodeNotSaved, Text: a.def.TargetBAPI + " reported no error, but the target does not have what was sent: see SM13 for a failed update",
				}}
			}
			decided = append(decided, it)
		}
		if err := a.record(ctx, decided); err != nil {
			return err
		}
		if items = waiting; len(items) > 0 {
			if err := wait.For(ctx, time.Until(next)); err != nil {
				return err
			}
		}
	}
	return nil
}

// saved looks under each object's key. A new object only has to be there, and reconciliation
// shows how it differs. One that may have been there before has to be equal.
func (a *attempt) saved(ctx context.Context, items []item) (map[system.Key]bool, error) {
	sought := underLatestKeys(items)
	look := readback.Locate
	if a.def.Repeatable() {
		look = readback.Read
	}
	copies, err := look(ctx, a.Target, a.Plan.Layout, sought)
	saved := make(map[system.Key]bool, len(items))
	for i, found := range copies {
		saved[items[i].Key] = slices.ContainsFunc(found, func(c readback.Copy) bool {
			return slices.Equal(c.Key, sought[i].Keys[0]) && c.MayBeOwn(a.Plan.Layout) && len(c.Differences) == 0
		})
	}
	return saved, err
}
