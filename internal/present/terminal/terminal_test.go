package terminal_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/internal/present/runpage"
	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/spec"
)

var untied = []spec.ControlResult{{
	Name: "open items", Status: spec.Mismatch, Unexplained: 1,
	Groups: []spec.Bridge{{Group: "BUKRS=1000", Measure: "WRBTR", Unit: "EUR", Source: "900100.00", Rejected: "0.00", Unexplained: "900000.00", Target: "100.00"}},
}}

func textOf(s spec.Status) string {
	var text strings.Builder
	terminal.Printer{Out: &text}.Status(s)
	return strings.Join(strings.Fields(text.String()), " ")
}

func TestAnApproverSeesAnUnexplainedDifferenceNextToThePrompt(t *testing.T) {
	s := spec.Status{ID: "orders.mock1", Cycle: "mock1", State: spec.StateAwaitingApproval, Preview: &spec.Preview{Controls: untied}}

	assert.Contains(t, textOf(s), "Source - Unexplained = Target Objects BUKRS=1000 WRBTR EUR 900100.00 900000.00 100.00")
	assert.Contains(t, textOf(s), "the control open items does not tie, 1 unexplained difference To load:")
	assert.Regexp(t, `(?s)900000\.00.*send the signal`, runpage.Migration(s, time.Time{}))
}

func TestAnApproverSeesTheValuesThatTheTargetLacks(t *testing.T) {
	s := spec.Status{ID: "material.mock1", State: spec.StateAwaitingApproval, Preview: &spec.Preview{ValueCheck: &spec.ValueCheck{Unknown: []spec.UnknownValues{
		{
			Field: "locations.LGORT", TargetField: "MARD-LGORT", CheckTable: "T001L", With: []string{"WERKS"}, Rejects: true, Objects: 9, Distinct: 3,
			Values: []spec.UnknownValue{{Value: "0099", With: []string{"1000"}, Count: 7}},
		},
		{TargetField: "MARC-BESKZ", Objects: 1, Distinct: 1},
	}}}}

	assert.Contains(t, textOf(s), `Values of MARD-LGORT (from locations.LGORT) that the target lacks in table T001L: 9 objects, rejected "0099" for WERKS "1000" (7) and 2 more`)
	assert.Contains(t, textOf(s), "Values of MARC-BESKZ that the target lacks in the fixed values: 1 object, only a warning 1 value")
	assert.Regexp(t, `MARD-LGORT.*T001L.*9 objects, rejected.*0099`, runpage.Migration(s, time.Time{}))
}

func TestEachExceptionComesWithItsCommandInARunAndInAWave(t *testing.T) {
	one := spec.Keys{Count: 1, Examples: []string{"4711"}}
	run := spec.Status{
		ID: "orders.mock1", Name: "orders", Cycle: "mock1", State: spec.StateDone, Status: spec.Completed, Preview: &spec.Preview{},
		Reconciliation: &spec.Reconciliation{
			Status: spec.PartialMatch, Compared: 3, Stale: spec.Stale{Keys: one, SourceChanged: 1}, Orphaned: one, Different: one, ChangedSinceProof: one, Accepted: one, Controls: untied,
		},
	}
	wave := spec.Status{ID: "wave.mock1", Cycle: "mock1", State: spec.StateDone, Status: spec.Completed, Migrations: []spec.Status{run.Abridged()}}
	wave.Reconciliation = spec.WaveReconciliation(wave.Migrations)

	for _, text := range []string{textOf(run), textOf(wave), runpage.Migration(run, time.Time{}), runpage.Wave(wave)} {
		for _, expected := range []string{
			"ompleted, reconciliation partial (1 exception accepted)", "the source has changed for 1", "sapmigrate release orders.mock1 --all stale",
			"sapmigrate accept orders.mock1 --all orphaned", "sapmigrate accept orders.mock1 --all changed", "sapmigrate accept orders.mock1 --all control",
		} {
			assert.Contains(t, text, expected)
		}
	}
}
