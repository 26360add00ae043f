package activities

import (
	"context"
	"strings"

	"go.temporal.io/sdk/activity"

	"github.com/sapmigrate/sapmigrate/internal/migrate/control"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/spec"
)

func waveOf(ctx context.Context, input step.WaveControls) control.Wave {
	return control.Wave{Name: input.Name, Cycle: input.Cycle, RunID: activity.GetInfo(ctx).WorkflowExecution.RunID, Controls: input.Controls, Mask: input.Mask}
}

func (a *Activities) validateWaveControls(ctx context.Context, input step.WaveControls) (validation spec.Validation, err error) {
	if _, err = waveOf(ctx, input).Describe(ctx, a.env.Systems()); !fault.IsPermanent(err) {
		return validation, err
	}
	for problem := range strings.SplitSeq(err.Error(), "\n") {
		validation.Add(spec.Check{Name: spec.CheckControls, Severity: spec.SeverityError, Message: problem})
	}
	return validation, nil
}

func (a *Activities) reconcileWaveControls(ctx context.Context, input step.WaveControls) ([]spec.ControlResult, error) {
	return a.env.ReconcileWave(ctx, waveOf(ctx, input))
}
