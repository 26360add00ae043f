package load

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	// triesInPlace covers a new logon and a short pause. After that, the run's status says what the step waits for.
	triesInPlace = 4
	// mostFailures keeps an object on which the target's program always fails from blocking its batch for ever.
	mostFailures = 3
	codeFailing  = "target_fails"
	// requestLifetime is well below the time for which a target remembers a request.
	requestLifetime = time.Hour
)

// sendWhenReady sends a unit again if the target has turned it away unseen. The writer waits before it begins the next unit.
func (a *attempt) sendWhenReady(ctx context.Context, items []item) (system.Answer, error) {
	for tries := 1; ; tries++ {
		answer, err := a.send(ctx, items)
		// A look that follows the commit can be turned away too. Only the entries say whether the unit itself was.
		unsent := errors.As(err, new(system.NotSentError)) && len(inState(items, ledger.Sending)) == len(items)
		if !unsent || fault.IsPermanent(err) || tries == triesInPlace {
			return answer, err
		}
	}
}

// noteError records what an error says about the commit that a unit has just opened, and returns the error to go on with.
func (a *attempt) noteError(ctx context.Context, items []item, err error) error {
	if errors.As(err, new(system.NotSentError)) {
		for _, it := range items {
			it.entry.AbandonCommit()
		}
		if unrecorded := a.record(ctx, items); unrecorded != nil {
			return unrecorded
		}
		return err
	}
	if failed, found := errors.AsType[system.FailedError](err); found {
		for _, it := range items {
			it.entry.Latest().Failure = spec.Excerpt(failed.Error())
		}
		err = errors.Join(err, a.record(ctx, items))
	}
	return unanswered(err)
}

// keepsFailing gives up on an object for this run. Its commits stay open, so every later run looks for them.
func (a *attempt) keepsFailing(entry *ledger.Entry) (spec.Message, bool) {
	failed := slices.DeleteFunc(slices.Clone(entry.Open), func(v ledger.Version) bool { return v.Run != a.Run || v.Failure == "" })
	if len(failed) < mostFailures {
		return spec.Message{}, false
	}
	return spec.Message{Code: codeFailing, Text: fmt.Sprintf("the target has failed on it %d times, and has not saved it: %s", len(failed), failed[len(failed)-1].Failure)}, true
}

// requestFor returns the request of an equal create that may still be saved, or else a new one.
func requestFor(entry *ledger.Entry, hash string) system.Request {
	for _, open := range slices.Backward(entry.Open) {
		if open.Hash == hash && !open.Decided && time.Since(open.Request.At) < requestLifetime {
			return system.Request{ID: open.Request.ID, At: open.Request.At, Repeats: true}
		}
	}
	var id [16]byte
	_, _ = rand.Read(id[:]) // it never fails
	return system.Request{ID: hex.EncodeToString(id[:]), At: time.Now().UTC()}
}
