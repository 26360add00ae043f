package workflows

import (
	"errors"
	"fmt"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/spec"
)

// batchesPerSegment keeps a segment's history, at six events a batch, below what Temporal advises.
const batchesPerSegment = 500

// load is step 5. The batches run in child workflows, so that this run's history
// stays small and operators never lose it to a continue-as-new.
func (m *migration) load(ctx workflow.Context) error {
	m.status.Load = &spec.Load{StartedAt: workflow.Now(ctx), Batches: m.status.Preview.Batches}
	m.enter(ctx, spec.StateLoading)
	defer func() { m.status.Load.EndedAt = workflow.Now(ctx) }()
	if _, err := call(ctx, m.patience, step.BeginLoad, step.Approved{Plan: m.plan, Verdict: *m.status.Decision}); err != nil {
		return err
	}

	planned := m.status.Counts
	show := func(p Progress) {
		counts, tally := planned, p.Load.Tally
		counts.Loaded += tally.Succeeded
		counts.Skipped += tally.Skipped
		counts.Rejected += tally.Failed
		counts.InDoubt += tally.InDoubt
		counts.Pending -= tally.Attempted + tally.Skipped
		m.status.Counts, m.status.Load, m.status.Waiting = counts, &p.Load, p.Waiting
		m.note(ctx)
	}
	segment := Segment{
		Plan: m.plan, Sessions: m.def.Sessions, ErrorLimit: m.def.ErrorLimit, Timeouts: m.def.Timeouts,
		Progress: Progress{Load: *m.status.Load},
	}
	for batches := m.status.Load.Batches; segment.End < batches; {
		segment.First, segment.End = segment.End, min(segment.End+batchesPerSegment, batches)
		var err error
		if segment.Progress, err = m.runSegment(ctx, segment, show); err != nil {
			return err
		}
		if show(segment.Progress); segment.Progress.Stopped != "" {
			return errors.New(segment.Progress.Stopped)
		} else if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// runSegment returns only once the segment's last batch has stopped, cancelled or not.
func (m *migration) runSegment(ctx workflow.Context, segment Segment, show func(Progress)) (Progress, error) {
	child := workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:          fmt.Sprintf("%s/batches-%d-%d", m.status.RunID, segment.First+1, segment.End),
		WaitForCancellation: true,
	}), WorkflowLoadSegment, segment)
	selector := workflow.NewSelector(ctx).AddFuture(child, func(workflow.Future) {})
	selector.AddReceive(workflow.GetSignalChannel(ctx, signalProgress), func(signals workflow.ReceiveChannel, _ bool) {
		var p Progress
		if signals.ReceiveAsync(&p) && p.Load.BatchesDone >= m.status.Load.BatchesDone {
			show(p)
		}
	})
	for !child.IsReady() {
		selector.Select(ctx)
	}
	var result Progress
	err := child.Get(ctx, &result)
	if err != nil && (ctx.Err() == nil || !temporal.IsCanceledError(err)) {
		return result, fmt.Errorf("the workflow of batches %d to %d was stopped: %s", segment.First+1, segment.End, err.Error())
	}
	return result, err
}
