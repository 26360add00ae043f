package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/console"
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
	return onRun(command, func(ctx context.Context, run starter.Run, _ []string) error {
		if !command.Flags().Changed("by") {
			decision.By = loginName()
		}
		if strings.TrimSpace(decision.By) == "" {
			return usagef("--by is empty: name who decides")
		}
		if strings.Contains(use, "--plan") && !command.Flags().Changed("plan") {
			return usagef("--plan is required: quote the digest that `sapmigrate status %s` shows", run.ID)
		}
		return a.steer(ctx, run, func(c *connection) (string, error) {
			limited, cancel := context.WithTimeout(ctx, decisionTimeout)
			defer cancel()
			verdict, err := decide(c.Client, limited, run, decision)
			if err != nil && limited.Err() != nil {
				err = errors.New(starter.NoWorker + ", then see `sapmigrate status` for whether the decision has arrived")
			}
			return "plan " + verdict.Plan + " " + done, err
		})
	})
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
func (a *app) steer(ctx context.Context, run starter.Run, send func(*connection) (string, error)) error {
	c, err := a.connect(ctx, work)
	if err != nil {
		return err
	}
	if err := a.serve(c); err != nil {
		return err
	}
	done, err := send(c)
	if err != nil {
		return err
	}
	return a.steered(ctx, c, run, done)
}

// steered reports on a run that has been told something. A command that is the
// only server stays until the run is done, and fails if it has loaded less than cleanly.
func (a *app) steered(ctx context.Context, c *connection, run starter.Run, done string) error {
	if !c.own {
		status, err := c.Status(ctx, run)
		if err != nil {
			// The run has its answer, but a `run` that was the server may have ended with it.
			status = spec.Status{ID: run.ID, RunID: run.RunID}
		}
		return result(a, status, true, func(out console.Console) { out.Linef("Run %s: %s", run.ID, done) })
	}
	status, err := a.follow(ctx, c, run, func(context.Context, *connection, spec.Status) error { return nil })
	if err != nil {
		return err
	}
	return result(a, status, status.Clean() || status.Status == spec.Declined || status.Status == spec.Cancelled, func(console.Console) {})
}
