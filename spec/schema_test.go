package spec_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

// schemaNode is as much of a schema as it takes to walk one beside the Go types.
type schemaNode struct {
	Ref                  string `json:"$ref"`
	Description          string
	Default              json.RawMessage
	Enum                 []string
	Then, Else           *schemaNode
	AllOf                []schemaNode
	Properties           map[string]schemaNode
	AdditionalProperties json.RawMessage
	Definitions          map[string]schemaNode
}

func schemaDefinitions(t *testing.T) map[string]schemaNode {
	t.Helper()
	var root schemaNode
	require.NoError(t, json.Unmarshal([]byte(spec.Schema), &root))
	return root.Definitions
}

// validator returns a function that checks YAML against the schema, as an editor does.
func validator(t *testing.T) func(text string) error {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(spec.Schema))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("schema.json", document))
	schema, err := compiler.Compile("schema.json")
	require.NoError(t, err)
	return func(text string) error {
		var tree yaml.Node
		require.NoError(t, yaml.Unmarshal([]byte(text), &tree))
		keysToText(&tree)
		var value any
		require.NoError(t, tree.Decode(&value))
		return schema.Validate(value)
	}
}

// keysToText is needed because JSON has no other keys.
func keysToText(node *yaml.Node) {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Tag != "!!merge" {
			child.Tag = "!!str"
		}
		keysToText(child)
	}
}

// structOf follows references, lists and maps to the part of the schema that has keys.
func structOf(t *testing.T, definitions map[string]schemaNode, node schemaNode) schemaNode {
	for node.Properties == nil {
		switch {
		case node.Ref != "":
			node = definitions[path.Base(node.Ref)]
		case node.Else != nil:
			node = *node.Else
		case node.AdditionalProperties != nil:
			var values schemaNode
			require.NoError(t, json.Unmarshal(node.AdditionalProperties, &values))
			node = values
		default:
			require.NotEmpty(t, node.AllOf, "the schema has no keys for %q", node.Description)
			node = node.AllOf[0]
		}
	}
	return node
}

func TestSchemaDescribesEveryKeyOfTheGoTypesAndNoOther(t *testing.T) {
	definitions := schemaDefinitions(t)
	var compare func(node schemaNode, goType reflect.Type)
	compare = func(node schemaNode, goType reflect.Type) {
		for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, goType.Kind()) {
			goType = goType.Elem()
		}
		if goType.Kind() != reflect.Struct {
			return
		}
		node = structOf(t, definitions, node)
		assert.Equal(t, "false", string(node.AdditionalProperties), "%s takes unknown keys", goType)
		unmatched := maps.Clone(node.Properties)
		for field := range goType.Fields() {
			key := field.Tag.Get("yaml")
			require.NotEmpty(t, node.Properties[key].Description, "schema.json does not describe %s of %s", key, goType)
			compare(node.Properties[key], field.Type)
			delete(unmatched, key)
		}
		assert.Empty(t, unmatched, "%s lacks keys that schema.json has", goType)
	}
	compare(definitions["wave"], reflect.TypeFor[spec.Wave]())
	compare(definitions["replication"], reflect.TypeFor[spec.Replication]())
}

func TestSchemaHasTheDefaultsOfTheParser(t *testing.T) {
	given := strings.Fields("kind migrations name source_system source_table target_system target_table target_bapi bapi_table_param")
	definitions := schemaDefinitions(t)
	var compare func(node schemaNode, parsed reflect.Value)
	compare = func(node schemaNode, parsed reflect.Value) {
		node = structOf(t, definitions, node)
		for field, value := range parsed.Fields() {
			key := field.Tag.Get("yaml")
			switch property := node.Properties[key]; {
			case value.Kind() == reflect.Struct:
				compare(property, value)
			case property.Default != nil:
				stated := reflect.New(field.Type)
				require.NoError(t, json.Unmarshal(property.Default, stated.Interface()))
				assert.Equal(t, value.Interface(), stated.Elem().Interface(), key)
			case !slices.Contains(given, key):
				assert.True(t, value.IsZero(), "schema.json lacks the default of %s", key)
			}
		}
	}
	def := mustParse(t, tableForm)
	def.SplitFailedBatches = new(def.SplitsFailedBatches())
	compare(definitions["migration"], reflect.ValueOf(def))

	wave, err := spec.Wave{Migrations: []spec.WaveMigration{{Definition: &def}}}.Complete()
	require.NoError(t, err)
	compare(definitions["wave"], reflect.ValueOf(wave))

	replication, err := spec.Replication{Name: "a", SourceSystem: "ecc", SourceTable: "T", TargetSystem: "lake"}.Complete()
	require.NoError(t, err)
	compare(definitions["replication"], reflect.ValueOf(replication))
}

