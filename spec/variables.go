package spec

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/sapmigrate/sapmigrate/internal/model/macro"
)

// Variables holds values, or lists of values, that a wave or a definition uses as $name.
// Parsing puts them in place and leaves none, so what is approved holds the values themselves.
type Variables map[string][]string

// surroundings is what a file gets from outside.
type surroundings struct {
	// inherited holds the variables of the wave that names the file. They take the place of variables_from.
	inherited Variables
	// maps holds the value maps of that wave.
	maps ValueMaps
	// folder is where the file is. It is empty for a text that may read no files.
	folder string
}

func (s surroundings) pathOf(file string) (string, error) {
	if s.folder == "" {
		return "", errors.New("a worker reads no files")
	}
	if filepath.IsAbs(file) {
		return file, nil
	}
	return filepath.Join(s.folder, file), nil
}

// declare makes the variables among a definition's or a wave's keys known, and returns the other keys.
func (s *shapeChecker) declare(pairs []pair, t reflect.Type, path string) []pair {
	declared := maps.Clone(s.variables)
	inWave := s.variables != nil
	s.variables = nil
	var others []pair
	for _, p := range pairs {
		at := strings.TrimPrefix(path+"."+p.key.Value, ".")
		var found Variables
		switch _, known := typeOfKey(t, p.key.Value); {
		case !known || (p.key.Value != "variables" && p.key.Value != "variables_from"):
			others = append(others, p)
		case isAbsent(p.value, reflect.TypeFor[Variables]()):
		case p.key.Value == "variables":
			found = s.variablesIn(p.value, at)
		case !inWave:
			var err error
			if found, err = s.variablesOfFile(p.value.Value); err != nil {
				s.fail(p.value, at, "%v", err)
			}
		}
		for _, name := range sortedKeys(found) {
			if earlier, twice := declared[name]; twice && !slices.Equal(earlier, found[name]) {
				s.fail(p.key, at, "%s is set both here and in the wave, once to %s and once to %s: set it in the wave alone",
					name, strings.Join(earlier, ", "), strings.Join(found[name], ", "))
			}
			if declared == nil {
				declared = Variables{}
			}
			declared[name] = found[name]
		}
	}
	s.variables = declared
	return others
}

var variableName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

func (s *shapeChecker) variablesIn(node *yaml.Node, path string) Variables {
	var found Variables
	known := len(s.problems)
	shaped := s.value(node, reflect.TypeFor[Variables](), path)
	if len(s.problems) > known || shaped.Decode(&found) != nil {
		return nil
	}
	for _, name := range sortedKeys(found) {
		if !variableName.MatchString(name) {
			s.fail(node, path, "%q cannot be a variable's name: use small letters, digits and _, and begin with a letter", name)
		} else if len(found[name]) == 0 || slices.Contains(found[name], "") {
			s.fail(node, path+"."+name, "has no value")
		}
	}
	for _, p := range s.pairs(resolved(node), path, 0) {
		if advice := likelyMistake(p.value.Value); advice != "" {
			s.fail(p.value, path+"."+p.key.Value, "%s. If this very text is meant, write [%q]", advice, p.value.Value)
		}
	}
	return found
}

var (
	dateWithSeparators = regexp.MustCompile(`^(\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d{4})$`)
	codesWithCommas    = regexp.MustCompile(`^[A-Z0-9]+(\s*,\s*[A-Z0-9]+)+$`)
)

// likelyMistake knows the single values that SQL would compare as text, and so select other rows without an error.
func likelyMistake(value string) (advice string) {
	switch {
	case dateWithSeparators.MatchString(value):
		return "write a date as YYYYMMDD"
	case codesWithCommas.MatchString(value):
		return "write a list in brackets, as [" + value + "]"
	}
	return ""
}

// variablesOfFile reads nothing of a wave but its variables, since the wave names the file that asks.
func (s *shapeChecker) variablesOfFile(file string) (Variables, error) {
	path, err := s.pathOf(file)
	if err != nil {
		return nil, fmt.Errorf("%w: put the values under the key variables, or start the run from the command line", err)
	}
	var head struct{ Variables yaml.Node }
	if err := readHead(path, &head); err != nil {
		return nil, err
	}
	if len(head.Variables.Content) == 0 {
		return nil, fmt.Errorf("%s sets no variables", path)
	}
	shape := newShapeChecker()
	found := shape.variablesIn(&head.Variables, "variables")
	if len(shape.problems) > 0 {
		return nil, &DefinitionError{File: path, Problems: shape.problems}
	}
	return found, nil
}

