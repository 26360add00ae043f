package harness

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/wait"
	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/workflows"
)

// hangTimeout only keeps a broken test from hanging. The SDK's own limits are too short for a busy machine.
const hangTimeout = 5 * time.Minute

const turnPause = 50 * time.Millisecond

func newSuite() *testsuite.WorkflowTestSuite {
	suite := &testsuite.WorkflowTestSuite{}
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	return suite
}

// newWorkflowEnvironment returns an environment for one workflow and its children.
func (l *Landscape) newWorkflowEnvironment(id string, server *fakeServer) *testsuite.TestWorkflowEnvironment {
	env := newSuite().NewTestWorkflowEnvironment()
	env.SetTestTimeout(hangTimeout)
	env.SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: hangTimeout, Interceptors: []interceptor.WorkerInterceptor{server}})
	env.SetStartWorkflowOptions(client.StartWorkflowOptions{ID: id, TaskQueue: spec.TaskQueue})
	workflows.Register(env)
	l.activities.Register(env)
	return env
}

// execute runs a workflow that waits for nobody.
func execute[Out any](l *Landscape, name string, input any) (Out, error) {
	env := l.newWorkflowEnvironment(name, &fakeServer{})
	env.ExecuteWorkflow(name, input)
	var output Out
	err := env.GetWorkflowResult(&output)
	return output, plainError(err)
}

// call runs one activity of a run, as its workflow would, and does not retry it.
func call[In, Out any](ctx context.Context, r *Run, name step.Activity[In, Out], input In) (Out, error) {
	server := &fakeServer{caller: &workflow.Execution{ID: r.Status.ID, RunID: r.Status.RunID}}
	env := newSuite().NewTestActivityEnvironment()
	env.SetWorkerOptions(worker.Options{BackgroundActivityContext: ctx, Interceptors: []interceptor.WorkerInterceptor{server}})
	r.activities.Register(env)
	var output Out
	result, err := env.ExecuteActivity(string(name), input)
	if err != nil {
		return output, errors.Join(plainError(err), ctx.Err())
	}
	err = result.Get(&output)
	return output, err
}

// plainError removes Temporal's wrapping. An error that Temporal would not retry is permanent.
func plainError(err error) error {
	failure, ok := errors.AsType[*temporal.ApplicationError](err)
	switch {
	case !ok:
		return err
	case failure.NonRetryable():
		return fault.Permanent(errors.New(failure.Message()))
	}
	return errors.New(failure.Message())
}

// fakeServer adds to the test environment what a Temporal server has and the environment lacks.
type fakeServer struct {
	interceptor.WorkerInterceptorBase
	// migrations holds the ids of the migrations that have started.
	migrations []string
	// caller is the migration for which a test calls an activity directly.
	caller *workflow.Execution
}

// InterceptWorkflow gives each run an id of its own, since plans and records are stored under it.
func (s *fakeServer) InterceptWorkflow(_ workflow.Context, next interceptor.WorkflowInboundInterceptor) interceptor.WorkflowInboundInterceptor {
	return &workflowStart{WorkflowInboundInterceptorBase: interceptor.WorkflowInboundInterceptorBase{Next: next}, server: s}
}

type workflowStart struct {
	interceptor.WorkflowInboundInterceptorBase
	server *fakeServer
}

func (w *workflowStart) ExecuteWorkflow(ctx workflow.Context, input *interceptor.ExecuteWorkflowInput) (any, error) {
	info := workflow.GetInfo(ctx)
	info.WorkflowExecution.RunID = rand.Text()
	info.OriginalRunID = info.WorkflowExecution.RunID
	if info.WorkflowType.Name == spec.WorkflowMigration {
		w.server.migrations = append(w.server.migrations, info.WorkflowExecution.ID)
	}
	return w.Next.ExecuteWorkflow(ctx, input)
}

// InterceptActivity tells an activity that a test calls directly which run it belongs to.
func (s *fakeServer) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &activityStart{ActivityInboundInterceptorBase: interceptor.ActivityInboundInterceptorBase{Next: next}, server: s}
}

type activityStart struct {
	interceptor.ActivityInboundInterceptorBase
	server *fakeServer
}

// ExecuteActivity itself answers the activities that ask the server, since there is no server.
func (a *activityStart) ExecuteActivity(ctx context.Context, input *interceptor.ExecuteActivityInput) (any, error) {
	switch activity.GetInfo(ctx).ActivityType.Name {
	case string(step.FindFeatures):
		return step.Features{}, nil
	case string(step.FindCancellation):
		return (*spec.Cancellation)(nil), nil
	case string(step.AwaitTurn):
		// The workflow then tries again to begin its load.
		return step.None{}, wait.For(ctx, turnPause)
	}
	return a.Next.ExecuteActivity(ctx, input)
}

func (a *activityStart) Init(next interceptor.ActivityOutboundInterceptor) error {
	return a.Next.Init(&activityContext{ActivityOutboundInterceptorBase: interceptor.ActivityOutboundInterceptorBase{Next: next}, server: a.server})
}

type activityContext struct {
	interceptor.ActivityOutboundInterceptorBase
	server *fakeServer
}

func (a *activityContext) GetInfo(ctx context.Context) activity.Info {
	info := a.Next.GetInfo(ctx)
	if caller := a.server.caller; caller != nil {
		info.WorkflowExecution, info.WorkflowType = *caller, &workflow.Type{Name: spec.WorkflowMigration}
	}
	return info
}
