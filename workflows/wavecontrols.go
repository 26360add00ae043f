package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/spec"
)

// controls returns the wave's own controls, with each masked source field and the target fields that it is mapped to.
func (w *wave) controls() step.WaveControls {
	input := step.WaveControls{Name: w.def.Name, Cycle: w.def.Cycle, Controls: w.def.Controls}
	if len(w.def.Controls) == 0 {
		return input
	}
	for _, m := range w.def.Migrations {
		def := m.Definition
		entries := slices.Clone(def.FieldMapping)
		for _, child := range def.Children {
			entries = append(entries, child.FieldMapping...)
		}
		input.Mask = append(input.Mask, def.Mask...)
		for _, entry := range entries {
			if entry.TargetField != "" && slices.Contains(def.Mask, entry.SourceField) {
				input.Mask = append(input.Mask, entry.TargetField)
			}
		}
	}
	return input
}

// controlsPolicy takes the timeouts of the first migration, since a wave has none.
func (w *wave) controlsPolicy(ctx workflow.Context) retryPolicy {
	return w.retryVisibly(ctx, w.def.Migrations[0].Definition.Timeouts)
}

// validateControls blocks a wave whose own controls could not be checked after its load.
func (w *wave) validateControls(ctx workflow.Context) {
	if len(w.def.Controls) == 0 {
		return
	}
	validation, err := call(ctx, w.controlsPolicy(ctx), step.ValidateWaveControls, w.controls())
	if err != nil && ctx.Err() == nil {
		validation.Add(spec.Check{Name: spec.CheckControls, Severity: spec.SeverityError, Message: firstLines(err.Error())})
	}
	if validation.BlockingFailures > 0 {
		w.status.Validation = &validation
	}
}

// reconcileControls adds the wave's own controls to its reconciliation. One that cannot be checked does not tie.
func (w *wave) reconcileControls(ctx workflow.Context) {
	sum := w.status.Reconciliation
	if len(w.def.Controls) == 0 || sum == nil || sum.Status == spec.NothingLoaded {
		return
	}
	// Until the controls are checked, nobody may see the wave's outcome or a match.
	outcome := w.status.Status
	w.status.Status, w.status.Reconciliation = "", nil
	w.enter(ctx, spec.StateReconciling)
	results, err := call(ctx, w.controlsPolicy(ctx), step.ReconcileWaveControls, w.controls())
	if err != nil {
		for _, control := range w.def.Controls {
			results = append(results, spec.ControlResult{Name: control.Name, Status: spec.Mismatch, Unexplained: 1, Note: "It could not be checked: " + spec.Excerpt(err.Error())})
		}
		w.fail("the wave's own controls could not be checked. Run the wave again. The cause: " + firstLines(err.Error()))
	}
	sum.AddWaveControls(results)
	w.status.Status, w.status.Reconciliation = outcome, sum
}
