package sheet

import (
	"errors"
	"io"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

const quoteAdvice = "a value that begins with a quote needs quotes around it, and its own doubled"

// record splits the next row by RFC 4180, but takes a quote as text where SAP's exports leave it bare:
// inside a cell, and in the units "2 and "3. Package csv would refuse those or, with
// LazyQuotes, silently read the rows that follow into one cell.
func (l *lines) record(separator string) (record, error) {
	rest, err := l.next()
	if err != nil {
		return record{}, err
	}
	r := record{number: l.number}
	for more := true; more; {
		var text, after string
		text, after, more = strings.Cut(rest, separator)
		if text = strings.TrimSpace(text); strings.HasPrefix(text, `"`) && !isBareUnit(text, after) {
			if text, after, err = l.quoted(rest[strings.Index(rest, `"`)+1:], separator); err != nil {
				return record{}, err
			}
			var beyond string
			if beyond, after, more = strings.Cut(after, separator); strings.TrimSpace(beyond) != "" {
				return record{}, fault.Permanentf("line %d, column %s: text follows the closing quote: %s", r.number, letter(len(r.cells)), quoteAdvice)
			}
		}
		if strings.HasPrefix(text, "=") {
			text = textFormula.ReplaceAllString(text, "$1")
		}
		r.cells, rest = append(r.cells, strings.TrimSpace(text)), after
	}
	r.open = l.open
	return r, nil
}

// isBareUnit tells square and cubic inches from the beginning of "3,50".
func isBareUnit(text, restOfLine string) bool {
	return (text == `"2` || text == `"3`) && strings.Count(restOfLine, `"`)%2 == 0
}

// quoted reads from behind an opening quote to its closing quote, and returns what is left of that line.
func (l *lines) quoted(rest, separator string) (text, after string, err error) {
	var value strings.Builder
	for first := l.number; ; {
		before, after, found := strings.Cut(rest, `"`)
		value.WriteString(before)
		switch {
		case found && strings.HasPrefix(after, `"`):
			value.WriteString(`"`)
			rest = after[1:]
		case found && l.number > first && spansRows(value.String(), separator):
			return "", "", fault.Permanentf(`lines %d and %d each have a lone quote, which would make one row of them: write an inch sign as """"`, first, l.number)
		case found:
			return value.String(), after, nil
		default:
			value.WriteString("\n")
			if rest, err = l.next(); errors.Is(err, io.EOF) || value.Len() > maxRowBytes {
				return "", "", fault.Permanentf("line %d opens a quote that is not closed: %s", first, quoteAdvice)
			} else if err != nil {
				return "", "", err
			}
		}
	}
}

// spansRows reports whether the quotes around a text each stand where a whole cell would.
func spansRows(text, separator string) bool {
	return (strings.HasPrefix(text, separator) && (strings.HasSuffix(text, separator) || strings.HasSuffix(text, "\n"))) ||
		(strings.HasPrefix(text, "\n") && strings.HasSuffix(text, separator))
}
