package mapping_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/spec"
)

func TestTheReportSaysWhereEachValueComesFrom(t *testing.T) {
	source := items(text("LAND", 2), text("FIRST", 10), text("UNUSED", 10))
	target := items(text("LAND", 2), text("NAME", 20), text("KIND", 1))

	part := build(t, source, target, `field_mapping:
  - {source_field: LAND, transform: {type: lookup, config: {mapping: {DE: AT}, on_missing: keep}}}
  - {target_field: NAME, transform: {type: custom_expression, config: {sql: upper(first)}}}
  - {target_field: KIND, value: X}`).Report().Parts[0]

	type line struct {
		Origin spec.Origin
		Words  string
	}
	lines := map[string]line{}
	for _, field := range part.Fields {
		lines[field.TargetField] = line{field.Origin, field.InWords}
	}
	assert.Equal(t, map[string]line{
		"ID":   {},
		"LAND": {Words: `Looked up in the definition's list ("DE" to "AT"). Any other value is kept.`},
		"NAME": {spec.OriginExpression, "Computed as: upper(first)"},
		"KIND": {spec.OriginConstant, `Always "X".`},
	}, lines)
	assert.Equal(t, []string{"UNUSED"}, part.UnmappedSource)
}

func TestATypeConflictIsOneThatNoRuleDealsWith(t *testing.T) {
	number := func(t spec.DataType, length, decimals int) spec.Field {
		return spec.Field{Name: "F", Type: t, Length: length, Decimals: decimals}
	}
	for name, c := range map[string]struct {
		from, to  spec.Field
		transform string
		conflict  bool
	}{
		"a shorter text":              {text("F", 40), text("F", 20), "", true},
		"a shorter text in capitals":  {text("F", 40), text("F", 20), "uppercase", true},
		"a text that may be cut":      {text("F", 40), text("F", 20), "{type: truncate, config: {max_length: 20}}", false},
		"fewer digits":                {number(spec.Numc, 10, 0), number(spec.Numc, 6, 0), "", true},
		"fewer decimals":              {number(spec.Dec, 9, 5), number(spec.Dec, 15, 2), "", true},
		"text to a number":            {text("F", 5), number(spec.Dec, 15, 2), "", true},
		"a date that becomes text":    {number(spec.Dats, 8, 0), text("F", 10), "", false},
		"an amount with its currency": {number(spec.Curr, 13, 2), number(spec.Dec, 23, 4), "{type: currency_amount, config: {currency_field: ID}}", false},
		"an amount that is too large": {number(spec.Curr, 13, 2), number(spec.Dec, 9, 4), "{type: currency_amount, config: {currency_field: ID}}", true},
	} {
		more := ""
		if c.transform != "" {
			more = "field_mapping: [{source_field: F, transform: " + c.transform + "}]"
		}
		assert.Equal(t, c.conflict, build(t, items(c.from), items(c.to), more).Report().Parts[0].Fields[1].TypeConflict, name)
	}
}
