package spec_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/spec"
)

const withControls = `{name: rates, source_system: ecc, source_table: ZRATES, target_system: s4, target_table: ZRATES,
  target_bapi: Z_LOAD, bapi_table_param: ROWS, controls: `

func TestAControlGetsItsSystemsAndItsDates(t *testing.T) {
	def, err := spec.Parse("rates.yaml", []byte(withControls+`{name: all, group_by: land1, sums: amount,
  source: {table: zrates, filters: "VALID_FROM <= '[TODAY]'"}, target: {table: zrates, sources: {t: {table: t001}}}}}`))
	require.NoError(t, err)
	assert.Equal(t, []spec.ControlTotal{{
		Name:    "all",
		Source:  spec.ControlSide{System: "ecc", Table: "ZRATES", Filters: []string{"VALID_FROM <= '20250115'"}},
		Target:  spec.ControlSide{System: "s4", Table: "ZRATES", Sources: map[string]spec.Source{"t": {System: "s4", Table: "T001"}}},
		GroupBy: []spec.ControlGroup{{Field: "LAND1"}}, Sums: []spec.ControlSum{{Field: "AMOUNT"}},
	}}, def.OnDay(time.Date(2025, time.January, 15, 0, 0, 0, 0, time.UTC)).Controls)
}

func TestAWrongControlIsRefusedWithItsPlace(t *testing.T) {
	for control, expected := range map[string]string{
		`{name: a}`: "controls[0].source.table: is required",
		`{name: a, source: {table: T}, target: {filters: "A = 1"}}`:             "controls[0].target: system, filters and sources need a table",
		`{name: a, source: {table: T}, sums: {field: A, currency: B, unit: C}}`: "controls[0].sums[0]: give currency or unit",
		`{name: a, source: {table: T}, group_by: A, sums: A}`:                   "controls[0].sums[0].field: A is in group_by",
		`[{name: a, source: {table: T}}, {name: a, source: {table: T}}]`:        `controls[1].name: "a" is given twice`,
	} {
		_, err := spec.Parse("rates.yaml", []byte(withControls+control+"}"))
		assert.ErrorContains(t, err, expected)
	}
}

func TestADryRunWhoseControlWillNotTieIsNotClean(t *testing.T) {
	run := spec.Status{Status: spec.Previewed, Preview: &spec.Preview{Controls: []spec.ControlResult{{Name: "all"}}}}
	assert.True(t, run.Clean())
	run.Preview.Controls[0].Unexplained = 1
	assert.False(t, run.Clean())
	assert.False(t, spec.Status{Status: spec.Previewed, Migrations: []spec.Status{run.Abridged()}}.Clean())
}
