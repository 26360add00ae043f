package load

import (
	"context"
	"slices"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
)

// opening keeps the ledger's disk out of the time between two requests. While one object is sent, one write
// opens the commit of the next, and records the key of the one before. If the worker dies, both count as
// commits without an answer. So this is done only where a search is known to find an object without its returned key.
type opening struct {
	// next is the unit that follows the one that is being sent, and opened is a unit whose commit is open and not yet sent.
	next, opened []item
	// unrecorded holds objects whose returned keys the ledger may not have yet.
	unrecorded []item
}

func (a *attempt) opensAhead() bool {
	layout := a.Plan.Layout
	return a.Plan.Protocol.SearchesFirst && !a.probing && a.Proven.Load() && (len(layout.Reference) > 0 || !layout.AssignsKey())
}

// beginCommit opens a version in each entry. Settling waits for the commit's deadline, so that is
// fixed before the ledger is written: an attempt that stalls past it can no longer send the commit.
func (a *attempt) beginCommit(items []item) {
	deadline := time.Now().Add(a.def.Timeouts.Commit.Std())
	for _, it := range items {
		it.version.Deadline, it.version.Settle = deadline, a.def.Timeouts.Settle
		if a.Plan.Protocol.SearchesFirst && !it.version.Change {
			it.version.Request = requestFor(it.entry, it.version.Hash)
		}
		it.entry.BeginCommit(it.version)
	}
}

// open returns once the ledger has a unit's commit as open, with most of its time left.
func (a *attempt) open(ctx context.Context, items []item, sent system.Answer) error {
	if err := a.recording.Wait(); err != nil {
		return err
	}
	if len(a.opened) > 0 && a.opened[0].entry == items[0].entry {
		a.opened = nil
		if time.Until(items[0].entry.Latest().Deadline) > a.def.Timeouts.Commit.Std()*3/4 {
			return nil
		}
		items[0].entry.AbandonCommit()
	}
	a.beginCommit(items)
	a.noteKeys(items, sent)
	return a.Section.Announce(ctx, a.Run, entriesOf(items)...)
}

// openNext begins the write that runs beside a request.
func (a *attempt) openNext(ctx context.Context) {
	if !a.opensAhead() || len(a.next) == 0 {
		return
	}
	a.opened, a.next = a.next, nil
	a.beginCommit(a.opened)
	riders := a.unrecorded
	a.unrecorded = nil
	a.recording.Go(func() error {
		err := a.Section.Announce(context.WithoutCancel(ctx), a.Run, entriesOf(slices.Concat(riders, a.opened))...)
		if err != nil {
			// A plan that may open no commit can still record the keys that it has got.
			_ = a.record(ctx, riders) // the first error ends the attempt
		}
		return err
	})
}

// recordKeys records the key that the target has returned, now or with a later write.
func (a *attempt) recordKeys(ctx context.Context, items []item) error {
	if latest := items[0].entry.Latest(); a.opensAhead() && !latest.Change && latest.TargetKey != nil {
		a.unrecorded = append(a.unrecorded, items...)
		return nil
	}
	return a.record(ctx, items)
}

// endOpening records all that is left, and closes a commit that was opened and never sent.
func (a *attempt) endOpening(ctx context.Context) error {
	failed := a.recording.Wait()
	left := a.unrecorded
	if failed == nil {
		for _, it := range inState(a.opened, ledger.Committing) {
			it.entry.AbandonCommit()
			left = append(left, it)
		}
	}
	a.opening = opening{}
	if err := a.record(ctx, left); failed == nil {
		return err
	}
	return failed
}
