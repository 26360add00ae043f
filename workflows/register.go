package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Registry is a worker, a replayer or a test environment.
type Registry interface {
	RegisterWorkflowWithOptions(workflow any, options workflow.RegisterOptions)
}

// Register adds every workflow under its name.
func Register(r Registry) {
	r.RegisterWorkflowWithOptions(migrationAfter, workflow.RegisterOptions{Name: spec.WorkflowMigration})
	r.RegisterWorkflowWithOptions(Wave, workflow.RegisterOptions{Name: spec.WorkflowWave})
	r.RegisterWorkflowWithOptions(Replication, workflow.RegisterOptions{Name: spec.WorkflowReplication})
	r.RegisterWorkflowWithOptions(loadSegment, workflow.RegisterOptions{Name: step.LoadSegment})
	r.RegisterWorkflowWithOptions(inspection, workflow.RegisterOptions{Name: spec.WorkflowInspection})
	r.RegisterWorkflowWithOptions(reconciliation, workflow.RegisterOptions{Name: spec.WorkflowReconciliation})
}
