package workflows

import (
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/sapmigrate/sapmigrate/internal/model/wait"
	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	firstPause   = time.Second
	longestPause = time.Minute
	// longestStep only has to be finite: heartbeats show whether a step is alive.
	longestStep = 30 * 24 * time.Hour
)

// retryPolicy says how long steps are retried, and where the reason is shown meanwhile.
type retryPolicy struct {
	timeouts spec.Timeouts
	// show gets the reason for a retry, and "" once there is none.
	show func(reason string)
	// summary labels the activity in the UI. hold, if set, can delay a retry.
	summary string
	hold    func() error
}

// noRetry is for a person who waits at a terminal: the first failure is the answer.
var noRetry = retryPolicy{timeouts: spec.Timeouts{Heartbeat: spec.Duration(30 * time.Second)}, show: func(string) {}}

// briefRetry is for a step that the run can do without.
var briefRetry = retryPolicy{timeouts: spec.Timeouts{Heartbeat: noRetry.timeouts.Heartbeat, Retry: spec.Duration(10 * time.Second)}, show: noRetry.show}

// call runs an activity until it succeeds, fails for good, or the time for retries
// is over. The workflow does the retries itself: the server's own would hide the reason from the status.
func call[In, Out any](ctx workflow.Context, p retryPolicy, activity step.Activity[In, Out], input In) (Out, error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: longestStep,
		HeartbeatTimeout:    p.timeouts.Heartbeat.Std(),
		WaitForCancellation: true,
		Summary:             p.summary,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	var waited time.Duration
	defer func() {
		if waited > 0 {
			p.show("")
		}
	}()
	backoff := wait.Backoff{First: firstPause, Longest: longestPause}
	for {
		var output Out
		err := workflow.ExecuteActivity(ctx, string(activity), input).Get(ctx, &output)
		if err == nil {
			return output, nil
		}
		reason, final := explain(err)
		left := p.timeouts.Retry.Std() - waited
		switch {
		case ctx.Err() != nil:
			return output, ctx.Err()
		case final || p.timeouts.Retry == 0:
			return output, errors.New(reason)
		case left <= 0:
			return output, fmt.Errorf("gave up after %s of retries (timeouts.retry): %s", waited, reason)
		}
		pause := min(backoff.Next(), left)
		waited += pause
		p.show(reason)
		if err = workflow.Sleep(ctx, pause); err == nil && p.hold != nil {
			err = p.hold()
		}
		if err != nil {
			return output, err
		}
	}
}

// explain strips Temporal's wrapping from an error, and says whether a retry is pointless.
func explain(err error) (reason string, final bool) {
	if application, found := errors.AsType[*temporal.ApplicationError](err); found {
		return application.Message(), application.NonRetryable()
	}
	if temporal.IsTimeoutError(err) {
		return "the worker stopped answering", false
	}
	return err.Error(), temporal.IsPanicError(err)
}
