package faulttest

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/stretchr/testify/assert"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

// requestTimeout ends a request to a Temporal server that cannot be reached.
const requestTimeout = 5 * time.Second

// interrupt does to a loading run what an operator might. Such a run does not have to finish.
func (r *round) interrupt(do func(context.Context, starter.Run) error) bool {
	r.runMu.Lock()
	defer r.runMu.Unlock()
	ctx, cancel := context.WithTimeout(r.t.Context(), requestTimeout)
	defer cancel()
	summary, err := r.runs.Summary(ctx, starter.Run{ID: r.id()})
	if err != nil || summary.State != spec.StateLoading {
		return false
	}
	r.interrupted = true
	return do(ctx, starter.Run{ID: summary.ID, RunID: summary.RunID}) == nil
}

func (r *round) cancel(victim) bool { return r.interrupt(r.runs.Cancel) }

func (r *round) terminate(victim) bool { return r.interrupt(r.terminateRun) }

func (r *round) terminateRun(ctx context.Context, run starter.Run) error {
	return r.temporal.TerminateWorkflow(ctx, run.ID, run.RunID, "a fault")
}

// reset takes the run back to any of its workflow tasks, from before the dry run to the latest.
func (r *round) reset(v victim) bool {
	return r.interrupt(func(ctx context.Context, run starter.Run) error {
		var tasks []int64
		for history := r.temporal.GetWorkflowHistory(ctx, run.ID, run.RunID, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); {
			event, err := history.Next()
			if err != nil {
				return err
			}
			if event.GetEventType() == enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED {
				tasks = append(tasks, event.GetEventId())
			}
		}
		_, err := r.temporal.ResetWorkflowExecution(ctx, &workflowservice.ResetWorkflowExecutionRequest{
			Namespace: client.DefaultNamespace, Reason: "a fault", RequestId: rand.Text(),
			WorkflowExecution:         &common.WorkflowExecution{WorkflowId: run.ID, RunId: run.RunID},
			WorkflowTaskFinishEventId: tasks[int(v.document.chance*float64(len(tasks)))],
		})
		return err
	})
}

func (r *round) rerunInOtherBatches(v victim) bool {
	return r.rerun(v, func() { r.batchSize += 1 + int(v.document.chance*float64(r.batchSize)/2) })
}

func (r *round) rerunWithChangedData(v victim) bool {
	return r.rerun(v, func() {
		_, err := r.ecc.Update(r.form.sourceTables[0], nil, sim.Row{r.form.sourceText: "changed at " + v.document.key})
		assert.NoError(r.t, err)
	})
}

// rerun ends the run while its worker is frozen and cannot notice that. The worker wakes within the next run.
func (r *round) rerun(v victim, change func()) bool {
	return r.freeze(v) && r.interrupt(func(ctx context.Context, run starter.Run) error {
		change()
		return r.terminateRun(ctx, run)
	})
}
