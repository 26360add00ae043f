package main

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

// decisionTimeout is how long a worker may take to answer a decision.
const decisionTimeout = 30 * time.Second

type decideFunc func(*starter.Client, context.Context, starter.Run, spec.Decision) (spec.Verdict, error)

func (a *app) approveCommand() *cobra.Command {
	return a.decisionCommand("approve ID --plan DIGEST --by NAME", "Let a run load the plan that its preview shows", (*starter.Client).Approve, "approved")
}

func (a *app) rejectCommand() *cobra.Command {
	return a.decisionCommand("reject ID --by NAME", "Decline a run's plan; nothing is loaded", (*starter.Client).Reject, "declined")
}

func (a *app) decisionCommand(use, short string, decide decideFunc, done string) *cobra.Command {
	var decision spec.Decision
	command := &cobra.Command{Use: use, Short: short}
	command.Flags().StringVar(&decision.Plan, "plan", "", "the plan's `digest`, as the preview shows it")
	command.Flags().StringVar(&decision.By, "by", "", "the `name` of who decides (default: the login name)")
	command.Flags().StringVar(&decision.Reason, "reason", "", "a remark to keep with the decision")
	approves := strings.Contains(use, "--plan")
	if approves {
		command.Flags().TimeVar(&decision.NotBefore, "not-before", time.Time{}, []string{time.RFC3339}, "load no earlier than this `time`, such as 2027-01-09T22:00:00+01:00")
	}
	return onRun(command, func(ctx context.Context, run starter.Run, _ []string) error {
		if !command.Flags().Changed("by") {
			decision.By = loginName()
		}
		if strings.TrimSpace(decision.By) == "" {
			return usagef("--by is empty: name who decides")
		}
		if approves && !command.Flags().Changed("plan") {
			return usagef("--plan is required: quote the digest that `sapmigrate status %s` shows", run.ID)
		}
		return a.steer(ctx, run, func(ctx context.Context, c *connection) (string, error) {
			verdict, err := decide(c.Client, ctx, run, decision)
			return "plan " + verdict.Plan + " " + done, err
		})
	})
}

type controlFunc func(*starter.Client, context.Context, starter.Run, spec.Control) (spec.Intervention, error)

func (a *app) pauseCommand() *cobra.Command {
	return a.controlCommand(&cobra.Command{Use: "pause ID", Short: "Let the running batches finish, and start no more"}, (*starter.Client).Pause, "pausing")
}

func (a *app) resumeCommand() *cobra.Command {
	return a.controlCommand(&cobra.Command{Use: "resume ID", Short: "Go on after a pause"}, (*starter.Client).Resume, "resumed")
}

func (a *app) sessionsCommand() *cobra.Command {
	command := &cobra.Command{Use: "sessions ID N", Short: "Load N batches at a time from now on", Args: needs("ID", "N")}
	return a.controlCommand(command, (*starter.Client).SetSessions, "sessions changed")
}

func (a *app) controlCommand(command *cobra.Command, send controlFunc, done string) *cobra.Command {
	var control spec.Control
	command.Flags().StringVar(&control.By, "by", "", "the `name` of who asks (default: the login name)")
	command.Flags().StringVar(&control.Reason, "reason", "", "a remark to keep with the run")
	return onRun(command, func(ctx context.Context, run starter.Run, more []string) (err error) {
		if control.By = cmp.Or(control.By, loginName()); len(more) > 0 {
			if control.Sessions, err = strconv.Atoi(more[0]); err != nil {
				return usagef("%q is not a number of sessions", more[0])
			}
		}
		// This never resumes a load by itself: without a server, the run only takes note.
		c, err := a.connect(ctx, look)
		if err != nil {
			return err
		}
		err = answered(ctx, func(ctx context.Context) error {
			_, err := send(c.Client, ctx, run, control)
			return err
		})
		if err != nil {
			return err
		}
		return a.acknowledge(ctx, c, run, done)
	})
}

// answered bounds a request that only a worker can answer.
func answered(ctx context.Context, request func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, decisionTimeout)
	defer cancel()
	err := request(limited)
	if err != nil && limited.Err() != nil {
		return errors.New(starter.NoWorker + ", then see `sapmigrate status` for whether the request has arrived")
	}
	return err
}

func (a *app) cancelCommand() *cobra.Command {
	command := &cobra.Command{Use: "cancel ID", Short: "Stop a run; what it has loaded stays, and is reconciled"}
	return onRun(command, func(ctx context.Context, run starter.Run, _ []string) error {
		c, err := a.connect(ctx, work)
		if err != nil {
			return err
		}
		// The worker starts only afterwards, so that it does not load on before it hears of this.
		if err := c.Cancel(ctx, run); err != nil {
			return err
		}
		if err := a.serve(c); err != nil {
			return err
		}
		return a.steered(ctx, c, run, "asked to stop")
	})
}

// steer sends a run a decision, which takes a worker.
func (a *app) steer(ctx context.Context, run starter.Run, send func(context.Context, *connection) (string, error)) error {
	c, err := a.connect(ctx, work)
	if err != nil {
		return err
	}
	if err := a.serve(c); err != nil {
		return err
	}
	var done string
	err = answered(ctx, func(ctx context.Context) (err error) {
		done, err = send(ctx, c)
		return err
	})
	if err != nil {
		return err
	}
	return a.steered(ctx, c, run, done)
}

// steered reports on a run that has been told something. A command that is the
// only server stays until the run is done, and fails if it has loaded less than cleanly.
func (a *app) steered(ctx context.Context, c *connection, run starter.Run, done string) error {
	if !c.own {
		return a.acknowledge(ctx, c, run, done)
	}
	status, err := a.follow(ctx, c, run, func() decider { return func(context.Context, *connection, spec.Status) error { return nil } })
	if err != nil {
		return err
	}
	return result(a, status, status.Clean() || status.Status == spec.Declined || status.Status == spec.Cancelled, func(terminal.Printer) {})
}

func (a *app) acknowledge(ctx context.Context, c *connection, run starter.Run, done string) error {
	status, err := c.Status(ctx, run)
	if err != nil {
		// The run has its answer, but a `run` that was the server may have ended with it.
		status = spec.Status{ID: run.ID, RunID: run.RunID}
	}
	return result(a, status, true, func(out terminal.Printer) { out.Linef("Run %s: %s", run.ID, done) })
}
