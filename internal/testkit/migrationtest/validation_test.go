package migrationtest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/inspect"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

// findings joins the messages of one check, or of all.
func findings(validation spec.Validation, name string, severity spec.Severity) string {
	var messages []string
	for _, check := range validation.Checks {
		if !check.Passed && check.Severity == severity && (name == "" || check.Name == name) {
			messages = append(messages, check.Message)
		}
	}
	return strings.Join(messages, "\n")
}

func TestEachCheckBlocksAndNamesThePlace(t *testing.T) {
	l := newLandscape(t, 1)
	replaced := func(from, to string) spec.Definition { return l.define(strings.Replace(ratesYAML, from, to, 1)) }
	mapped := func(entry string) spec.Definition { return l.define(ratesYAML, "field_mapping: ["+entry+"]") }
	changed := func(def spec.Definition, change func(*spec.Definition)) spec.Definition { change(&def); return def }
	for _, c := range []struct {
		def   spec.Definition
		check string
		names []string
	}{
		{replaced("source_system: ecc", "source_system: old"), spec.CheckSourceReadable, []string{"SAPMIGRATE_OLD_URL"}},
		{replaced("source_table: ZRATES", "source_table: ZNONE"), spec.CheckSourceReadable, []string{"ecc", "ZNONE"}},
		{l.define(ratesYAML, `source_filters: ["LAND1 = 'GERMANY'"]`), spec.CheckSourceReadable, []string{"ecc", "ZRATES", "LAND1"}},
		{l.define(ratesYAML, "key_fields: [NONE]"), spec.CheckSourceReadable, []string{"ZRATES", "NONE"}},
		{replaced("target_table: ZRATES", "target_table: ZNONE"), spec.CheckTargetReadable, []string{"s4", "ZNONE"}},
		{mapped("{source_field: NONE, target_field: LAND1}"), spec.CheckSourceFields, []string{"ecc", "ZRATES", "NONE"}},
		{mapped("{source_field: LAND1, target_field: NONE}"), spec.CheckTargetFields, []string{"s4", "ZRATES", "NONE"}},
		{mapped("{source_field: RATE_ID, skip: true}"), spec.CheckTargetKey, []string{"s4", "ZRATES", "RATE_ID"}},
		{mapped("{source_field: LAND1, transform: shout}"), spec.CheckTransforms, []string{"LAND1", "shout"}},
		{mapped("{source_field: LAND1, transform: truncate}"), spec.CheckTransforms, []string{"LAND1", "max_length"}},
		{mapped("{source_field: LAND1, transform: {type: custom_expression, config: {sql: upper(NONE)}}}"), spec.CheckTransforms, []string{"NONE"}},
		{mapped("{source_field: AMOUNT, transform: {type: currency_amount, config: {currency_field: NONE}}}"), spec.CheckTransforms, []string{"AMOUNT", "NONE"}},
		{mapped("{source_field: LAND1, transform: {type: lookup, config: {from: {system: s4, table: T005, key: LAND1, value: NONE}}}}"),
			spec.CheckTransforms, []string{"s4", "T005", "NONE"}},
		{replaced("Z_LOAD_ZRATES", "Z_NONE"), spec.CheckInterface, []string{"s4", "Z_NONE"}},
		{replaced("ROWS", "LINES"), spec.CheckInterface, []string{"s4", "Z_LOAD_ZRATES", "LINES"}},
		{mapped("{source_field: LAND1, target_field: LAND1, bapi_field: ROWS-NONE}"), spec.CheckInterface, []string{"s4", "ROWS", "NONE"}},
		{changed(l.customers(), func(d *spec.Definition) { d.BAPI.KeyFrom = nil }), spec.CheckTargetKey, []string{"s4", "BUT000", "PARTNER", "key_from"}},
		{changed(l.customers(), func(d *spec.Definition) { d.BAPI.LegacyReference = []string{"BU_SORT2"} }), spec.CheckTargetFields, []string{"BUT000", "BU_SORT2"}},
		{changed(l.materials(), func(d *spec.Definition) { d.Children[0].Join = spec.Join{"NONE": "MATNR"} }), spec.CheckSourceReadable, []string{"descriptions", "NONE"}},
		{changed(l.materials(), func(d *spec.Definition) { d.Children[0].TargetJoin = spec.Join{"NONE": "MATNR"} }), spec.CheckTargetFields, []string{"s4", "MAKT-NONE"}},
		{changed(l.materials(), func(d *spec.Definition) { d.Children[0].TargetTable = "ZNONE" }), spec.CheckTargetReadable, []string{"s4", "ZNONE"}},
		{l.define(`{name: items, source_system: ecc, source_table: VBAP, target_system: s4, target_table: VBAP,
 target_bapi: BAPI_SALESORDER_CREATEFROMDAT2, bapi_table_param: ORDER_ITEMS_IN}`), spec.CheckInterface, []string{"one document per call", "sapmigrate init"}},
	} {
		validation := l.inspect(c.def).Validation
		for _, name := range c.names {
			assert.Contains(t, findings(validation, c.check, spec.SeverityError), name, "%s: %s", c.check, findings(validation, "", spec.SeverityError))
		}
		assert.NotZero(t, validation.BlockingFailures)
	}
	_, err := inspect.Valid(t.Context(), replaced("ROWS", "LINES"), l.env.Systems())
	assert.True(t, fault.IsPermanent(err))
}

func TestDoubtfulDefinitionsWarnAndDoNotBlock(t *testing.T) {
	l := newLandscape(t, 0)
	for _, c := range []struct {
		def         spec.Definition
		check, text string
	}{
		{l.rates(), spec.CheckSourceHasData, "system ecc, table ZRATES has no rows"},
		{l.customersWithoutReference(), spec.CheckLegacyReference, "bapi.legacy_reference is not set"},
		{l.define(ratesYAML, "field_mapping: [{source_field: LAND1, transform: custom_expression}]"), spec.CheckReview, "LAND1: custom_expression has no sql"},
		{l.define(ratesYAML, "sql: SELECT RATE_ID, WAERS, (AMOUNT / 3)::DECIMAL(15,2) AS AMOUNT FROM zrates"), spec.CheckReview, "floating point"},
		{l.define(ratesYAML, "sql: SELECT RATE_ID, WAERS, (AMOUNT // 3)::DECIMAL(15,2) AS AMOUNT FROM zrates"), spec.CheckReview, "floating point"},
	} {
		validation := l.inspect(c.def).Validation
		assert.Contains(t, findings(validation, c.check, spec.SeverityWarning), c.text)
		assert.Zero(t, validation.BlockingFailures)
	}
}

func TestAnUnreachableSystemIsRetriedAndDoesNotBlock(t *testing.T) {
	l := newLandscape(t, 1)
	l.s4.Intercept(func(call sim.Call) sim.Fault { return sim.Fault{DropRequest: call.Value("QUERY_TABLE") == "T006"} })
	_, err := inspect.Run(t.Context(), l.example("rates"), l.env.Systems())
	require.Error(t, err)
	assert.False(t, fault.IsPermanent(err))
}
