package activities

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"

	"github.com/sapmigrate/sapmigrate/internal/model/wait"
	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
)

const (
	firstTurnPause   = 100 * time.Millisecond
	longestTurnPause = 5 * time.Second
	// shortestRetention is how long a Temporal server remembers a closed run at the least.
	shortestRetention = 24 * time.Hour
)

// awaitTurn returns once a plan's reason to wait is gone or has changed. It waits here, so that the run's history does not grow.
func (a *Activities) awaitTurn(ctx context.Context, input step.Turn) (step.None, error) {
	frozen, section, err := a.env.Plan(ctx, input.PlanID)
	if err != nil {
		return step.None{}, err
	}
	backoff := wait.Backoff{First: firstTurnPause, Longest: longestTurnPause}
	for {
		busy, err := section.Busy(ctx, frozen.FullOrigin())
		if err != nil || busy == nil || busy.Error() != input.Waiting {
			return step.None{}, err
		}
		if busy.Until.IsZero() && hasClosed(ctx, busy) {
			// A terminated run has not ended its load. This stops any of its attempts that is still running.
			other, err := section.Section(ctx, busy.Scope)
			if err != nil {
				return step.None{}, err
			}
			return step.None{}, other.Retire(ctx, busy.Plan)
		}
		if err := wait.For(ctx, backoff.Next()); err != nil {
			return step.None{}, err
		}
	}
}

// hasClosed reports whether the other run is over. If it is wrong, that load stops, and nothing is sent twice.
func hasClosed(ctx context.Context, other *ledger.BusyError) bool {
	temporal := activity.GetClient(ctx)
	own, err := temporal.DescribeWorkflowExecution(ctx, other.WorkflowID, other.RunID())
	if errors.As(err, new(*serviceerror.NotFound)) {
		// Either Temporal has forgotten the run, or it is open on another server that shares the ledger.
		return time.Since(other.ReadAt) > shortestRetention
	}
	if err != nil || own.GetWorkflowExecutionInfo().GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return false
	}
	// After a reset, a run with another id goes on with the plan.
	latest, err := temporal.DescribeWorkflowExecution(ctx, other.WorkflowID, "")
	info := latest.GetWorkflowExecutionInfo()
	return err == nil && (info.GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING || info.GetFirstRunId() != own.GetWorkflowExecutionInfo().GetFirstRunId())
}
