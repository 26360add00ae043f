package spec

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// These limit the size of a definition after its aliases are expanded.
const (
	maxNodes     = 200_000
	maxTextBytes = 4 * MaxDefinitionBytes
)

// shapeChecker walks a YAML tree beside the Go type that it will be decoded into. It
// reports unknown keys and wrong shapes with their lines, and returns a tree
// in which text is tagged as text and a single item is a list of one.
type shapeChecker struct {
	lines    map[string]int
	problems []Problem
	nodes    int
	bytes    int

	surroundings
	// variables holds those that apply to the node at hand, and is nil where none are declared.
	variables Variables
	// ofRoot holds the variables that the whole file has declared.
	ofRoot      Variables
	inCondition bool
}

func newShapeChecker() *shapeChecker { return &shapeChecker{lines: map[string]int{}} }

// locate gives problems their lines.
func (s *shapeChecker) locate(problems []Problem) {
	for i := range problems {
		problems[i].Line = s.lineOf(problems[i].Path)
	}
}

// lineOf returns the line of path or, if the key is absent, of the nearest key above it.
func (s *shapeChecker) lineOf(path string) int {
	for s.lines[path] == 0 && path != "" {
		path = path[:max(0, strings.LastIndexAny(path, ".["))]
	}
	return s.lines[path]
}

func (s *shapeChecker) fail(node *yaml.Node, path, format string, args ...any) *yaml.Node {
	s.problems = append(s.problems, Problem{Line: node.Line, Path: path, Message: fmt.Sprintf(format, args...)})
	return node
}

// withinLimits counts a node against the limits, and reports whether they still hold.
func (s *shapeChecker) withinLimits(node *yaml.Node) bool {
	if s.overLimit() {
		return false
	}
	s.nodes, s.bytes = s.nodes+1, s.bytes+len(resolved(node).Value)
	if s.nodes >= maxNodes {
		s.fail(node, "", "the definition has more than %d values once aliases are expanded: use fewer YAML aliases (*name)", maxNodes)
	} else if s.bytes >= maxTextBytes {
		s.fail(node, "", "the definition has more than %d KiB of text once aliases are expanded: use fewer YAML aliases (*name)", maxTextBytes>>10)
	}
	return !s.overLimit()
}

func (s *shapeChecker) overLimit() bool { return s.nodes >= maxNodes || s.bytes >= maxTextBytes }

func (s *shapeChecker) value(node *yaml.Node, t reflect.Type, path string) *yaml.Node {
	if !s.withinLimits(node) {
		return node
	}
	if s.lines[path] == 0 {
		s.lines[path] = node.Line
	}
	node = resolved(node)
	switch t.Kind() {
	case reflect.Pointer:
		return s.value(node, t.Elem(), path)
	case reflect.Struct, reflect.Map:
		return s.mapping(node, t, path)
	case reflect.Slice:
		items := node.Content
		if node.Kind != yaml.SequenceNode {
			items = []*yaml.Node{node}
		}
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for i, item := range s.spliced(items) {
			list.Content = append(list.Content, s.value(item, t.Elem(), fmt.Sprintf("%s[%d]", path, i)))
		}
		return list
	}
	return s.scalar(node, t, path)
}

func (s *shapeChecker) scalar(node *yaml.Node, t reflect.Type, path string) *yaml.Node {
	if node.Kind != yaml.ScalarNode {
		return s.fail(node, path, "expected a single value, not a list or keys. If this is text that contains \": \", put quotes around it")
	}
	node = s.expanded(node, path)
	switch {
	case !strings.HasPrefix(node.ShortTag(), "!!"):
		return s.fail(node, path, "put quotes around text that begins with !")
	case isEmpty(node) && node.Value != "" && node.Value != "NULL":
		return s.fail(node, path, "%s means \"no value\" in YAML: write '' for a blank, or put quotes around it if it is text", node.Value)
	case t == reflect.TypeFor[Duration]():
		if err := new(Duration).UnmarshalText([]byte(node.Value)); err != nil {
			return s.fail(node, path, "%v", err)
		}
	case t.Kind() == reflect.Int:
		// Parsed here because YAML would read 010 as octal.
		number, err := strconv.Atoi(node.Value)
		if err != nil {
			return s.fail(node, path, "%q is not a whole number", node.Value)
		}
		return tagged("!!int", strconv.Itoa(number))
	case t.Kind() == reflect.Bool:
		// The tag is dropped so that a quoted "true" is accepted, as a quoted number is.
		var flag *bool
		if err := tagged("", node.Value).Decode(&flag); err != nil || flag == nil {
			return s.fail(node, path, "%q is neither true nor false", node.Value)
		}
		return tagged("!!bool", strconv.FormatBool(*flag))
	}
	return tagged("!!str", node.Value)
}

