package cases

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// failure is the result of a command that has failed.
type failure struct {
	Error string `json:"error"`
}

// checkOutcome compares what a step has returned with its expectation. An error must always be expected explicitly.
func checkOutcome(expect *yaml.Node, result any, err error) error {
	if err != nil {
		result = failure{err.Error()}
	}
	value := reflect.ValueOf(result)
	if text, ok := fieldsOf(value)["error"]; ok && text.String() != "" && valueOf(expect, "error") == nil {
		return fmt.Errorf("expected no error, but found: %s", text)
	}
	return match("expect", expect, value)
}

// valueOf returns the value of a key in a YAML map, or nil.
func valueOf(node *yaml.Node, key string) *yaml.Node {
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Value == key {
			return node.Content[i+1]
		}
	}
	return nil
}

// fieldsOf returns the fields of a struct by their JSON keys, including those that JSON leaves out when they are empty.
func fieldsOf(value reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for field, inner := range value.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && key == "" {
			maps.Copy(fields, fieldsOf(inner))
		} else if key != "" && key != "-" {
			fields[key] = inner
		}
	}
	return fields
}

func mismatch(path string, want *yaml.Node, expected string, found reflect.Value) error {
	const longest = 2000
	var shown strings.Builder
	encoder := json.NewEncoder(&shown)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(found.Interface()); err != nil {
		return err
	}
	return fmt.Errorf("line %d, %s: expected %s, but found %.*s", want.Line, path, expected, longest, strings.TrimSpace(shown.String()))
}

// match returns an error for each place in which a value is not as expected.
func match(path string, want *yaml.Node, found reflect.Value) error {
	if want.Kind == yaml.AliasNode {
		want = want.Alias
	}
	switch kind := found.Kind(); {
	case want.Tag == "!!null" || (want.Kind != yaml.ScalarNode && len(want.Content) == 0):
		return fmt.Errorf("line %d, %s: this expects nothing. Give a value, or write none", want.Line, path)
	case want.Value == "none" && want.Style == 0:
		if found.IsZero() || ((kind == reflect.Slice || kind == reflect.Map) && found.Len() == 0) {
			return nil
		}
		return mismatch(path, want, "none", found)
	case kind == reflect.Pointer && found.IsNil():
		return mismatch(path, want, "a value", found)
	case kind == reflect.Pointer:
		return match(path, want, found.Elem())
	case want.Kind == yaml.MappingNode:
		return matchKeys(path, want, found)
	case want.Kind == yaml.SequenceNode:
		return matchList(path, want, found)
	case kind == reflect.Struct || kind == reflect.Map || kind == reflect.Slice || want.Value != fmt.Sprint(found.Interface()):
		return mismatch(path, want, strconv.Quote(want.Value), found)
	}
	return nil
}

func matchList(path string, want *yaml.Node, found reflect.Value) error {
	if found.Kind() != reflect.Slice || found.Len() != len(want.Content) {
		return mismatch(path, want, fmt.Sprintf("a list of %d", len(want.Content)), found)
	}
	var problems []error
	for i, entry := range want.Content {
		problems = append(problems, match(fmt.Sprintf("%s[%d]", path, i+1), entry, found.Index(i)))
	}
	return errors.Join(problems...)
}

// matchKeys compares the named fields of a struct and all entries of a map. For a text or a list, the keys are conditions.
func matchKeys(path string, want *yaml.Node, found reflect.Value) error {
	var problems []error
	var named []string
	for pair := range slices.Chunk(want.Content, 2) {
		key, value := pair[0].Value, pair[1]
		if slices.Contains(named, key) {
			return fmt.Errorf("line %d, %s: the key %s is there twice", pair[0].Line, path, key)
		}
		named = append(named, key)
		problems = append(problems, matchKey(path, key, value, found))
	}
	if found.Kind() == reflect.Map && found.Len() > len(named) {
		problems = append(problems, mismatch(path, want, "only the keys "+strings.Join(named, ", "), found))
	}
	return errors.Join(problems...)
}

func matchKey(path, key string, want *yaml.Node, found reflect.Value) error {
	var known []string
	switch found.Kind() {
	case reflect.Struct:
		fields := fieldsOf(found)
		if field, ok := fields[key]; ok {
			return match(path+"."+key, want, field)
		}
		known = slices.Sorted(maps.Keys(fields))
	case reflect.Map:
		if entry := found.MapIndex(reflect.ValueOf(key).Convert(found.Type().Key())); entry.IsValid() {
			return match(path+"."+key, want, entry)
		}
		return mismatch(path, want, "the key "+key, found)
	case reflect.String:
		known = []string{"contains", "matches"}
		if slices.Contains(known, key) {
			return matchText(path, key, want, found)
		}
	case reflect.Slice:
		known = []string{"count", "includes"}
		switch key {
		case "count":
			return match(path+".count", want, reflect.ValueOf(found.Len()))
		case "includes":
			return matchAny(path, want, found)
		}
	default:
		return mismatch(path, want, "the key "+key, found)
	}
	return fmt.Errorf("line %d, %s: there is no key %s. Use one of these: %s", want.Line, path, key, strings.Join(known, ", "))
}

// oneOrMany returns the entries of a list, or the one value that stands in place of a list.
func oneOrMany(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode && len(node.Content) > 0 {
		return node.Content
	}
	return []*yaml.Node{node}
}

func matchText(path, condition string, want *yaml.Node, found reflect.Value) error {
	var problems []error
	for _, part := range oneOrMany(want) {
		if part.Kind != yaml.ScalarNode || part.Value == "" {
			return fmt.Errorf("line %d, %s: %s needs a text", part.Line, path, condition)
		}
		pattern := part.Value
		if condition == "contains" {
			pattern = regexp.QuoteMeta(pattern)
		}
		matched, err := regexp.MatchString(pattern, found.String())
		if err != nil {
			return fmt.Errorf("line %d, %s: %w", part.Line, path, err)
		}
		if !matched {
			problems = append(problems, mismatch(path, part, fmt.Sprintf("a text that %s %q", condition, part.Value), found))
		}
	}
	return errors.Join(problems...)
}

// matchAny requires that each wanted entry is somewhere in the list.
func matchAny(path string, want *yaml.Node, found reflect.Value) error {
	var problems []error
	for _, entry := range oneOrMany(want) {
		included := false
		for i := range found.Len() {
			included = included || match(path, entry, found.Index(i)) == nil
		}
		if !included {
			problems = append(problems, mismatch(path, entry, "a list that includes the entry in this line", found))
		}
	}
	return errors.Join(problems...)
}
