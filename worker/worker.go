// Package worker runs sapmigrate's workflows and activities on a Temporal client.
// A program that keeps the store in a bucket imports that bucket's driver from gocloud.dev/blob.
package worker

import (
	"errors"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/sapmigrate/sapmigrate/activities"
	"github.com/sapmigrate/sapmigrate/internal/host/environment"
	"github.com/sapmigrate/sapmigrate/internal/host/metrics"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/workflows"
)

const (
	// stopTimeout lets a commit in flight get its answer, with the default timeouts.commit.
	stopTimeout = 35 * time.Second
	// stickyTimeout is how long a run waits for the worker that served it last, which may be dead.
	stickyTimeout = 2 * time.Second
)

// Options configure a worker.
type Options struct {
	// Environment holds the SAPMIGRATE_ variables, by their full names.
	Environment map[string]string
	// WorkflowsOnly makes a worker that answers queries and touches no system.
	WorkflowsOnly bool
}

// Worker is a running worker.
type Worker struct {
	worker   worker.Worker
	temporal client.Client
	env      *environment.Environment
	stopping atomic.Bool
}

// Start starts a worker on the task queue sapmigrate.
func Start(temporal client.Client, options Options) (*Worker, error) {
	env, err := environment.New(options.Environment)
	if err != nil {
		return nil, err
	}
	env.Metrics = metrics.New()
	w := worker.New(temporal, spec.TaskQueue, worker.Options{
		// Else the worker that runs a workflow gets its steps too: no other would share the load, or get a step that it refuses.
		DisableEagerActivities:       true,
		LocalActivityWorkerOnly:      options.WorkflowsOnly,
		MaxHeartbeatThrottleInterval: activities.HeartbeatInterval,
		StickyScheduleToStartTimeout: stickyTimeout,
		WorkerStopTimeout:            stopTimeout,
	})
	workflows.Register(w)
	activities.New(env).Register(w)
	if err := w.Start(); err != nil {
		return nil, errors.Join(err, env.Close())
	}
	return &Worker{worker: w, temporal: temporal, env: env}, nil
}

// Stop interrupts running steps at their next safe point. Any worker can take them up again.
func (w *Worker) Stop() error {
	w.stopping.Store(true)
	w.worker.Stop()
	return w.env.Close()
}
