package harness

import (
	"context"
	"sync/atomic"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/load"
	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Run is a migration after its dry run. Complete lets its workflow finish it. A test that has to
// act between the attempts of a load calls BeginLoad, and from then on calls the activities itself.
type Run struct {
	*Landscape
	*Workflow
	Preview spec.Preview
	Plan    *plan.Plan

	byHand bool
	// loader replaces the activity LoadBatch after BeginLoadThrough.
	loader *load.Loader
}

// DryRun starts a migration, and requires that it gets as far as a plan.
func (l *Landscape) DryRun(def spec.Definition) *Run {
	l.T.Helper()
	w := l.Start(def)
	require.NotNil(l.T, w.Status.Preview, "the run has ended as %s: %s %+v", w.Status.Status, w.Status.Error, w.Status.Validation)
	frozen, err := plan.Open(l.Env.Store, w.Status.PlanID)
	require.NoError(l.T, err)
	return &Run{Landscape: l, Workflow: w, Preview: *w.Status.Preview, Plan: frozen}
}

// Migrate takes a definition through all six steps.
func (l *Landscape) Migrate(def spec.Definition) spec.Audit {
	l.T.Helper()
	return l.DryRun(def).Complete()
}

// Complete loads what is left and reconciles. It requires that no error stops the run.
func (r *Run) Complete() spec.Audit {
	r.T.Helper()
	if !r.byHand {
		r.Approve()
		require.Empty(r.T, r.Status.Error)
		return spec.Audit{Counts: r.Status.Counts, Rejects: r.Status.Rejects, Reconciliation: *r.Status.Reconciliation}
	}
	err := r.Attempt()
	for retries := 5; err != nil && !fault.IsPermanent(err) && retries > 0; retries-- {
		err = r.Attempt()
	}
	require.NoError(r.T, err)
	return r.Reconcile()
}

func (r *Run) planRef() step.Plan { return step.Plan{PlanID: r.Plan.ID} }

// BeginLoad approves the plan without telling the workflow, and sends nothing yet.
func (r *Run) BeginLoad() *Run {
	r.T.Helper()
	verdict := spec.Verdict{Decision: spec.Decision{Plan: r.Status.Plan, By: Approver}, Approved: true}
	began, err := call(r.T.Context(), r, step.BeginLoad, step.Approved{Plan: r.planRef(), Verdict: verdict})
	require.NoError(r.T, err)
	require.Empty(r.T, began.Waiting)
	r.byHand = true
	return r
}

// BeginLoadThrough is BeginLoad for faults that no simulator can cause. The batches then go
// through a writer that the test wraps around the real one, which the activity does not allow.
func (r *Run) BeginLoadThrough(wrap func(system.Writer) system.Writer) *Run {
	r.T.Helper()
	r.BeginLoad()
	ctx, section := r.T.Context(), r.Ledger()
	target, err := r.Plan.Connect(ctx, r.Env.Systems())
	require.NoError(r.T, err)
	writer, err := load.Prepare(ctx, r.Plan, target)
	require.NoError(r.T, err)
	number, err := section.RunOf(ctx, r.Plan.ID)
	require.NoError(r.T, err)
	r.loader = &load.Loader{Plan: r.Plan, Section: section, Run: number, Target: target, Writer: wrap(writer), Proven: new(atomic.Bool)}
	return r
}

// Attempt goes through the batches once, one at a time, up to the first error. It begins with a probe, as the workflow does.
func (r *Run) Attempt() error {
	proven := false
	for index := range r.Plan.Batches {
		var err error
		if !proven {
			proven, err = r.loadBatch(r.T.Context(), index, true)
		}
		if proven {
			err = r.LoadBatch(r.T.Context(), index)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// LoadBatch makes one attempt at one batch. Several attempts may run at the same time.
func (r *Run) LoadBatch(ctx context.Context, index int) error {
	_, err := r.loadBatch(ctx, index, false)
	return err
}

func (r *Run) loadBatch(ctx context.Context, index int, probe bool) (proven bool, err error) {
	switch {
	case r.loader == nil:
		done, err := call(ctx, r, step.LoadBatch, step.Batch{Plan: r.planRef(), Index: index, Probe: probe})
		return done.Proven, err
	case probe:
		_, proven, err = r.loader.Probe(ctx, index)
	default:
		_, err = r.loader.Batch(ctx, index)
	}
	return proven, err
}

// EndLoad ends a load that BeginLoad has begun. Attempts that are still running commit nothing more.
func (r *Run) EndLoad() error {
	_, err := call(r.T.Context(), r, step.EndLoad, r.planRef())
	return err
}

// Reconcile ends the load if it is still open, and compares the target with what was loaded.
func (r *Run) Reconcile() spec.Audit {
	r.T.Helper()
	if r.byHand {
		require.NoError(r.T, r.EndLoad())
	}
	audit, err := r.ReconcileAgain(r.Status)
	require.NoError(r.T, err)
	return audit
}

// Ledger returns the part of the ledger that the run's migration and cycle use.
func (r *Run) Ledger() *ledger.Section {
	r.T.Helper()
	_, section, err := r.Env.Plan(r.T.Context(), r.Plan.ID)
	require.NoError(r.T, err)
	return section
}

// Entry returns what the ledger knows of an object.
func (r *Run) Entry(key system.Key) *ledger.Entry {
	r.T.Helper()
	entries, err := r.Ledger().Entries(r.T.Context(), []system.Key{key})
	require.NoError(r.T, err)
	return entries[0]
}
