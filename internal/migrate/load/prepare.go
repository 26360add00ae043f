package load

import (
	"cmp"
	"context"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Prepare returns a writer for a plan, if the target's interface is still the one that the plan was made for.
func Prepare(ctx context.Context, frozen *plan.Plan, target system.Target) (system.Writer, error) {
	if err := frozen.RefuseForecast(); err != nil {
		return nil, err
	}
	def := frozen.Definition
	changed := func(place string, then, now spec.Field) error {
		return fault.Permanentf("system %s has changed since the dry run: %s was %s, and is %s now. Start a new run",
			def.TargetSystem, place, then.TypeText(), cmp.Or(now.TypeText(), "gone"))
	}
	// Prepare reads the descriptions in parallel, so it goes first. Its error is returned last, because a changed type says more.
	writer, unprepared := target.Prepare(ctx, def, frozen.Layout)
	if unprepared != nil && !fault.IsPermanent(unprepared) {
		return nil, unprepared
	}
	for _, part := range frozen.Layout.Parts {
		for _, column := range part.Columns {
			if column.Input != "" {
				if now, err := target.DescribeInput(ctx, def, column.Input); err != nil {
					return nil, err
				} else if !now.SameType(column.Type) {
					return nil, changed(column.Input+" of "+def.Loader(), column.Type, now)
				}
			}
			if column.Stored != "" {
				schema, err := target.Describe(ctx, part.Location())
				if err != nil {
					return nil, err
				}
				if now, _ := schema.Field(column.Stored); !now.SameType(column.Type) {
					return nil, changed(part.Table+"-"+column.Stored, column.Type, now)
				}
			}
		}
	}
	return writer, unprepared
}
