package rejects

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
	"github.com/sapmigrate/sapmigrate/spec"
)

const maxProblems = 20

// ReadFile compares an edited rejects file with the plans that it was written from. It returns a correction for each cell
// that differs, by migration. Sheets, lines and columns may have been deleted or moved. The file may be from another cycle.
// It must correct one of the wanted migrations, and may correct others too. The wanted ones also get the earlier corrections that the file brings along.
func ReadFile(file string, s *store.Store, wanted ...string) (map[string][]spec.Correction, error) {
	r := reader{store: s, corrections: map[string][]spec.Correction{}, seen: map[rowRef]string{}, additions: map[childRef]*addition{}}
	r.plans, r.noted = map[string][]*plan.Plan{}, map[string]string{}
	notes, err := eachSheet(file, r.readSheet)
	if err != nil {
		return nil, err
	}
	r.readNotes(notes)
	if len(r.migrations) > 0 && !slices.ContainsFunc(wanted, func(name string) bool { return slices.Contains(r.migrations, name) }) {
		return nil, fmt.Errorf("%s: these are rejects of %s, not of %s", file, strings.Join(r.migrations, ", "), strings.Join(wanted, " or "))
	}
	if len(r.problems) > 0 {
		return nil, errors.Join(r.problems[:min(len(r.problems), maxProblems)]...)
	}
	for child, a := range r.additions {
		r.add(child.migration, a.corrections(child))
	}
	for _, name := range wanted {
		if err := r.bringAlong(name); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	if !slices.ContainsFunc(wanted, func(name string) bool { return len(r.corrections[name]) > 0 }) {
		return nil, fmt.Errorf("%s: no source value has been changed for this run. Edit the cells in the columns of the source fields, and save the file", file)
	}
	// The order of lines must not change the plan's digest. The corrections of one cell stay in the order of their rounds.
	for _, corrections := range r.corrections {
		slices.SortStableFunc(corrections, func(a, b spec.Correction) int {
			return slices.Compare([]string{a.Key, a.Part, a.Row, a.Field}, []string{b.Key, b.Part, b.Row, b.Field})
		})
	}
	return r.corrections, nil
}

type reader struct {
	store       *store.Store
	corrections map[string][]spec.Correction
	problems    []error
	// migrations names those whose rejects the file has.
	migrations []string
	// seen says where the file has each row first.
	seen      map[rowRef]string
	additions map[childRef]*addition
	// plans holds those that each migration's lines name, and noted the id of its earlier corrections as a note has it.
	plans map[string][]*plan.Plan
	noted map[string]string
}

func (r *reader) addMigration(name string) {
	if !slices.Contains(r.migrations, name) {
		r.migrations = append(r.migrations, name)
	}
}

type rowRef struct {
	plan string
	key  system.Key
	part int
	id   string
}

func (r *reader) add(migration string, corrections []spec.Correction) {
	if len(corrections) > 0 {
		r.corrections[migration] = append(r.corrections[migration], corrections...)
	}
}

func (r *reader) readSheet(e *edited) (err error) {
	r.readNotes(e.headers)
	originals, planOfKey := map[string]*original{}, e.planOfKeys()
	for _, l := range e.lines {
		if e.workbook == nil && len(l.cells) != len(e.headers) {
			r.problems = append(r.problems, e.errorf(l, "the line has %d cells, but the header has %d. Put quotes around a value that holds the separator", len(l.cells), len(e.headers)))
			continue
		}
		id := e.own(l, columnPlan)
		if id == "" && e.addsRow(l) {
			if id = planOfKey[e.own(l, columnKey)]; id == "" {
				r.problems = append(r.problems, e.errorf(l, "no other line has the key %q and a plan. Copy the cells %s and %s from a line of the object", e.own(l, columnKey), columnKey, columnPlan))
				continue
			}
		}
		if originals[id] == nil {
			if originals[id], err = e.original(r.store, id); err != nil {
				return e.errorf(l, "%w", err)
			}
			name := originals[id].Definition.Name
			r.addMigration(name)
			r.plans[name] = append(r.plans[name], originals[id].Plan)
		}
		if err := r.readLine(e, l, originals[id]); err != nil {
			r.problems = append(r.problems, e.errorf(l, "%w", err))
		}
	}
	return nil
}

// original is what a plan had in the objects that a sheet names.
type original struct {
	*plan.Plan
	// places has an entry for each of the file's columns that is a source field.
	places map[int]place
	// objects has them by their stored keys, and spelled by their keys as people write them.
	objects, spelled map[string][]system.SourceObject
}

func (e *edited) original(s *store.Store, planID string) (*original, error) {
	frozen, err := plan.Open(s, planID)
	if err != nil {
		return nil, fmt.Errorf("column %s: %w", columnPlan, err)
	}
	o := &original{Plan: frozen, places: map[int]place{}, objects: map[string][]system.SourceObject{}, spelled: map[string][]system.SourceObject{}}
	places := placesOf(frozen)
	for column, header := range e.headers {
		if at := slices.IndexFunc(places, func(p place) bool { return p.header() == header }); at >= 0 {
			o.places[column] = places[at]
		} else if header != "" && header != columnPlan && !slices.Contains(leadingColumns, header) && !strings.HasPrefix(header, noteMark) {
			return nil, fmt.Errorf("column %q is not a field of these rejects. If it holds notes, begin its name with %s", header, noteMark)
		}
	}
	named := map[string]bool{}
	for _, l := range e.lines {
		named[e.own(l, columnKey)] = true
	}
	return o, frozen.EachSource(func(source system.SourceObject) {
		if stored := shown(string(source.Key)); named[stored] {
			o.objects[stored] = append(o.objects[stored], source)
		}
		if written := shown(source.Key.String()); named[written] {
			o.spelled[written] = append(o.spelled[written], source)
		}
	})
}

// objectsNamed returns several only for objects that were rejected for sharing their key.
func (o *original) objectsNamed(key string) ([]system.SourceObject, error) {
	if objects := o.objects[key]; len(objects) > 0 {
		return objects, nil
	}
	known := system.Spellings{}
	for _, object := range o.spelled[key] {
		known.Add(object.Key)
	}
	for written := range known {
		if _, err := known.Stored(system.Key(written)); err != nil {
			return nil, fmt.Errorf("column %s: %w", columnKey, err)
		}
	}
	return o.spelled[key], nil
}

type originalRow struct {
	object system.SourceObject
	part   int
	system.SourceRow
}

// partNamed allows for typing, because people write the part of a new line themselves.
func (o *original) partNamed(name string) int {
	if at := slices.IndexFunc(o.Layout.Parts, func(part system.Part) bool { return part.Name == name }); at >= 0 {
		return at
	}
	return slices.IndexFunc(o.Layout.Parts, func(part system.Part) bool { return strings.EqualFold(part.Name, strings.TrimSpace(name)) })
}

func rowsNamed(objects []system.SourceObject, part int, name string) (found []originalRow, err error) {
	for _, object := range objects {
		id, err := rowSpellings(object.Rows[part]).Stored(system.Key(name))
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", columnRow, err)
		}
		for _, row := range object.Rows[part] {
			if row.ID == string(id) || shown(row.ID) == name || (row.ID != shown(row.ID) && shown(system.ShowKey(row.ID)) == name) {
				found = append(found, originalRow{object, part, row})
			}
		}
	}
	return found, nil
}

