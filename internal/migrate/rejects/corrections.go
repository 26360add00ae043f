package rejects

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
	"github.com/sapmigrate/sapmigrate/spec"
)

const maxProblems = 20

// MigrationOf returns the name of the migration that a rejects file was written for.
func MigrationOf(file string, s *store.Store) (string, error) {
	e, err := open(file)
	if err != nil {
		return "", err
	} else if len(e.lines) == 0 {
		return "", fmt.Errorf("%s has no lines below its header", file)
	}
	frozen, err := plan.Open(s, e.own(e.lines[0], columnPlan))
	if err != nil {
		return "", e.errorf(e.lines[0], "column %s: %w", columnPlan, err)
	}
	return frozen.Definition.Name, nil
}

// ReadCorrections compares an edited rejects file with the plan that it was written
// from, and returns a correction for each cell that differs. Lines and columns may
// have been deleted or moved. The file may be from another cycle of the migration.
func ReadCorrections(file string, s *store.Store, migration string) ([]spec.Correction, error) {
	e, err := open(file)
	if err != nil {
		return nil, err
	}
	defer e.close()
	var corrections []spec.Correction
	var problems []error
	originals := map[string]*original{}
	for _, l := range e.lines {
		if e.workbook == nil && len(l.cells) != len(e.headers) {
			problems = append(problems, e.errorf(l, "the line has %d cells, but the header has %d. Put quotes around a value that holds the separator", len(l.cells), len(e.headers)))
			continue
		}
		id := e.own(l, columnPlan)
		if originals[id] == nil {
			if originals[id], err = e.original(s, id, migration); err != nil {
				return nil, e.errorf(l, "%w", err)
			}
		}
		found, err := originals[id].compare(e, l)
		corrections = append(corrections, found...)
		if err != nil {
			problems = append(problems, err)
		}
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems[:min(len(problems), maxProblems)]...)
	}
	if len(corrections) == 0 {
		return nil, fmt.Errorf("%s: no source value has been changed. Edit the cells in the columns of the source fields, and save the file", file)
	}
	// The order of lines must not change the plan's digest.
	slices.SortFunc(corrections, func(a, b spec.Correction) int {
		return slices.Compare([]string{a.Key, a.Part, a.Row, a.Field}, []string{b.Key, b.Part, b.Row, b.Field})
	})
	return corrections, nil
}

// rowName identifies a source row as a file's own columns do.
type rowName struct{ key, part, row string }

func (e *edited) rowName(l line) rowName {
	return rowName{e.own(l, columnKey), e.own(l, columnPart), e.own(l, columnRow)}
}

// original is what a plan had in the rows that a file names.
type original struct {
	// places has an entry for each of the file's columns that is a source field.
	places map[int]place
	// rows has several under one name only for objects that were rejected for sharing their key.
	rows map[rowName][]originalRow
	// lines says where the file has each row first.
	lines map[rowName]int
}

type originalRow struct {
	key  system.Key
	part int
	system.SourceRow
}

func (e *edited) original(s *store.Store, planID, migration string) (*original, error) {
	frozen, err := plan.Open(s, planID)
	if err != nil {
		return nil, fmt.Errorf("column %s: %w", columnPlan, err)
	}
	if frozen.Definition.Name != migration {
		return nil, fmt.Errorf("these are rejects of %s, not of %s", frozen.Definition.Name, migration)
	}
	o := &original{places: map[int]place{}, rows: map[rowName][]originalRow{}, lines: map[rowName]int{}}
	places := placesOf(frozen)
	for column, header := range e.headers {
		if at := slices.IndexFunc(places, func(p place) bool { return p.header() == header }); at >= 0 {
			o.places[column] = places[at]
		} else if header != "" && header != columnPlan && !slices.Contains(leadingColumns, header) && !strings.HasPrefix(header, "#") {
			return nil, fmt.Errorf("column %q is not a field of these rejects. If it holds notes, begin its name with #", header)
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
					o.rows[name] = append(o.rows[name], originalRow{key: source.Key, part: p, SourceRow: row})
				}
			}
		}
	})
}

func (o *original) compare(e *edited, l line) ([]spec.Correction, error) {
	name := e.rowName(l)
	switch rows := o.rows[name]; {
	case len(rows) == 0:
		return nil, e.errorf(l, "the run had no row with key %q, part %q and row %q. These three columns must stay as they were, including leading zeros", name.key, name.part, name.row)
	case len(rows) > 1:
		for _, row := range rows {
			if corrections, err := o.compareRow(e, l, row); err == nil && len(corrections) == 0 {
				return nil, nil
			}
		}
		return nil, e.errorf(l, "several objects have the key %q, so a correction cannot say which one it is for. Give them keys of their own in the definition", name.key)
	case o.lines[name] > 0:
		return nil, e.errorf(l, "line %d has the same key, part and row. Keep one of them", o.lines[name])
	default:
		o.lines[name] = l.number
		return o.compareRow(e, l, rows[0])
	}
}

func (o *original) compareRow(e *edited, l line, row originalRow) ([]spec.Correction, error) {
	var corrections []spec.Correction
	for column := range max(len(e.headers), len(l.cells)) {
		place, isField := o.places[column]
		unnamed := column >= len(e.headers) || e.headers[column] == ""
		if (unnamed || (isField && place.part != row.part)) && l.raw(column) != "" {
			return nil, e.errorf(l, "column %d has the value %q, but that column is not a field of this line's table. Empty the cell", column+1, l.raw(column))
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
