// Package activities connects the workflows' steps to the packages that do the work.
package activities

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"

	"github.com/sapmigrate/sapmigrate/internal/environment"
	"github.com/sapmigrate/sapmigrate/internal/fault"
	"github.com/sapmigrate/sapmigrate/internal/load"
	"github.com/sapmigrate/sapmigrate/internal/step"
)

// HeartbeatInterval is also about how long a cancellation takes to reach a running step.
const HeartbeatInterval = 300 * time.Millisecond

// Activities holds what the steps share.
type Activities struct {
	env *environment.Environment

	mu sync.Mutex
	// loaders saves each batch reading the plan and the target's interface anew.
	loaders map[string]*load.Loader
}

// New returns the activities of an environment.
func New(env *environment.Environment) *Activities {
	return &Activities{env: env, loaders: map[string]*load.Loader{}}
}

// Register adds every activity to a worker.
func (a *Activities) Register(w worker.ActivityRegistry) {
	register(w, step.MapFields, a.mapFields)
	register(w, step.SuggestTransforms, a.suggestTransforms)
	register(w, step.Validate, a.validate)
	register(w, step.Extract, a.extract)
	register(w, step.FreezePlan, a.freezePlan)
	register(w, step.DiscardSnapshot, a.discardSnapshot)
	register(w, step.BeginLoad, a.beginLoad)
	register(w, step.LoadBatch, a.loadBatch)
	register(w, step.EndLoad, a.endLoad)
	register(w, step.Reconcile, a.Reconcile)
}

func register[In, Out any](w worker.ActivityRegistry, name step.Activity[In, Out], work func(context.Context, In) (Out, error)) {
	w.RegisterActivityWithOptions(func(ctx context.Context, input In) (Out, error) {
		running, stop := context.WithCancel(ctx)
		defer stop()
		go heartbeat(running, stop)
		output, err := work(running, input)
		switch {
		case err == nil:
			return output, nil
		case ctx.Err() != nil:
			return output, ctx.Err()
		case running.Err() != nil:
			err = errors.New("the worker was stopped")
		}
		// The cause may quote a row, so it goes to the run's status and not to the log. Benign keeps the SDK from logging too.
		activity.GetLogger(ctx).Warn("a step has failed; the run's status says why", "Final", fault.IsPermanent(err))
		return output, temporal.NewApplicationErrorWithOptions(err.Error(), "", temporal.ApplicationErrorOptions{
			NonRetryable: fault.IsPermanent(err), Category: temporal.ApplicationErrorCategoryBenign,
		})
	}, activity.RegisterOptions{Name: string(name)})
}

// heartbeat shows that the worker lives, and no more: each call to a system has
// a timeout of its own, and progress is in the ledger and the store.
func heartbeat(ctx context.Context, stop context.CancelFunc) {
	ticker := time.NewTicker(HeartbeatInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			activity.RecordHeartbeat(ctx)
		case <-activity.GetWorkerStopChannel(ctx):
			stop()
			return
		case <-ctx.Done():
			return
		}
	}
}
