// Package activities connects the workflows' steps to the packages that do the work.
package activities

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"

	"github.com/sapmigrate/sapmigrate/internal/host/environment"
	"github.com/sapmigrate/sapmigrate/internal/migrate/load"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/step"
)

// Activities holds what the steps share.
type Activities struct {
	env    *environment.Environment
	pulses pulses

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
	register(a, w, step.FindFeatures, a.findFeatures)
	register(a, w, step.Notify, a.notify)
	register(a, w, step.MapFields, a.mapFields)
	register(a, w, step.SuggestTransforms, a.suggestTransforms)
	register(a, w, step.Validate, a.validate)
	register(a, w, step.FindStorage, a.findStorage)
	register(a, w, step.Extract, a.extract)
	register(a, w, step.FreezePlan, a.freezePlan)
	register(a, w, step.DiscardSnapshot, a.discardSnapshot)
	register(a, w, step.BeginLoad, a.beginLoad)
	register(a, w, step.LoadBatch, a.loadBatch)
	register(a, w, step.EndLoad, a.endLoad)
	register(a, w, step.Reconcile, a.Reconcile)
	register(a, w, step.Archive, a.archive)
	register(a, w, step.ValidateReplication, a.validateReplication)
	register(a, w, step.PlanReplication, a.planReplication)
	register(a, w, step.ExtractChanges, a.extractChanges)
	register(a, w, step.MergeChanges, a.mergeChanges)
}

func register[In, Out any](a *Activities, w worker.ActivityRegistry, name step.Activity[In, Out], work func(context.Context, In) (Out, error)) {
	w.RegisterActivityWithOptions(func(ctx context.Context, input In) (Out, error) {
		running, stop := context.WithCancel(system.InRun(ctx, activity.GetInfo(ctx).WorkflowExecution.RunID))
		defer stop()
		go a.pulses.beat(ctx, running.Done(), stop)
		var output Out
		err := a.admit(running, input)
		if err == nil {
			output, err = work(running, input)
		}
		switch {
		case err == nil:
			return output, nil
		case ctx.Err() != nil:
			return output, ctx.Err()
		case running.Err() != nil:
			err = errors.New("the worker was stopped")
		}
		a.env.Metrics.CountFailure(string(name), fault.IsPermanent(err))
		// The cause may quote a row, so it goes to the run's status and not to the log. Benign keeps the SDK from logging too.
		activity.GetLogger(ctx).Warn("a step has failed; the run's status says why", "Final", fault.IsPermanent(err))
		return output, temporal.NewApplicationErrorWithOptions(err.Error(), "", temporal.ApplicationErrorOptions{
			NonRetryable: fault.IsPermanent(err), Category: temporal.ApplicationErrorCategoryBenign,
		})
	}, activity.RegisterOptions{Name: string(name)})
}

// admit refuses a step of a run whose ledger or store this worker does not share: on
// another ledger it would load objects twice. The workflow's retry can go to another worker.
func (a *Activities) admit(ctx context.Context, input any) error {
	user, names := input.(step.UsesStorage)
	if !names || user.RunStorage() == (step.Storage{}) {
		return nil
	}
	own, err := a.env.Storage(ctx)
	if err != nil {
		return err
	}
	host, _ := os.Hostname() // the message does without it
	if run := user.RunStorage(); own.LedgerID != run.LedgerID {
		return fmt.Errorf("the worker on %s refuses this run: its ledger (%s) is not the one that the run began on (%s); correct its SAPMIGRATE_LEDGER", host, own.Ledger, run.Ledger)
	} else if own.StoreID != run.StoreID {
		return fmt.Errorf("the worker on %s refuses this run: its store (%s) is not the one that the run began on (%s); correct its SAPMIGRATE_STORE", host, own.Store, run.Store)
	}
	return nil
}
