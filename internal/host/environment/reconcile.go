package environment

import (
	"context"

	"github.com/sapmigrate/sapmigrate/internal/migrate/reconcile"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Reconcile runs step 6 on a plan, for the activity and for the command. Masked values stay masked.
func (e *Environment) Reconcile(ctx context.Context, planID string) (spec.Audit, error) {
	frozen, section, err := e.Plan(ctx, planID)
	if err != nil {
		return spec.Audit{}, err
	}
	target, err := frozen.Connect(ctx, e.Systems())
	if err != nil {
		return spec.Audit{}, err
	}
	audit, err := reconcile.Run(ctx, frozen, section, target)
	masked := mask.For(frozen.Definition, frozen.Layout)
	return masked.Audit(audit), masked.Error(err)
}