func (s *shapeChecker) mapping(node *yaml.Node, t reflect.Type, path string) *yaml.Node {
	if node.Kind == yaml.ScalarNode && t == reflect.TypeFor[Transform]() {
		node = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{tagged("!!str", "type"), node}}
	}
	if node.Kind == yaml.ScalarNode && (t == reflect.TypeFor[ControlGroup]() || t == reflect.TypeFor[ControlSum]()) {
		node = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{tagged("!!str", "field"), node}}
	}
	if node.Kind == yaml.ScalarNode && t == reflect.TypeFor[ValueMap]() && strings.HasSuffix(path, ".map") {
		node = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{tagged("!!str", "name"), node}}
	}
	if node.Kind != yaml.MappingNode {
		return s.fail(node, path, "expected keys with values, written as key: value")
	}
	pairs := s.pairs(node, path, 0)
	defer func(outer Variables) { s.variables = outer }(s.variables)
	if t == reflect.TypeFor[Definition]() || t == reflect.TypeFor[Wave]() {
		pairs = s.declare(pairs, t, path)
	}
	if path == "" {
		s.ofRoot = s.variables
	}
	if t == reflect.TypeFor[Parameters]() {
		pairs = s.flattened(pairs, path)
	}
	if t == reflect.TypeFor[Parameters]() || t == reflect.TypeFor[Join]() || path == "bapi.key_from" {
		s.distinctNames(pairs, path)
	}
	shaped := &yaml.Node{Kind: yaml.MappingNode}
	for _, p := range pairs {
		inner := strings.TrimPrefix(path+"."+p.key.Value, ".")
		s.lines[inner] = p.key.Line
		valueType, known := typeOfKey(t, p.key.Value)
		s.inCondition = t.Kind() == reflect.Struct && slices.Contains(conditionKeys, p.key.Value)
		switch {
		case !known:
			s.fail(p.key, path, "unknown key %q; the keys here are %s", p.key.Value, strings.Join(keysOf(t), ", "))
		case t.Kind() == reflect.Struct && isAbsent(p.value, valueType):
		default:
			shaped.Content = append(shaped.Content, tagged("!!str", p.key.Value), s.value(p.value, valueType, inner))
		}
	}
	s.inCondition = false
	return shaped
}

type pair struct{ key, value *yaml.Node }

// pairs lists a mapping's entries, followed by those merged in with "<<" that it does not override.
func (s *shapeChecker) pairs(node *yaml.Node, path string, depth int) []pair {
	const maxMergeDepth = 20
	var own, merged []pair
	seen := map[string]int{}
	for i := 0; i < len(node.Content) && s.withinLimits(node.Content[i]); i += 2 {
		key, value := resolved(node.Content[i]), resolved(node.Content[i+1])
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.MappingNode && depth < maxMergeDepth:
			merged = append(merged, s.pairs(value, path, depth+1)...)
		case key.Tag == "!!merge" || key.Kind != yaml.ScalarNode:
			s.fail(key, path, "a key must be plain text, and << must name one mapping other than its own")
		case seen[key.Value] > 0:
			s.fail(key, path, "%q is given twice, first on line %d", key.Value, seen[key.Value])
		default:
			seen[key.Value] = max(1, key.Line)
			own = append(own, pair{key, value})
		}
	}
	for _, p := range merged {
		if seen[p.key.Value] == 0 {
			seen[p.key.Value] = p.key.Line
			own = append(own, p)
		}
	}
	return own
}

// flattened turns {HEADER: {TYPE: A}} into {HEADER-TYPE: A}.
func (s *shapeChecker) flattened(pairs []pair, path string) []pair {
	var flat []pair
	for _, p := range pairs {
		if p.value.Kind != yaml.MappingNode {
			flat = append(flat, p)
			continue
		}
		for _, field := range s.pairs(p.value, path, 0) {
			key := *field.key
			key.Value = p.key.Value + "-" + key.Value
			flat = append(flat, pair{&key, field.value})
		}
	}
	return flat
}

// distinctNames refuses keys that become one SAP name once they are in capitals.
func (s *shapeChecker) distinctNames(pairs []pair, path string) {
	seen := map[string]int{}
	for _, p := range pairs {
		name := capitals(p.key.Value)
		if line, twice := seen[name]; twice {
			s.fail(p.key, path, "%s is given twice, first on line %d", name, line)
		}
		seen[name] = p.key.Line
	}
}

func typeOfKey(t reflect.Type, key string) (reflect.Type, bool) {
	if t.Kind() == reflect.Map {
		return t.Elem(), true
	}
	if i := slices.Index(keysOf(t), key); i >= 0 {
		return t.Field(i).Type, true
	}
	return nil, false
}

func keysOf(t reflect.Type) []string {
	keys := make([]string, t.NumField())
	for i := range keys {
		keys[i] = t.Field(i).Tag.Get("yaml")
	}
	return keys
}

// isAbsent reports whether a key has no value. NULL in capitals is a value that SAP tables do hold.
func isAbsent(node *yaml.Node, t reflect.Type) bool {
	if node.Kind != yaml.ScalarNode {
		return len(node.Content) == 0 && (t.Kind() == reflect.Slice || t.Kind() == reflect.Map)
	}
	return isEmpty(node) && (node.Value != "NULL" || t != reflect.TypeFor[*string]())
}

func isEmpty(node *yaml.Node) bool { return node.Tag == "!!null" }

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func tagged(tag, value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: value}
}
