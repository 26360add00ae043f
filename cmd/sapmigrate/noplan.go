package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

// isWaveError says that a run has no plan because it is a wave.
type isWaveError struct{ error }

// summaryWithPlan returns the summary of a run that has a plan. For any other run, the error says why it has none.
func (c *connection) summaryWithPlan(ctx context.Context, run starter.Run) (spec.Summary, error) {
	summary, err := c.Summary(ctx, run)
	if err == nil && summary.PlanID == "" {
		err = c.explainMissingPlan(ctx, summary)
	}
	return summary, err
}

func (c *connection) explainMissingPlan(ctx context.Context, run spec.Summary) error {
	described, err := c.temporal.DescribeWorkflowExecution(ctx, run.ID, run.RunID)
	if err != nil {
		return fmt.Errorf("run %s has no plan, and Temporal cannot say why: %w", run.ID, err)
	}
	switch workflow := described.GetWorkflowExecutionInfo().GetType().GetName(); {
	case workflow == spec.WorkflowWave:
		return isWaveError{fmt.Errorf("%s is a wave. Name one of its migrations: %s", run.ID, c.migrationsOf(ctx, run))}
	case workflow == spec.WorkflowReplication:
		return fmt.Errorf("%s is a replication, and this command works only for a migration. See `sapmigrate status %[1]s` for its result", run.ID)
	case run.State != spec.StateDone:
		return fmt.Errorf("run %s has no plan yet: it is in state %s. Try again when its dry run has finished", run.ID, run.State)
	}
	return fmt.Errorf("run %s ended as %s before it had a plan. See `sapmigrate status %[1]s` for the reason, or choose an earlier run with --run", run.ID, run.Status)
}

// migrationsOf lists the ids of a wave's migrations. They are unknown if the wave was terminated, or is open without a worker.
func (c *connection) migrationsOf(ctx context.Context, wave spec.Summary) string {
	status, err := c.Status(ctx, starter.Run{ID: wave.ID, RunID: wave.RunID})
	if err != nil || len(status.Migrations) == 0 {
		return "`sapmigrate list` shows their ids"
	}
	ids := make([]string, len(status.Migrations))
	for i, migration := range status.Migrations {
		ids[i] = migration.ID
	}
	return strings.Join(ids, ", ")
}
