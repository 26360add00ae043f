package environment

import (
	"context"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
)

// Plan opens a frozen plan and its part of the ledger.
func (e *Environment) Plan(ctx context.Context, id string) (*plan.Plan, *ledger.Section, error) {
	frozen, err := plan.Open(e.Store, id)
	if err != nil {
		return nil, nil, err
	}
	l, err := e.Ledger(ctx)
	if err != nil {
		return nil, nil, err
	}
	section, err := frozen.Section(ctx, l)
	return frozen, section, err
}
