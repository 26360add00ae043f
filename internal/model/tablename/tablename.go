// Package tablename reads the names that stand in a table's place for a source that is not a
// plain table: KIND:NAME.RESULT(ARGUMENT='value', …). They are allowed wherever a source table is.
package tablename

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// The kinds.
const (
	CDS         = "cds"
	Function    = "function"
	Committed   = "function+commit"
	Texts       = "texts"
	TextLines   = "text_lines"
	Report      = "report"
	Transaction = "transaction"
	Documents   = "documents"
)

var (
	reportOptions = []string{"VARIANT", "SUBTOTALS", "COLUMNS", "PRINTER"}
	// options lists the arguments of each kind. A function's are its inputs.
	options = map[string][]string{
		CDS: {}, Function: nil, Committed: nil, Texts: {}, TextLines: {}, Report: reportOptions, Transaction: reportOptions,
		Documents: {"OBJECT", "KEY", "NAME", "MIN_SIZE", "MAX_SIZE"},
	}
	whole    = regexp.MustCompile(`(?s)^\s*([A-Za-z_+]+):\s*([\w/*-]{1,40})(?:\.([\w/]{1,30}))?\s*(?:\((.*)\))?\s*$`)
	argument = regexp.MustCompile(`^\s*([\w/]+(?:\[[1-9]\d{0,3}\])?(?:-[\w/]+)?)\s*=\s*(?:'((?:[^']|'')*)'|([\w.+*-]+))\s*(?:,|$)`)
)

// Name is a parsed name. All but its kind and its arguments' values is in capitals.
type Name struct {
	Kind, Name string
	// Result is a function's parameter.
	Result    string
	Arguments map[string]string
}

// IsPlain reports whether text names a table, if anything.
func IsPlain(text string) bool { return !strings.Contains(text, ":") }

// Parse reads a name that is not plain.
func Parse(text string) (Name, error) {
	match := whole.FindStringSubmatch(text)
	if match == nil {
		return Name{}, errors.New("it cannot be read. Write it like function:NAME.RESULT(INPUT='value') or report:NAME(variant='NAME')")
	}
	n := Name{Kind: strings.ToLower(match[1]), Name: strings.ToUpper(match[2]), Result: strings.ToUpper(match[3]), Arguments: map[string]string{}}
	allowed, known := options[n.Kind]
	if !known {
		return n, fmt.Errorf("%s is not a known kind of source. The kinds are %s", n.Kind, strings.Join(slices.Sorted(maps.Keys(options)), ", "))
	} else if n.Result != "" && allowed != nil {
		return n, fmt.Errorf("only a function has a result such as .%s", n.Result)
	}
	for rest := match[4]; strings.TrimSpace(rest) != ""; {
		found := argument.FindStringSubmatch(rest)
		if found == nil {
			return n, fmt.Errorf("the text from %.30q on cannot be read. Write NAME='value', with commas between the arguments", strings.TrimSpace(rest))
		}
		name := strings.ToUpper(found[1])
		if _, twice := n.Arguments[name]; twice {
			return n, fmt.Errorf("%s is given twice", name)
		} else if allowed != nil && !slices.Contains(allowed, name) {
			return n, fmt.Errorf("%s has no option %s. Its options are %v", n.Kind, name, allowed)
		}
		n.Arguments[name], rest = strings.ReplaceAll(found[2], "''", "'")+found[3], rest[len(found[0]):]
	}
	return n, nil
}

func (n Name) String() string {
	text := strings.TrimSuffix(n.Kind+":"+n.Name+"."+n.Result, ".")
	var arguments []string
	for _, name := range slices.Sorted(maps.Keys(n.Arguments)) {
		arguments = append(arguments, name+"='"+strings.ReplaceAll(n.Arguments[name], "'", "''")+"'")
	}
	if arguments == nil {
		return text
	}
	return text + "(" + strings.Join(arguments, ", ") + ")"
}

// Canonical gives the same text for all spellings of a name. What cannot be read stays as it is.
func Canonical(text string) string {
	if IsPlain(text) {
		return strings.ToUpper(strings.TrimSpace(text))
	} else if n, err := Parse(text); err == nil {
		return n.String()
	}
	return text
}

// Short is what SQL calls the rows, and a replication its table.
func Short(text string) string {
	switch n, err := Parse(text); {
	case err != nil:
		return text
	case n.Kind == Texts || n.Kind == TextLines || n.Kind == Documents:
		return strings.ToUpper(n.Kind)
	case n.Result != "":
		return n.Result
	default:
		return strings.ReplaceAll(n.Name, "-", "_")
	}
}

// KindOf returns the kind, which is empty for a plain name.
func KindOf(text string) string {
	n, _ := Parse(text) // its kind is all that matters
	return n.Kind
}

// Runs reports whether reading it runs a program, whose rows may differ each time.
func Runs(text string) bool {
	return slices.Contains([]string{Function, Committed, Report, Transaction}, KindOf(text))
}
