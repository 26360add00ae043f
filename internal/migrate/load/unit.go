package load

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/migrate/settle"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// send puts objects through one unit of work. After an error their entries are
// left as they are, for the next attempt to settle; after a refusal, those that
// were not saved are sending again.
func (a *attempt) send(ctx context.Context, items []item) (system.Answer, error) {
	if err := ctx.Err(); err != nil {
		return system.Answer{}, err
	}
	var before [][]readback.Copy
	// A change needs no proof: the object was found, and the target answers once it has saved.
	changing := items[0].version.Change
	proving := !changing && (a.probing || !a.Proven.Load())
	if proving {
		var err error
		if before, err = readback.Read(ctx, a.Target, a.Plan.Layout, readback.Unsent(a.Plan.Layout, objectsOf(items))); err != nil {
			return system.Answer{}, err
		}
	}
	answer, err := a.sendAndCommit(ctx, items)
	if err != nil {
		return system.Answer{}, err
	}
	switch {
	case answer.Refused():
		return answer, a.abandon(ctx, inState(items, ledger.Committing), answer)
	case proving:
		return answer, a.prove(ctx, items, before)
	case changing && a.probing:
		return answer, cmp.Or(a.accept(ctx, items), errProven)
	case !changing && a.Plan.Protocol.CommitsItself && items[0].entry.Latest().TargetKey != nil:
		// They stay committing until the batch is confirmed.
		return answer, nil
	}
	return answer, a.accept(ctx, items)
}

func (a *attempt) sendAndCommit(ctx context.Context, items []item) (system.Answer, error) {
	unit, err := a.Writer.Begin(ctx)
	if err != nil {
		return system.Answer{}, err
	}
	defer unit.Rollback(ctx)

	var sent system.Answer
	if !a.Plan.Protocol.CommitsItself {
		if sent, err = unit.Send(ctx, objectsOf(items)); err != nil || sent.Refused() {
			return sent, err
		}
	}
	if err := a.open(ctx, items, sent); err != nil {
		return system.Answer{}, err
	}
	// Cancelling a commit would only lose its answer.
	opened := items[0].entry.Latest()
	inTime, cancel := context.WithDeadline(context.WithoutCancel(ctx), opened.Deadline)
	defer cancel()
	if a.Plan.Protocol.CommitsItself {
		items[0].Request = opened.Request
		a.openNext(ctx)
		if sent, err = unit.Send(inTime, objectsOf(items)); err != nil || sent.Refused() {
			return sent, a.noteError(ctx, items, err)
		}
		// The object may exist by now, and the key be the only way to find it.
		a.noteKeys(items, sent)
		if err := a.recordKeys(ctx, items); err != nil {
			return system.Answer{}, err
		}
	}
	committed, err := unit.Commit(inTime)
	return committed, unanswered(err)
}

// record saves what the target has answered, even if the run is being cancelled.
func (a *attempt) record(ctx context.Context, items []item) error {
	return a.Section.Save(context.WithoutCancel(ctx), entriesOf(items)...)
}

func unanswered(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("a commit got no answer, so its objects are looked for in the target before they are sent again: %w", err)
}

func (a *attempt) noteKeys(items []item, answer system.Answer) {
	if len(answer.Assigned) > 0 {
		// A definition with assigned keys has the object form.
		items[0].entry.NoteReturnedKey(a.Plan.Layout.TargetKey(items[0].Root(), answer.Assigned))
	}
}

// accept records the objects of a commit as loaded, on the target's word, while the next unit is sent.
func (a *attempt) accept(ctx context.Context, items []item) error {
	if items[0].entry.Latest().TargetKey == nil {
		// The target has not said which key it has assigned, so that has to be looked up.
		return a.settler.Settle(ctx, entriesOf(items))
	}
	for _, it := range items {
		it.entry.MarkSaved(len(it.entry.Open) - 1)
	}
	a.recording.Go(func() error { return a.record(ctx, items) })
	return nil
}

// abandon closes the commits that the target has refused.
func (a *attempt) abandon(ctx context.Context, items []item, answer system.Answer) error {
	var doubts map[system.Key]string
	if a.Plan.Protocol.CommitsItself && len(items) > 0 {
		// Such a target may have saved some of a call that it refuses.
		var err error
		if doubts, err = a.settler.Look(ctx, entriesOf(items)); err != nil {
			return err
		}
		items = inState(items, ledger.Committing)
	}
	for _, it := range items {
		// Where there is no way to look, the refusal is the only evidence.
		if doubt := doubts[it.Key]; doubt != "" && !it.entry.MayRepeat(a.Plan.Protocol) && it.entry.Latest().Findable(a.Plan.Layout) {
			it.entry.State, it.entry.Messages = ledger.InDoubt, []spec.Message{{
				Code: settle.CodeInDoubt, Text: fmt.Sprintf("it was refused (%s), but %s", answer.Refusals[0].Text, doubt),
			}}
		} else {
			it.entry.AbandonCommit()
		}
	}
	return a.record(ctx, items)
}