func TestSchemaKnowsEachConverterAndItsSettings(t *testing.T) {
	converters, validate := schemaDefinitions(t)["converter"].Enum, validator(t)
	_, err := transform.Compile([]spec.Transform{{Type: "unknown"}}, transform.Env{})
	require.EqualError(t, err, `unknown transform type "unknown"; the types are `+strings.Join(converters, ", "))

	values := map[string]string{
		"direction": "left", "on_missing": "keep", "mapping": "{A: B}", "table": "{A: B}",
		"read_as": "text", "date_order": "dmy", "latest_year": "2049", "decimal_mark": "comma", "exponents": "exact", "amounts": "internal",
		"from": "{system: ecc, table: ZMAP, key: OLD, value: NEW}", "map": "{name: accounts, mapping: {A: B}}",
	}
	for field := range reflect.TypeFor[spec.TransformConfig]().Fields() {
		key := field.Tag.Get("yaml")
		value, special := values[key]
		if !special {
			value = "1"
		}
		for _, converter := range converters {
			text := tableForm + fmt.Sprintf("field_mapping: {source_field: A, transform: {type: %s, config: {%s: %s}}}", converter, key, value)
			_, err := transform.Compile(mustParse(t, text).FieldMapping[0].Transform, transform.Env{})
			refused := err != nil && strings.Contains(err.Error(), "does not take")
			assert.Equal(t, refused, validate(text) != nil, "%s with %s", converter, key)
		}
	}
}

func TestShippedDefinitionsPassTheSchema(t *testing.T) {
	validate := validator(t)
	files, err := filepath.Glob("../examples/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range append(files, sample) {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, validate(string(text)), file)

		var completed []byte
		switch spec.KindOfFile(file) {
		case spec.KindValueMaps:
			continue // the definitions that use its maps hold them
		case spec.KindWave:
			completed = jsonOf(t, spec.ReadWave, file)
		case spec.KindReplication:
			completed = jsonOf(t, spec.ReadReplication, file)
		default:
			completed = jsonOf(t, spec.ReadFile, file)
		}
		require.NoError(t, validate(string(completed)), "%s as a workflow gets it", file)
	}
}

func jsonOf[T spec.Definition | spec.Wave | spec.Replication](t *testing.T, read func(string) (T, error), file string) []byte {
	t.Helper()
	value, err := read(file)
	require.NoError(t, err)
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return text
}

const flowForm = "{name: rates, source_system: ecc, source_table: T, target_system: s4, target_table: T, target_bapi: F, bapi_table_param: ROWS}"

func parseEitherKind(text string) (err error) {
	if strings.HasPrefix(text, "kind: wave") {
		_, err = spec.ParseWave("wave.yaml", []byte(text))
	} else {
		_, err = spec.Parse("rates.yaml", []byte(text))
	}
	return err
}

func TestSchemaAcceptsTheShortFormsOfTheParser(t *testing.T) {
	validate := validator(t)
	for _, text := range []string{
		tableForm + "cycle: 2027\nkey_fields: land1\nsource_filters: LAND1 = 'DE'",
		tableForm + "cycle:\ntimeouts:\nchildren: []\nbapi: {lock_messages: M3 022}",
		tableForm + "batch_size: '50000'\nsessions: 256\ndry_run: yes\ntimeouts: {settle: 1.5s, approval: 1h30m}",
		tableForm + "bapi_import_template: {HEAD: {TYPE: 010}, HEAD-FLAG: true, NOTE: ''}",
		tableForm + "field_mapping: {target_field: A, value: 1.10, transform: alpha}",
		tableForm + "field_mapping: {source_field: A, transform: [uppercase, {type: lookup, config: {mapping: {1: 2}}}]}",
		objectForm + "children: {name: items, source_table: /abc/item, join: {A: A}, field_mapping: {source_field: B, bapi_field: items-b}}",
		"kind: wave\nmigrations: {definition: " + flowForm + "}",
	} {
		require.NoError(t, parseEitherKind(text), text)
		require.NoError(t, validate(text), text)
	}
}

func TestSchemaRefusesWrongDefinitionsAsTheParserDoes(t *testing.T) {
	validate := validator(t)
	for _, text := range []string{
		"[]",
		"name: rates",
		strings.Replace(tableForm, "name: rates", "name:", 1),
		strings.Replace(tableForm, "name: rates", "name: a.b", 1),
		tableForm + "kind: waves",
		tableForm + "batchsize: 5",
		tableForm + "batch_size: 0",
		tableForm + "batch_size: 50001",
		tableForm + "batch_size: many",
		tableForm + "sessions: 257",
		tableForm + "sample_size: 1001",
		tableForm + "error_limit: {percent: 100}",
		tableForm + "dry_run: perhaps",
		tableForm + "timeouts: {approval: 7d}",
		tableForm + "timeouts: {commit: 30}",
		tableForm + "sql: [SELECT 1]",
		tableForm + "key_fields: [A, A]",
		tableForm + "key_fields: [A B]",
		tableForm + "sources: {texts: {system: ecc}}",
		tableForm + "bapi_import_template: {A-B-C: X}",
		tableForm + "bapi: {lock_messages: locked}",
		tableForm + "field_mapping: [{source: A}]",
		tableForm + "field_mapping: [{source_field: A, transform: {type: truncate, max_length: 5}}]",
		objectForm + "children: [{name: items}]",
		"kind: wave",
		"kind: wave\nmigrations: []",
		"kind: wave\nmigrations: [{depends_on: rates}]",
		"kind: wave\nmigrations: [{definition: {name: rates}}]",
		"kind: wave\nbatch_size: 5\nmigrations: {definition: " + flowForm + "}",
	} {
		require.Error(t, parseEitherKind(text), text)
		require.Error(t, validate(text), text)
	}
}

func TestSchemaRefusesAnUnknownConverter(t *testing.T) {
	validate := validator(t)
	for _, misspelt := range []string{"alfa", "[alpha, alfa]", "{type: alfa}"} {
		assert.ErrorContains(t, validate(tableForm+"field_mapping: {source_field: A, transform: "+misspelt+"}"), "must be one of")
	}
}
