package activities

import (
	"context"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/migrate/reconcile"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/spec"
)

// endLoad shuts out any attempt that is still running, then counts from the ledger.
func (a *Activities) endLoad(ctx context.Context, request step.Plan) (step.Accounts, error) {
	a.forget(request.PlanID)
	frozen, section, err := a.env.Plan(ctx, request.PlanID)
	if err != nil {
		return step.Accounts{}, err
	}
	if err := section.Retire(ctx, frozen.ID); err != nil {
		return step.Accounts{}, err
	}
	run, err := section.RunOf(ctx, frozen.ID)
	if err != nil {
		return step.Accounts{}, err
	}
	var totals plan.Totals
	err = frozen.Account(ctx, section, run, func(items []plan.Item) error {
		for _, item := range items {
			totals.Add(item.Entry.Key, item.Outcome, item.Messages)
		}
		return nil
	})
	return step.Accounts{Counts: totals.Counts, Rejects: maskOf(frozen).Rejects(totals.Rejects())}, err
}

// Reconcile is step 6. It needs no Temporal context, so a command can call it directly.
func (a *Activities) Reconcile(ctx context.Context, request step.Plan) (spec.Audit, error) {
	frozen, section, err := a.env.Plan(ctx, request.PlanID)
	if err != nil {
		return spec.Audit{}, err
	}
	target, err := frozen.Connect(ctx, a.env.Systems())
	if err != nil {
		return spec.Audit{}, err
	}
	audit, err := reconcile.Run(ctx, frozen, section, target)
	return maskOf(frozen).Audit(audit), maskOf(frozen).Error(err)
}

func maskOf(frozen *plan.Plan) mask.Mask { return mask.For(frozen.Definition, frozen.Layout) }
