package mapping_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/mapping"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

// dictionary is a target that can only describe its table, and the function's table parameter with the same fields.
type dictionary struct {
	system.Target
	table system.Schema
}

func (dictionary) Traits(def spec.Definition) system.Traits {
	return system.Traits{RowInput: def.BAPITableParam}
}

func (d dictionary) Describe(context.Context, string) (system.Schema, error) { return d.table, nil }

func (d dictionary) DescribeInput(_ context.Context, _ spec.Definition, name string) (spec.Field, error) {
	field, found := d.table.Field(strings.TrimPrefix(name, "ROWS-"))
	if !found {
		return field, fault.Permanentf("there is no input %s", name)
	}
	return field, nil
}

func text(name string, length int) spec.Field {
	return spec.Field{Name: name, Type: spec.Char, Length: length}
}

// items describes the table ZITEMS, with the key ID and these further fields.
func items(fields ...spec.Field) system.Schema {
	return system.Schema{Table: "ZITEMS", Fields: append([]spec.Field{{Name: "ID", Type: spec.Char, Length: 10, Key: true}}, fields...)}
}

func build(t *testing.T, source, target system.Schema, more string) *mapping.Mapping {
	t.Helper()
	def, err := spec.Parse("items.yaml", []byte(`
name: items
source_system: ecc
source_table: ZITEMS
target_system: s4
target_table: ZITEMS
target_bapi: Z_LOAD_ZITEMS
bapi_table_param: ROWS
`+more))
	require.NoError(t, err)
	built, err := mapping.Build(t.Context(), def, []system.Schema{source}, dictionary{table: target}, "100")
	require.NoError(t, err)
	return built
}

// convert converts one row. The yen has no decimals in either system.
func convert(t *testing.T, source, target system.Schema, more string, values ...string) mapping.Conversion {
	t.Helper()
	built := build(t, source, target, more)
	require.Empty(t, built.Problems)
	currencies := func() (map[string]int, error) { return map[string]int{"JPY": 0}, nil }
	converter, err := built.Compile([]system.Schema{source}, mapping.Lookups{Env: transform.Env{Currencies: currencies}, TargetCurrencies: currencies})
	require.NoError(t, err)
	return converter.Convert(system.SourceObject{Key: system.Key(values[0]), Rows: [][]system.SourceRow{{{Values: values}}}})
}

func TestADataElementPairsFieldsOnlyIfThereIsOneAnswer(t *testing.T) {
	fields := func(names ...string) system.Schema {
		schema := items()
		for _, name := range names {
			schema.Fields = append(schema.Fields, spec.Field{Name: name, Type: spec.Char, Length: 3, DataElement: "LAND1"})
		}
		return schema
	}
	for name, c := range map[string]struct {
		source, target system.Schema
		more           string
		pairs          []string
	}{
		"one of each":            {fields("A"), fields("X"), "", []string{"ID>ID", "A>X"}},
		"two sources":            {fields("A", "B"), fields("X"), "", []string{"ID>ID"}},
		"two targets":            {fields("A"), fields("X", "Y"), "", []string{"ID>ID"}},
		"one is paired by name":  {fields("A", "B"), fields("A", "X"), "", []string{"ID>ID", "A>A", "B>X"}},
		"the definition has one": {fields("A", "B"), fields("X", "Y"), "field_mapping: [{source_field: A, target_field: Y}]", []string{"ID>ID", "B>X", "A>Y"}},
	} {
		var pairs []string
		for _, field := range build(t, c.source, c.target, c.more).Report().Parts[0].Fields {
			pairs = append(pairs, field.SourceField+">"+field.TargetField)
		}
		assert.Equal(t, c.pairs, pairs, name)
	}
}

func TestEveryEntryThatDoesNotFitIsAProblemOfItsOwnCheck(t *testing.T) {
	table := items(text("NOTE", 5), text("CITY", 5))
	built := build(t, table, table, `field_mapping:
  - {source_field: NOSOURCE, target_field: NOTE}
  - {source_field: CITY, target_field: NOTARGET}
  - {source_field: ID, skip: true}`)
	problems := map[string]string{}
	for _, problem := range built.Problems {
		problems[problem.Check] += problem.Text
	}
	assert.Len(t, problems, 3)
	assert.Contains(t, problems[spec.CheckSourceFields], "NOSOURCE")
	assert.Contains(t, problems[spec.CheckTargetFields], "NOTARGET")
	assert.Contains(t, problems[spec.CheckTargetKey], "ID")
}

func TestOneConversionNamesEveryFieldThatIsWrong(t *testing.T) {
	source := items(text("NOTE", 20), text("DAY", 10), text("LAND", 2))
	target := items(text("NOTE", 5), spec.Field{Name: "DAY", Type: spec.Dats, Length: 8}, text("LAND", 2))
	const countries = "field_mapping: [{source_field: LAND, transform: {type: lookup, config: {mapping: {DE: AT}}}}]"

	good := convert(t, source, target, countries, "A", "fits", "2024-02-29", "DE")
	assert.Empty(t, good.Messages)
	assert.Equal(t, system.Row{"A", "fits", "20240229", "AT"}, good.Object.Root())

	bad := convert(t, source, target, countries, "B", "far too long", "2023-02-29", "FR")
	codes := map[string]string{}
	for _, message := range bad.Messages {
		codes[message.Field] = message.Code
	}
	assert.Equal(t, map[string]string{"NOTE": abap.CodeTooLong, "DAY": abap.CodeNotADate, "LAND": mapping.CodeNotInMap}, codes)
	assert.Equal(t, []mapping.FieldValue{{Field: "LAND", Value: "FR"}}, bad.Missing)
}

func TestCharactersAreDroppedOnlyIfTheDefinitionSaysSo(t *testing.T) {
	source, target := items(text("NUMBER", 8)), items(spec.Field{Name: "NUMBER", Type: spec.Numc, Length: 6})

	suggested := convert(t, source, target, "", "A", "47-11")
	require.Len(t, suggested.Messages, 1)
	assert.Equal(t, mapping.CodeWouldLose, suggested.Messages[0].Code)

	agreed := convert(t, source, target, "field_mapping: [{source_field: NUMBER, transform: {type: numc_pad, config: {target_length: 6}}}]", "A", "47-11")
	assert.Empty(t, agreed.Messages)
	assert.Equal(t, []string{"NUMBER"}, agreed.Losses)
	assert.Equal(t, system.Row{"A", "004711"}, agreed.Object.Root())
}

func TestARealAmountIsStoredByItsCurrency(t *testing.T) {
	amount := spec.Field{Name: "NET", Type: spec.Curr, Length: 13, Decimals: 2, RefTable: "ZITEMS", RefField: "WAERS"}
	currency := spec.Field{Name: "WAERS", Type: spec.Cuky, Length: 5}
	realAmount := amount
	realAmount.Type, realAmount.RealAmount = spec.Dec, true
	source, target := items(realAmount, currency), items(amount, currency)

	assert.Equal(t, system.Row{"A", "4500.00", "EUR"}, convert(t, source, target, "", "A", "4500.00", "EUR").Object.Root())
	assert.Equal(t, system.Row{"A", "45.00", "JPY"}, convert(t, source, target, "", "A", "4500.00", "JPY").Object.Root())
	for code, row := range map[string]system.Row{abap.CodeTooPrecise: {"A", "4500.50", "JPY"}, mapping.CodeCurrencyDecimals: {"A", "4500.00", ""}} {
		messages := convert(t, source, target, "", row...).Messages
		require.Len(t, messages, 1, code)
		assert.Equal(t, code, messages[0].Code)
	}
}