// conditionKeys lists the keys whose values are SQL or filters. A variable in them becomes a literal.
var conditionKeys = []string{"sql", "scope", "source_filters", "filters", "filter", "reversed_if"}

const variableUse = `\$[a-z][a-z0-9_]*`

var (
	useInText = regexp.MustCompile(`\$\$|` + variableUse)
	// useInCondition also matches quoted text and comments, so that nothing within them counts as a use.
	useInCondition = regexp.MustCompile(`'[^']*'|"[^"]*"|--.*|(?s:/\*.*?\*/)|` + variableUse)
	useInMacro     = regexp.MustCompile(`(?i)\[\s*(?:ADD|GET)[a-z]+\s*\((?:[^\[\]']|\[[^\[\]']*\])*\]`)
)

// spliced returns a list's items with the values of a variable in place of each item that names only that variable.
func (s *shapeChecker) spliced(items []*yaml.Node) (expanded []*yaml.Node) {
	for _, item := range items {
		name, isUse := strings.CutPrefix(resolved(item).Value, "$")
		if !isUse || len(s.variables[name]) < 2 || s.inCondition || len(expanded) > maxNodes {
			expanded = append(expanded, item)
			continue
		}
		for _, value := range s.variables[name] {
			node := tagged("!!str", strings.ReplaceAll(value, "$", "$$"))
			node.Line = item.Line
			expanded = append(expanded, node)
		}
	}
	return expanded
}

// expanded returns a scalar with its variables in place.
func (s *shapeChecker) expanded(node *yaml.Node, path string) *yaml.Node {
	if s.variables == nil || !strings.Contains(node.Value, "$") {
		return node
	}
	x := expansion{variables: s.variables, room: maxTextBytes - s.bytes}
	text := useInMacro.ReplaceAllStringFunc(node.Value, x.inMacro)
	if s.inCondition {
		text = useInCondition.ReplaceAllStringFunc(text, x.inCondition)
	} else {
		text = useInText.ReplaceAllStringFunc(text, x.inText)
	}
	if x.err != nil {
		return s.fail(node, path, "%v", x.err)
	}
	s.bytes += len(text) - len(node.Value)
	copied := *node
	copied.Value = text
	return &copied
}

// expansion replaces the uses of variables in one text, and keeps the first error.
type expansion struct {
	variables Variables
	// room is how many bytes may still be added.
	room int
	err  error
}

func (x *expansion) fail(format string, args ...any) {
	if x.err == nil {
		x.err = fmt.Errorf(format, args...)
	}
}

func (x *expansion) values(use string) []string {
	values, known := x.variables[use[1:]]
	if !known {
		x.fail("%s is not set. The variables are %s", use, strings.Join(sortedKeys(x.variables), ", "))
	}
	for _, value := range values {
		if x.room -= len(value) + len("'', "); x.room < 0 {
			x.fail("the definition has more than %d KiB of text once its variables are in place", maxTextBytes>>10)
			return nil
		}
	}
	return values
}

func (x *expansion) inText(use string) string {
	if use == "$$" {
		return "$"
	}
	values := x.values(use)
	if len(values) > 1 {
		x.fail("%s is a list, and one value is needed here", use)
	}
	return strings.Join(values, "")
}

func (x *expansion) inCondition(token string) string {
	if token[0] == '$' {
		var literals []string
		for _, value := range x.values(token) {
			literals = append(literals, "'"+strings.ReplaceAll(value, "'", "''")+"'")
		}
		return strings.Join(literals, ", ")
	}
	// A comparison with the text '$key_date' would select the wrong rows without a word.
	for _, use := range useInText.FindAllString(token, -1) {
		if token[0] == '\'' && x.variables[use[1:]] != nil {
			x.fail("write %s outside the quotes: it brings its own", use)
		}
	}
	return token
}

// inMacro evaluates a date macro that has a variable in it, unless the result depends on the day of the run.
func (x *expansion) inMacro(call string) string {
	if !strings.Contains(call, "$") {
		return call
	}
	call = useInText.ReplaceAllStringFunc(call, x.inText)
	result, err := macro.Expand(call, time.Date(2025, time.January, 15, 0, 0, 0, 0, time.UTC))
	if err != nil {
		x.fail("%v", err)
	}
	if other, _ := macro.Expand(call, time.Date(2026, time.February, 20, 0, 0, 0, 0, time.UTC)); other != result {
		return call
	}
	return result
}