func (r *reader) readLine(e *edited, l line, o *original) error {
	key, part, id := e.own(l, columnKey), o.partNamed(e.own(l, columnPart)), e.own(l, columnRow)
	objects, err := o.objectsNamed(key)
	var rows []originalRow
	if err == nil && part >= 0 {
		rows, err = rowsNamed(objects, part, id)
	}
	if err != nil {
		return err
	}
	switch {
	case len(rows) == 0 && len(objects) == 1 && e.addsRow(l):
		return r.addRow(e, l, o, originalRow{object: objects[0], part: part})
	case len(rows) == 0 && (len(objects) == 0 || !e.addsRow(l)):
		return fmt.Errorf("the run had no row with key %q, part %q and row %q. These three columns must stay as they were, including leading zeros. %s", key, e.own(l, columnPart), id, howToAdd)
	case len(objects) > 1 && len(rows) != 1:
		for _, row := range rows {
			if values, err := o.valuesIn(e, l, row); err == nil && slices.Equal(values, row.Values) {
				return nil
			}
		}
		return fmt.Errorf("several objects have the key %q, so a correction cannot say which one it is for. Give them keys of their own in the definition", key)
	}
	row := rows[0]
	ref := rowRef{o.ID, row.object.Key, part, row.ID}
	if first := r.seen[ref]; first != "" {
		return fmt.Errorf("%s has the same key, part and row. Keep one of them. %s", first, howToAdd)
	}
	r.seen[ref] = e.lineName(l)
	values, err := o.valuesIn(e, l, row)
	if err != nil {
		return err
	} else if row.Added {
		return r.changeAddedRow(o, row, values)
	}
	var corrections []spec.Correction
	for i, from := range row.Values {
		if values[i] != from {
			corrections = append(corrections, spec.Correction{Key: string(row.object.Key), Part: partName(o.Plan, part), Row: row.ID, Field: o.Sources[part].Fields[i].Name, From: from, To: values[i]})
		}
	}
	r.add(o.Definition.Name, corrections)
	return nil
}

// valuesIn returns a row's values as a line has them. A column that was deleted changes nothing.
func (o *original) valuesIn(e *edited, l line, row originalRow) (values system.Row, err error) {
	values = slices.Clone(row.Values)
	for column := range max(len(e.headers), len(l.cells)) {
		place, isField := o.places[column]
		unnamed := column >= len(e.headers) || e.headers[column] == ""
		if (unnamed || (isField && place.part != row.part)) && l.raw(column) != "" {
			return nil, fmt.Errorf("column %d has the value %q, but that column is not a field of this line's table. Empty the cell", column+1, l.raw(column))
		}
		if !isField || place.part != row.part {
			continue
		}
		if row.Added && l.raw(column) == "" {
			values[place.column] = abap.Canonical(place.field, "")
		} else if values[place.column], err = e.newValue(l, column, place.field, row.Values[place.column]); err != nil {
			return nil, fmt.Errorf("column %s: %w", place.header(), err)
		}
	}
	return values, nil
}
