package rejects

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/abap"
	"github.com/sapmigrate/sapmigrate/internal/plan"
	"github.com/sapmigrate/sapmigrate/internal/store"
	"github.com/sapmigrate/sapmigrate/internal/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	maxFileBytes = 200 << 20
	mostProblems = 20
)

var scientific = regexp.MustCompile(`^\d([.,]\d+)?E\+\d+$`)

// line is a line of an edited file that is not blank.
type line struct {
	number int
	cells  []string
}

// edited is a rejects file as it has come back.
type edited struct {
	name    string
	format  Format
	headers []string
	lines   []line
}

// ReadCorrections compares an edited rejects file with the plan that it was written
// from, and returns a correction for each cell that differs. Lines and columns may
// have been deleted or moved. The file may be from another cycle of the migration.
func ReadCorrections(file string, s *store.Store, migration string) ([]spec.Correction, error) {
	e, err := open(file)
	if err != nil {
		return nil, err
	}
	var corrections []spec.Correction
	var problems []error
	originals := map[string]*original{}
	for _, l := range e.lines {
		if e.format == CSV && len(l.cells) != len(e.headers) {
			problems = append(problems, e.errorf(l, "it has %d cells and the header has %d; a value that holds the separator needs quotes", len(l.cells), len(e.headers)))
			continue
		}
		id := e.own(l, columnPlan)
		if originals[id] == nil {
			if originals[id], err = e.original(s, id, migration); err != nil {
				return nil, e.errorf(l, "%w", err)
			}
		}
		found, err := originals[id].compare(e, l)
		if corrections = append(corrections, found...); err != nil {
			problems = append(problems, err)
		}
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems[:min(len(problems), mostProblems)]...)
	}
	if len(corrections) == 0 {
		return nil, fmt.Errorf("%s: no source value has been changed: edit the cells under the fields' names, and save the file", file)
	}
	// The order of lines must not change the plan's digest.
	slices.SortFunc(corrections, func(a, b spec.Correction) int {
		return slices.Compare([]string{a.Key, a.Part, a.Row, a.Field}, []string{b.Key, b.Part, b.Row, b.Field})
	})
	return corrections, nil
}

func open(name string) (*edited, error) {
	format, err := FormatOf(name)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	} else if len(content) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB: delete the lines that are not corrected", name, maxFileBytes>>20)
	}
	read := readCSV
	if format == XLSX {
		read = readXLSX
	}
	lines, err := read(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	} else if len(lines) == 0 {
		return nil, fmt.Errorf("%s is empty", name)
	}
	e := &edited{name: name, format: format, lines: lines[1:]}
	for _, header := range lines[0].cells {
		header = strings.TrimPrefix(strings.TrimSpace(header), guard)
		if at := e.column(header); header != "" && at >= 0 {
			return nil, e.errorf(lines[0], "columns %d and %d are both named %s", at+1, len(e.headers)+1, header)
		}
		e.headers = append(e.headers, header)
	}
	for _, needed := range []string{columnKey, columnPart, columnRow, columnPlan} {
		if e.column(needed) < 0 {
			return nil, e.errorf(lines[0], "there is no column %q: start from the file that `sapmigrate rejects` writes", needed)
		}
	}
	return e, nil
}

func (e *edited) errorf(l line, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", e.name, l.number, fmt.Errorf(format, args...))
}

func (e *edited) column(header string) int { return slices.Index(e.headers, header) }

// raw returns a cell as the file has it. A workbook leaves out a line's empty last cells.
func (l line) raw(column int) string {
	if column >= len(l.cells) {
		return ""
	}
	return strings.TrimRight(l.cells[column], " ")
}

func (e *edited) text(l line, column int) string {
	if e.format == CSV {
		return strings.TrimPrefix(l.raw(column), guard)
	}
	return l.raw(column)
}

func (e *edited) own(l line, header string) string { return e.text(l, e.column(header)) }

// rowName identifies a source row as a file's own columns do.
type rowName struct{ key, part, row string }

func (e *edited) rowName(l line) rowName {
	return rowName{e.own(l, columnKey), e.own(l, columnPart), e.own(l, columnRow)}
}

