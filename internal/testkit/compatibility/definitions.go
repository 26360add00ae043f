package compatibility

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// AddDefinitions adds the keys that a JSON Schema allows in each of the named kinds of definition,
// with their types, values and defaults. A list has the path of its elements, since one element may stand for the list.
func (in Interface) AddDefinitions(schema string, kinds ...string) error {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(schema))
	if err != nil {
		return err
	}
	const location = "urn:definition"
	compiler := jsonschema.NewCompiler()
	// Draft 7 ignores a default beside a $ref, and the manual promises these defaults.
	if root, isObject := document.(map[string]any); isObject {
		root["$schema"] = jsonschema.Draft2019.String()
	}
	if err := compiler.AddResource(location, document); err != nil {
		return err
	}
	w := schemaWalk{in: in, kinds: map[*jsonschema.Schema]string{}}
	for _, kind := range kinds {
		root, err := compiler.Compile(location + "#/definitions/" + kind)
		if err != nil {
			return err
		}
		w.kinds[root] = kind
	}
	for root, kind := range w.kinds {
		w.add("definition "+kind, root)
	}
	return nil
}

type schemaWalk struct {
	in    Interface
	kinds map[*jsonschema.Schema]string
}

func (w schemaWalk) add(item string, s *jsonschema.Schema) {
	w.in.Add(item, factsOf(s)...)
	if kind, isKind := w.kinds[s.Ref]; isKind {
		w.in.Add(item, "like definition "+kind)
		return
	}
	parts := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, []*jsonschema.Schema{s.Ref, s.Then, s.Else})
	if items, isList := s.Items.(*jsonschema.Schema); isList {
		w.in.Add(item, "list")
		parts = append(parts, items)
	}
	for _, part := range parts {
		if part != nil {
			w.add(item, part)
		}
	}
	if values, isMap := s.AdditionalProperties.(*jsonschema.Schema); isMap {
		w.add(item+".*", values)
	}
	for name, property := range s.Properties {
		w.add(item+"."+name, property)
		// Only the schema that closes the object declares its keys. The others add conditions.
		if s.AdditionalProperties == false && !slices.Contains(s.Required, name) {
			w.in.Add(item+"."+name, "optional")
		}
	}
}

func factsOf(s *jsonschema.Schema) (facts []string) {
	addValue := func(label string, value any) {
		text, _ := json.Marshal(value) // it was read from JSON
		facts = append(facts, label+string(text))
	}
	if s.Types != nil {
		facts = s.Types.ToStrings()
	}
	if s.Enum != nil {
		for _, value := range s.Enum.Values {
			addValue("", value)
		}
	}
	if s.Const != nil {
		addValue("", *s.Const)
	}
	if s.Default != nil {
		addValue("default ", *s.Default)
	}
	return facts
}
