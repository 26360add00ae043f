package activities

import (
	"context"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/activity"

	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/spec"
)

// findCancellation reads who has cancelled the calling run, or its wave. Temporal keeps that in the history, and does not tell the workflow.
func (a *Activities) findCancellation(ctx context.Context, _ step.None) (*spec.Cancellation, error) {
	caller := activity.GetInfo(ctx).WorkflowExecution
	event, err := cancelRequest(ctx, caller.ID, caller.RunID)
	if wave := event.GetWorkflowExecutionCancelRequestedEventAttributes().GetExternalWorkflowExecution(); wave != nil {
		event, err = cancelRequest(ctx, wave.GetWorkflowId(), wave.GetRunId())
	}
	if event == nil {
		return nil, err
	}
	request := event.GetWorkflowExecutionCancelRequestedEventAttributes()
	// The command gives its --by and --reason as the cause. Of another client, Temporal knows an identity.
	given, err := spec.ParseControl("cancel", []byte(request.GetCause()))
	if err != nil || given.By == "" {
		given = spec.Control{By: request.GetIdentity(), Reason: spec.Excerpt(request.GetCause())}
	}
	return &spec.Cancellation{By: given.By, Reason: given.Reason, At: event.GetEventTime().AsTime()}, nil
}

// cancelRequest returns nil if nobody has asked the run to stop.
func cancelRequest(ctx context.Context, id, runID string) (*history.HistoryEvent, error) {
	events := activity.GetClient(ctx).GetWorkflowHistory(ctx, id, runID, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		event, err := events.Next()
		if err != nil || event.GetEventType() == enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCEL_REQUESTED {
			return event, err
		}
	}
	return nil, nil
}