// original is what a plan had in the rows that a file names.
type original struct {
	// places has an entry for each of the file's columns that is a source field.
	places map[int]place
	rows   map[rowName]*originalRow
}

type originalRow struct {
	key  system.Key
	part int
	system.SourceRow
	// line is where the file has it first.
	line int
}

func (e *edited) original(s *store.Store, planID, migration string) (*original, error) {
	frozen, err := plan.Open(s, planID)
	if err != nil {
		return nil, fmt.Errorf("column %s: %w", columnPlan, err)
	}
	if frozen.Definition.Name != migration {
		return nil, fmt.Errorf("these are rejects of %s, not of %s", frozen.Definition.Name, migration)
	}
	o := &original{places: map[int]place{}, rows: map[rowName]*originalRow{}}
	places := placesOf(frozen)
	for column, header := range e.headers {
		if at := slices.IndexFunc(places, func(p place) bool { return p.header() == header }); at >= 0 {
			o.places[column] = places[at]
		} else if header != "" && header != columnPlan && !slices.Contains(leadingColumns, header) && !strings.HasPrefix(header, "#") {
			return nil, fmt.Errorf("column %q is no field of these rejects; begin its name with # if it holds notes", header)
		}
	}
	for _, l := range e.lines {
		o.rows[e.rowName(l)] = nil
	}
	return o, frozen.EachSource(func(source system.SourceObject) {
		for p, rows := range source.Rows {
			for _, row := range rows {
				name := rowName{shown(string(source.Key)), partName(frozen, p), shown(row.ID)}
				if _, named := o.rows[name]; named {
					o.rows[name] = &originalRow{key: source.Key, part: p, SourceRow: row}
				}
			}
		}
	})
}

func (o *original) compare(e *edited, l line) ([]spec.Correction, error) {
	name := e.rowName(l)
	row := o.rows[name]
	if row == nil {
		return nil, e.errorf(l, "the run had no row with key %q, part %q and row %q: these three columns must stay as they were, leading zeros too", name.key, name.part, name.row)
	}
	if row.line > 0 {
		return nil, e.errorf(l, "line %d has the same key, part and row: keep one of them", row.line)
	}
	row.line = l.number
	var corrections []spec.Correction
	for column := range max(len(e.headers), len(l.cells)) {
		place, isField := o.places[column]
		unnamed := column >= len(e.headers) || e.headers[column] == ""
		if (unnamed || (isField && place.part != row.part)) && l.raw(column) != "" {
			return nil, e.errorf(l, "column %d has the value %q, which belongs to no field of this line's row", column+1, l.raw(column))
		}
		if !isField || place.part != row.part {
			continue
		}
		from := row.Values[place.column]
		to, err := e.newValue(l, column, place.field, from)
		if err != nil {
			return nil, e.errorf(l, "column %s: %w", place.header(), err)
		}
		if to != from {
			corrections = append(corrections, spec.Correction{Key: string(row.key), Part: place.partName, Row: row.ID, Field: place.field.Name, From: from, To: to})
		}
	}
	return corrections, nil
}

// newValue returns from unless a person has changed it. What a spreadsheet may have changed is an error.
func (e *edited) newValue(l line, column int, field spec.Field, from string) (string, error) {
	raw, text, written := l.raw(column), e.text(l, column), strings.TrimRight(shown(from), " ")
	switch {
	case raw == written || text == written:
		return from, nil
	case strings.ContainsRune(text, '\uFFFD'):
		return "", fmt.Errorf("%q has a character that could not be read: save the file as CSV UTF-8 or as .xlsx", text)
	case abap.IsNumber(field.Type):
		now, err := abap.ParseDecimal(text)
		if err != nil {
			return "", err
		}
		if then, err := abap.ParseDecimal(from); err == nil && then.Cmp(now) == 0 {
			return from, nil
		}
		return now.Text('f'), nil
	case e.format == CSV && raw == text && abap.IsDigits(from) && (scientific.MatchString(text) || (text != "" && strings.TrimLeft(from, "0") == strings.TrimLeft(text, "0"))):
		return "", fmt.Errorf("%q has become %q, as if a spreadsheet had taken it for a number; write %[3]s%[2]s if that is meant", from, text, guard)
	}
	return text, nil
}
