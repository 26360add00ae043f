package settle

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// effect is what the target shows of one object after it has answered OK to its commit.
type effect int

const (
	// absent and unchanged mean that the commit has not been saved, or not yet.
	absent effect = iota
	unchanged
	// alreadyEqual counts as saved, but does not show that commits save anything.
	alreadyEqual
	changed
)

// effectOf compares an object's own copies in the target before and after its commit.
func (s Settler) effectOf(before, after []readback.Copy) effect {
	sameDifferences := func(a, b readback.Copy) bool { return slices.Equal(a.Differences, b.Differences) }
	switch {
	case len(after) == 0:
		return absent
	case !slices.EqualFunc(before, after, sameDifferences):
		return changed
	case s.Protocol.Repeatable && after[0].HasAllSentRows():
		// Sending an object again does not delete a child row. Reconciliation reports that row.
		return alreadyEqual
	case len(after[0].Differences) > 0:
		return unchanged
	}
	return alreadyEqual
}

type reader func(context.Context, system.Finder, *system.Layout, []readback.Sought) ([][]readback.Copy, error)

// ownCopies returns what the target has for each entry's latest commit, without other documents that have its number.
func (s Settler) ownCopies(ctx context.Context, read reader, layout *system.Layout, entries []*ledger.Entry) ([][]readback.Copy, error) {
	sought := make([]readback.Sought, len(entries))
	for i, entry := range entries {
		rows, err := s.Sent(ctx, entry.Key, *entry.Latest())
		if err != nil || rows == nil {
			return nil, cmp.Or(err, fault.Permanentf("the plan of object %s can no longer be read from the store", entry.Key))
		}
		sought[i] = readback.Sent(*entry.Latest(), rows)
	}
	copies, err := read(ctx, s.Target, layout, sought)
	for i := range copies {
		copies[i] = slices.DeleteFunc(copies[i], func(c readback.Copy) bool { return !c.MayBeOwn(layout) })
	}
	return copies, err
}

// Confirm ends the commits of a target that commits by itself, whose answer does not say that
// the object is saved. An object that is still missing when it is due is rejected with notSaved.
// If something else is under its key, it is in doubt.
func (s Settler) Confirm(ctx context.Context, layout *system.Layout, entries []*ledger.Entry, notSaved string) error {
	err := s.lookUntilDue(ctx, entries, search{
		look: func(ctx context.Context, entries []*ledger.Entry) error { return s.confirmOnce(ctx, layout, entries) },
		due:  s.Due,
		// The commit stays open, so the next run looks again before it sends.
		giveUp: func(entry *ledger.Entry) {
			entry.State, entry.Messages = ledger.Rejected, []spec.Message{{Code: CodeNotSaved, Text: notSaved}}
		},
	})
	if err != nil {
		return err
	}
	return s.Settle(ctx, entries)
}

func (s Settler) confirmOnce(ctx context.Context, layout *system.Layout, entries []*ledger.Entry) error {
	// A new object was seen to be absent before it was sent, so it is enough to find it. But a changed
	// one was there before, and without a legacy reference a number may have been given to another document.
	mustBeEqual := (s.Protocol.Repeatable && !s.Protocol.SearchesFirst) || (layout.AssignsKey() && len(layout.Reference) == 0)
	read := readback.Locate
	if mustBeEqual {
		read = readback.Read
	}
	copies, err := s.ownCopies(ctx, read, layout, entries)
	if err != nil {
		return err
	}
	var saved []*ledger.Entry
	for i, entry := range entries {
		after := slices.DeleteFunc(copies[i], func(c readback.Copy) bool { return !slices.Equal(c.Key, entry.Latest().TargetKey) })
		var before []readback.Copy
		if mustBeEqual {
			before = after
		}
		if s.effectOf(before, after) >= alreadyEqual {
			entry.MarkSaved(len(entry.Open) - 1)
			saved = append(saved, entry)
		}
	}
	return s.save(ctx, saved)
}

// Proof is what the target shows after one commit.
type Proof struct {
	// Changed means that the commit has been seen to save something.
	Changed bool
	// Failure says what shows that it has not saved. It is empty if the objects are loaded.
	Failure string
	// Doubt is set if the target has something under the key that it has returned. It says what that is.
	Doubt string
}

// Prove reads the objects of one commit back. A commit outside the session that has sent
// them answers OK and saves nothing, so only a change since before proves that commits work.
func (s Settler) Prove(ctx context.Context, layout *system.Layout, entries []*ledger.Entry, before [][]readback.Copy) (Proof, error) {
	var proof Proof
	by := search{
		look: func(ctx context.Context, entries []*ledger.Entry) error {
			after, err := s.ownCopies(ctx, readback.Read, layout, entries)
			if err != nil {
				return err
			}
			proof = s.proofOf(layout, entries, before, after)
			if proof.Failure != "" {
				return nil
			}
			return s.accept(ctx, entries)
		},
		due: s.Due,
		// The commit stays open, so every later run looks for it again, without a wait.
		giveUp: func(entry *ledger.Entry) { entry.State, entry.Latest().Deadline = ledger.Pending, time.Time{} },
	}
	if !s.Protocol.CommitsItself {
		// Such a target answers only once it has saved.
		by.due = func(ledger.Version) time.Time { return time.Time{} }
	}
	if err := s.lookUntilDue(ctx, entries, by); err != nil {
		return Proof{}, err
	}
	// If something else is under the key that the target has returned, the object is in doubt.
	err := s.Settle(ctx, entries)
	if entry := entries[0]; entry.State == ledger.InDoubt {
		proof.Doubt = entry.Messages[0].Text
	}
	return proof, err
}

func (s Settler) proofOf(layout *system.Layout, entries []*ledger.Entry, before, after [][]readback.Copy) Proof {
	var proof Proof
	for i, entry := range entries {
		if !entry.Latest().Findable(layout) {
			continue
		}
		switch s.effectOf(before[i], after[i]) {
		case absent:
			return Proof{Failure: fmt.Sprintf("object %s is not in %s", entry.Key, layout.Parts[0].Table)}
		case unchanged:
			proof.Failure = fmt.Sprintf("object %s is unchanged as %s (%s)", entry.Key, system.KeyOf(after[i][0].Key), spec.Excerpt(after[i][0].Differences[0].String()))
		case changed:
			proof.Changed = true
		case alreadyEqual:
		}
	}
	if proof.Changed {
		proof.Failure = ""
	}
	return proof
}

// accept records the objects of one commit as loaded, on the target's word.
func (s Settler) accept(ctx context.Context, entries []*ledger.Entry) error {
	if entries[0].Latest().TargetKey == nil {
		// The target has not said which key it has assigned, so that has to be looked up.
		return s.Settle(ctx, entries)
	}
	for _, entry := range entries {
		entry.MarkSaved(len(entry.Open) - 1)
	}
	return s.save(ctx, entries)
}
