package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MaxDefinitionBytes keeps a definition well inside Temporal's payload limit.
// Larger value maps belong in a workbook or a table.
const MaxDefinitionBytes = 512 << 10

// Problem is one fault in a definition.
type Problem struct {
	// Line is zero when unknown.
	Line int
	// Path leads to the key at fault, such as "children[0].join".
	Path    string
	Message string
}

// DefinitionError lists all that is wrong with a definition.
type DefinitionError struct {
	File     string
	Problems []Problem
}

func (e *DefinitionError) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		lines[i] = e.File
		if p.Line > 0 {
			lines[i] += fmt.Sprintf(":%d", p.Line)
		}
		if p.Path != "" {
			lines[i] += ": " + p.Path
		}
		lines[i] += ": " + p.Message
	}
	return strings.Join(lines, "\n")
}

// ReadFile reads a definition from a YAML or JSON file, as Parse does.
func ReadFile(path string) (Definition, error) { return readFile(path, surroundings{}) }

func readFile(path string, around surroundings) (Definition, error) {
	text, err := readLimited(path)
	if err != nil {
		return Definition{}, err
	}
	around.folder = filepath.Dir(path)
	return parse(path, text, around)
}

// readHead reads some keys of a file, and checks no others.
func readHead[T any](path string, head *T) error {
	text, err := readLimited(path)
	if err != nil {
		return err
	}
	root, err := document(text)
	if err == nil {
		err = root.Decode(head)
	}
	if err != nil {
		return &DefinitionError{File: path, Problems: []Problem{syntaxProblem(err)}}
	}
	return nil
}

// readLimited reads just enough of a file to tell that it is too large.
func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("the definition cannot be read: %w. Check the file's name and folder", err)
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxDefinitionBytes+1))
}

// Parse reads a definition from YAML or JSON, fills in the defaults and checks
// all that can be checked without a system. Scalars stay as typed: 010 is the
// text "010". The error is a *DefinitionError that carries the given file name.
func Parse(file string, text []byte) (Definition, error) {
	return parse(file, text, surroundings{})
}

func parse(file string, text []byte, around surroundings) (Definition, error) {
	def := defaults()
	shape, problems := decode(text, &def, around)
	if def.Kind == KindValueMaps {
		problems = []Problem{{Message: "this file only declares value maps. Give the definition or the wave that uses them"}}
	}
	if len(problems) == 0 {
		def.normalize()
		problems = append(def.resolveMaps(around), def.check()...)
		shape.locate(problems)
	}
	if len(problems) > 0 {
		return Definition{}, &DefinitionError{File: file, Problems: problems}
	}
	return def, nil
}

// Complete returns a definition that was built in Go as Parse would return it:
// checked, and with defaults in place of zero values.
func (d Definition) Complete() (Definition, error) {
	text, err := json.Marshal(d)
	if err != nil {
		return Definition{}, err
	}
	d, err = Parse("definition", text)
	return d, withoutLines(err)
}

// withoutLines removes line numbers that refer to generated JSON, which the caller has never seen.
func withoutLines(err error) error {
	if invalid, found := errors.AsType[*DefinitionError](err); found {
		for i := range invalid.Problems {
			invalid.Problems[i].Line = 0
		}
	}
	return err
}

// decode fills a value that holds its defaults. The shapeChecker knows the line of each key.
func decode[T Definition | Wave | Replication](text []byte, into *T, around surroundings) (*shapeChecker, []Problem) {
	root, err := document(text)
	if err != nil {
		return nil, []Problem{syntaxProblem(err)}
	}
	shape := newShapeChecker()
	shape.surroundings, shape.variables = around, around.inherited
	root = shape.value(root, reflect.TypeFor[T](), "")
	if len(shape.problems) > 0 {
		return nil, shape.problems
	}
	if err := root.Decode(into); err != nil {
		return nil, []Problem{syntaxProblem(err)}
	}
	return shape, nil
}

func document(text []byte) (*yaml.Node, error) {
	if len(text) > MaxDefinitionBytes {
		return nil, fmt.Errorf("the definition is larger than %d KiB: keep large value maps in a workbook or a table", MaxDefinitionBytes>>10)
	}
	if text, isJSON := asJSON(text); isJSON {
		return jsonTree(text)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var first yaml.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return nil, errors.New("the definition is empty")
	} else if err != nil {
		return nil, err
	}
	for {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return first.Content[0], nil
		case err != nil:
			return nil, err
		case !isEmpty(next.Content[0]):
			return nil, fmt.Errorf("line %d: a second document begins here: put each definition in a file of its own", next.Line)
		}
	}
}

var linePrefix = regexp.MustCompile(`(?s)line (\d+): (.*)`)

// yamlAdvice is added to the messages of the YAML library that do not say what to change.
var yamlAdvice = []struct{ message, advice string }{
	{"UTF-8", "save the file as UTF-8"},
	{"control characters", "save the file as plain text in UTF-8"},
	{"cannot start any token", "indent with spaces, not tabs, and quote text that begins with `, @ or %"},
	{"mapping values are not allowed", `check the indentation, put a normal space after each key's colon, and put quotes around text that contains ": "`},
	{"did not find expected", "check the indentation, and that each bracket and quote is closed, in this line and the lines near it"},
	{"could not find expected ':'", "write each line as key: value, with a space after the colon"},
	{"unexpected end of stream", "check that each quote is closed"},
	{"invalid Unicode character escape", `write the character itself, not a pair of \u escapes`},
}

func syntaxProblem(err error) Problem {
	problem := Problem{Message: strings.TrimPrefix(err.Error(), "yaml: ")}
	if match := linePrefix.FindStringSubmatch(problem.Message); match != nil {
		problem.Line, _ = strconv.Atoi(match[1]) // digits, by the pattern
		problem.Message = match[2]
	}
	for _, r := range yamlAdvice {
		if strings.Contains(problem.Message, r.message) {
			problem.Message += ": " + r.advice
		}
	}
	return problem
}
