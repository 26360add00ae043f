package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.uber.org/zap"

	"github.com/sapmigrate/sapmigrate/internal/host/embedded"
	"github.com/sapmigrate/sapmigrate/internal/host/logs"
	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/wait"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
	"github.com/sapmigrate/sapmigrate/worker"
)

// withoutServer is what a command does when no Temporal server is configured or running.
type withoutServer int

const (
	// refuse fails with errNoServer.
	refuse withoutServer = iota
	// look embeds a server for a moment. Its worker touches no system, so looking never resumes a load.
	look
	// work embeds a server that other terminals can find, with its UI. The caller then calls serve.
	work
)

var errNoServer = usageError{errors.New("no Temporal server is running: start `sapmigrate dev`, set TEMPORAL_ADDRESS, or use `sapmigrate run`, which brings its own")}

// connection is a command's way to Temporal.
type connection struct {
	*starter.Client
	temporal                  client.Client
	address, namespace, uiURL string
	// worker is set once this command has started one.
	worker *worker.Worker
	// own means that the server runs in this process, and borrowed that it runs in another command's.
	own, borrowed bool
}

func (a *app) connect(ctx context.Context, otherwise withoutServer) (*connection, error) {
	logger, err := a.logger("error")
	if err != nil {
		return nil, err
	}
	return a.connectWith(ctx, otherwise, logger)
}

func (a *app) connectWith(ctx context.Context, otherwise withoutServer, logger *zap.Logger) (*connection, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, usagef("the TEMPORAL_ settings: %w", err)
	}
	if options.HostPort != "" {
		return a.dial(ctx, options, logger)
	}
	// Another short command may hold the home's server for a moment.
	const patience, pause = 30 * time.Second, 200 * time.Millisecond
	for deadline := time.Now().Add(patience); ; {
		c, err := a.findOrEmbed(ctx, otherwise, logger)
		if !errors.Is(err, embedded.ErrBusy) || time.Now().After(deadline) {
			return c, err
		}
		if err := wait.For(ctx, pause); err != nil {
			return nil, err
		}
	}
}

func (a *app) findOrEmbed(ctx context.Context, otherwise withoutServer, logger *zap.Logger) (*connection, error) {
	running, found, err := embedded.Find(a.env.Settings.Home)
	switch {
	case err != nil:
		return nil, err
	case found:
		c, err := a.dial(ctx, client.Options{HostPort: running.Address}, logger)
		if err == nil {
			c.uiURL, c.borrowed = running.UIURL, true
		}
		return c, err
	case otherwise == refuse:
		return nil, errNoServer
	}
	c, _, err := a.embed(ctx, embedded.Options{NoUI: otherwise == look, Unadvertised: otherwise == look, Logger: logger})
	if err != nil || otherwise == work {
		return c, err
	}
	return c, a.startWorker(c, true)
}

// serve starts the worker of a server that this command has embedded to work. It is
// a step of its own, so that a command that is refused resumes no load meanwhile.
func (a *app) serve(c *connection) error {
	if !c.own {
		return nil
	}
	return a.startWorker(c, false)
}

func (a *app) embed(ctx context.Context, options embedded.Options) (*connection, embedded.Endpoints, error) {
	options.Home = a.env.Settings.Home
	server, err := embedded.Start(ctx, options)
	if err != nil {
		return nil, embedded.Endpoints{}, err
	}
	a.onClose(server.Stop)
	c, err := a.dial(ctx, client.Options{HostPort: server.Address}, options.Logger)
	if err == nil {
		c.uiURL, c.own = server.UIURL, true
	}
	return c, server.Endpoints, err
}

func (a *app) dial(ctx context.Context, options client.Options, logger *zap.Logger) (*connection, error) {
	options.Logger = logs.Temporal(logger)
	temporal, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("the Temporal server at %s does not answer: %w", options.HostPort, err)
	}
	a.onClose(temporal.Close)
	return &connection{Client: starter.New(temporal), temporal: temporal, address: options.HostPort, namespace: cmp.Or(options.Namespace, client.DefaultNamespace)}, nil
}

func (a *app) startWorker(c *connection, workflowsOnly bool) error {
	w, err := worker.Start(c.temporal, worker.Options{Environment: a.variables, WorkflowsOnly: workflowsOnly})
	if err == nil {
		c.worker = w
		a.onClose(func() { _ = w.Stop() }) // every write has been made durable already
	}
	return err
}

// onRun makes a command whose first argument is a run's id, with the flag that picks an earlier run.
func onRun(command *cobra.Command, work func(ctx context.Context, run starter.Run, more []string) error) *cobra.Command {
	var runID string
	command.Flags().StringVar(&runID, "run", "", "an earlier run of this id, by the `RUN` that list shows (default: the latest)")
	if command.Args == nil {
		command.Args = needs("ID")
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		return work(command.Context(), starter.Run{ID: args[0], RunID: runID}, args[1:])
	}
	return command
}

// planned returns the summary of a run that has got as far as a plan.
func (c *connection) planned(ctx context.Context, run starter.Run) (spec.Summary, error) {
	summary, err := c.Summary(ctx, run)
	if err == nil && summary.PlanID == "" {
		err = fmt.Errorf("run %s has no plan: it is a wave, whose migrations have theirs, or it is %s", run.ID, cmp.Or(string(summary.Status), "still in state "+string(summary.State)))
	}
	return summary, err
}

// openPlan opens a run's plan and ledger, which takes the worker's environment.
func (a *app) openPlan(ctx context.Context, run starter.Run) (*plan.Plan, *ledger.Section, error) {
	c, err := a.connect(ctx, look)
	if err != nil {
		return nil, nil, err
	}
	summary, err := c.planned(ctx, run)
	if err != nil {
		return nil, nil, err
	}
	frozen, section, err := a.env.Plan(ctx, summary.PlanID)
	if err != nil {
		return nil, nil, usagef("this command needs the worker's environment (SAPMIGRATE_HOME, or _STORE and _LEDGER): %w", err)
	}
	return frozen, section, nil
}
