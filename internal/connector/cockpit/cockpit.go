// Package cockpit holds what the two ways into SAP's Migration Cockpit have in
// common: its staging tables, and the files that it takes for upload.
package cockpit

import (
	"context"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// WholeRows is the part of a system.Target that takes rows as they are stored, with no function between.
type WholeRows struct{}

// Traits implements system.Target.
func (WholeRows) Traits(def spec.Definition) system.Traits {
	return system.Traits{
		Protocol:       system.Protocol{TakesBatches: true, Repeatable: def.Replace},
		TakesWholeRows: true,
		OnlyStages:     true,
		Advice: system.Advice{
			NoTestRun:     "S/4HANA has not checked any object: its messages will show when someone simulates in the Migration Cockpit",
			NotRepeatable: "replace is not set",
			FirstCommit:   "Either another program changes or removes what is written there, or the target stores the key differently from how it was sent. Check both, and run again",
		},
	}
}

// DescribeInput implements system.Target.
func (WholeRows) DescribeInput(_ context.Context, def spec.Definition, name string) (spec.Field, error) {
	return spec.Field{}, fault.Permanentf("system %s has no functions, so no value can be sent as %s. Use target_field in place of bapi_field", def.TargetSystem, name)
}
