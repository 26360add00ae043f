package bapi

import (
	"maps"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Traits implements system.Target.
func (Target) Traits(def spec.Definition) system.Traits {
	return system.Traits{
		Protocol:        system.Protocol{CommitsItself: def.BAPI.CommitsItself, TakesBatches: def.TableForm(), Repeatable: def.BAPI.Repeatable},
		RowInput:        def.BAPITableParam,
		AssignedKey:     slices.Sorted(maps.Keys(def.BAPI.KeyFrom)),
		LegacyReference: def.BAPI.LegacyReference,
		TestSample:      def.BAPI.TestSample,
		Advice: system.Advice{
			NoTestRun:              "the target has not checked any object: " + def.TargetBAPI + " has no test run here, so its messages will show only in the load",
			NotRepeatable:          def.TargetBAPI + " is not repeatable",
			NotSaved:               def.TargetBAPI + " reported no error, but the target does not have what was sent. Look for a failed update in transaction SM13",
			FirstCommit:            firstCommitAdvice(def),
			AssignedKeySetting:     "bapi.key_from",
			LegacyReferenceSetting: "bapi.legacy_reference",
		},
	}
}

func firstCommitAdvice(def spec.Definition) string {
	checkDefinition := def.TargetBAPI + " saves the object in other tables or fields than the definition names. Correct target_table and the target_field entries, and run again"
	if def.BAPI.CommitsItself {
		return "Look for a failed update in transaction SM13. If there is none, " + checkDefinition
	}
	return "Most likely the connection is stateless, as SAP's SOAP service is by default, and the commit ran in another session than " + def.TargetBAPI +
		". Load over native RFC. If the connection does keep its session, " + checkDefinition
}
