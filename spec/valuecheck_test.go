package spec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/spec"
)

func TestTheSettingsOfTheValueCheck(t *testing.T) {
	parse := func(more string) (spec.Definition, error) {
		return spec.Parse("test.yaml", []byte("name: a\nsource_system: ecc\nsource_table: A\ntarget_system: s4\ntarget_table: A\ntarget_bapi: F\nbapi_table_param: ROWS\n"+more))
	}
	for line, problem := range map[string]string{
		"unknown_values: error":                                  "use one of warn, reject, ignore",
		"field_mapping: [{target_field: A, unknown_values: no}]": "field_mapping[0].unknown_values",
		"field_mapping: [{target_field: A, checked_as: T005}]":   "TABLE-FIELD",
		"customizing_system: other":                              "cannot be used with target_bapi",
	} {
		_, err := parse(line)
		require.ErrorContains(t, err, problem)
	}
	def, err := parse("field_mapping: [{target_field: A, checked_as: ' adrc-country'}]")
	require.NoError(t, err)
	assert.Equal(t, "ADRC-COUNTRY", def.FieldMapping[0].CheckedAs)
}
