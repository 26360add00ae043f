package content

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/cell"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// list is a report's output as rows.
type list struct {
	fields []spec.Field
	rows   []system.Row
}

// listWidth is where the spool cuts lines.
const listWidth = 255

var (
	rule = regexp.MustCompile(`^[-|+]*---[-|+]*$`)
	// total matches the first cell of a subtotal or total.
	total     = regexp.MustCompile(`^\*+( |$)`)
	rowNumber = spec.Field{Name: "LIST_ROW", Type: spec.Numc, Length: 9}
)

func (l *list) add(cells []string) {
	l.rows = append(l.rows, append(cells, fmt.Sprintf("%0*d", rowNumber.Length, len(l.rows)+1)))
}

func plainList(lines []string) *list {
	l := &list{fields: []spec.Field{{Name: "LINE", Type: spec.Strg}, rowNumber}}
	for _, line := range lines {
		l.add([]string{line})
	}
	return l
}

// bars returns where a line of a box has its separators.
func bars(line []rune) (positions []int) {
	for i, r := range line {
		if r == '|' {
			positions = append(positions, i)
		}
	}
	return positions
}

// cut splits a line by a header's bars, since a value may hold one. Wide characters
// move the bars, so a line that has just as many is cut at its own.
func cut(text string, header []int) (cells []string, fits bool) {
	line := []rune(text)
	if own := bars(line); len(own) == len(header) && own[len(own)-1] == len(line)-1 {
		header = own
	}
	if header[len(header)-1] != len(line)-1 || slices.ContainsFunc(header, func(at int) bool { return line[at] != '|' }) {
		return nil, false
	}
	for i := range header[1:] {
		cells = append(cells, strings.TrimSpace(string(line[header[i]+1:header[i+1]])))
	}
	return cells, true
}

// headerOf finds the line between two rules that has the most columns. The boxes with a list's statistics have fewer.
func headerOf(lines []string) (at int, columns []int) {
	at = -1
	for i := 1; i+1 < len(lines); i++ {
		own := bars([]rune(lines[i]))
		if !rule.MatchString(lines[i-1]) || !rule.MatchString(lines[i+1]) || len(own) < 2 || own[0] != 0 || len(own) <= len(columns) {
			continue
		}
		if at >= 0 {
			if _, isRow := cut(lines[i], columns); isRow {
				continue
			}
		}
		at, columns = i, own
	}
	return at, columns
}

// parseList reads the box that the ABAP List Viewer draws. A line of it that cannot be read is an error, and never skipped.
func parseList(lines []string, dropTotals bool) (*list, error) {
	at, columns := headerOf(lines)
	if at < 0 {
		return nil, errors.New("the report's list is empty, or is not a table with a header between two lines of dashes and with | between its columns. Add columns='none' to read its lines as they are")
	}
	labels, fits := cut(lines[at], columns)
	if !fits || len(lines[at-1]) >= listWidth {
		return nil, errors.New("the report's list is wider than the spool shows. Choose a layout with fewer columns in the variant")
	}
	l := &list{}
	taken := []string{rowNumber.Name}
	for i, label := range labels {
		name := cmp.Or(cell.FieldName(label), fmt.Sprint("COLUMN_", i+1))
		for slices.Contains(taken, name) {
			name = fmt.Sprint(name, "_", i+1)
		}
		taken, l.fields = append(taken, name), append(l.fields, spec.Field{Name: name, Type: spec.Cell})
	}
	l.fields = append(l.fields, rowNumber)
	for i := at + 1; i < len(lines); i++ {
		// Each page repeats the header, and what is above it.
		line := lines[i]
		if !strings.HasPrefix(line, "|") || rule.MatchString(line) || strings.Trim(line, "| ") == "" || slices.Contains(lines[:at+1], line) {
			continue
		}
		cells, fits := cut(line, columns)
		if !fits {
			return nil, fmt.Errorf("line %d of the report's list does not have the header's columns: %.80q", i+1, line)
		} else if !dropTotals || !total.MatchString(cells[0]) {
			l.add(cells)
		}
	}
	return l, nil
}
