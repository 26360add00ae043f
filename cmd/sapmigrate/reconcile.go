package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

// audited is the document of reconcile. Its keys are those of a run's status.
type audited struct {
	starter.Run
	Plan string `json:"plan"`
	spec.Audit
}

func (a *app) reconcileCommand() *cobra.Command {
	command := &cobra.Command{Use: "reconcile ID", Short: "Compare the target with what a run has loaded, again (step 6)"}
	return onRun(command, func(ctx context.Context, run starter.Run, _ []string) error {
		c, err := a.connect(ctx, look)
		if err != nil {
			return err
		}
		summary, err := c.planned(ctx, run)
		if err != nil {
			return err
		}
		if summary.State != spec.StateDone {
			return fmt.Errorf("run %s is still in state %s, and reconciles by itself when its load ends", run.ID, summary.State)
		}
		if summary.Status == spec.Previewed || summary.Status == spec.Declined || summary.Status == spec.Expired {
			return fmt.Errorf("run %s is %s and has loaded nothing; --run picks an earlier run", run.ID, summary.Status)
		}
		var audit spec.Audit
		if c.own {
			audit, err = a.env.Reconcile(ctx, summary.PlanID)
		} else {
			audit, err = c.Reconcile(ctx, summary)
		}
		if err != nil {
			return fmt.Errorf("run %s (%s): %w", run.ID, summary.Status, err)
		}
		document := audited{Run: starter.Run{ID: summary.ID, RunID: summary.RunID}, Plan: summary.Plan, Audit: audit}
		return result(a, document, audit.Reconciliation.Status == spec.Match, func(out terminal.Printer) {
			out.Reconciliation(&audit.Reconciliation)
			out.Linef("Run %s: %s", run.ID, audit.Counts)
		})
	})
}
