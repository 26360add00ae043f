package rejects

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	// newRow in the column row adds a row. It must be said, or a mistyped id would add one.
	newRow   = "new"
	howToAdd = "To add a row to a child, write " + newRow + " in the column " + columnRow
)

func (e *edited) addsRow(l line) bool {
	return strings.EqualFold(strings.TrimSpace(e.own(l, columnRow)), newRow)
}

// planOfKeys lets a new line leave out the plan, which is far to the right.
func (e *edited) planOfKeys() map[string]string {
	plans := map[string]string{}
	for _, l := range e.lines {
		if id := e.own(l, columnPlan); id != "" {
			plans[e.own(l, columnKey)] = id
		}
	}
	return plans
}

// childRef is one child of one object.
type childRef struct {
	migration string
	key       system.Key
	name      string
}

// addition holds all added rows of a child, because a run's replace those of earlier runs.
type addition struct {
	planID     string
	fields     []spec.Field
	sourceRows int
	// earlier holds the rows that were added before the file was written, by id.
	earlier map[string]system.Row
	rows    []system.Row
}

func (r *reader) additionTo(o *original, row originalRow) (*addition, error) {
	child := childRef{o.Definition.Name, row.object.Key, partName(o.Plan, row.part)}
	a := r.additions[child]
	if a == nil {
		rows := row.object.Rows[row.part]
		a = &addition{planID: o.ID, fields: o.Sources[row.part].Fields, sourceRows: system.FromSource(rows), earlier: map[string]system.Row{}}
		for _, other := range rows {
			if other.Added {
				a.earlier[other.ID] = other.Values
			}
		}
		r.additions[child] = a
	}
	if a.planID != o.ID {
		return nil, fmt.Errorf("lines of two runs add rows to %s of this object. Keep those of the later run", child.name)
	}
	return a, nil
}

// addRow takes a line that has no original. Its row has only an object and a part.
func (r *reader) addRow(e *edited, l line, o *original, row originalRow) error {
	if row.part <= 0 || len(o.Sources[row.part].Fields) == 0 {
		return fmt.Errorf("a row can be added only to a child that has rows of its own, and %q is none. %s", e.own(l, columnPart), o.childrenWithRows())
	}
	schema := o.Sources[row.part]
	row.Values = make(system.Row, len(schema.Fields))
	values, err := o.valuesIn(e, l, row)
	if err != nil {
		return err
	} else if o.isBlank(row.part, values) {
		return fmt.Errorf("the new row has no value. Fill in the columns whose names begin with %s, or delete the line", system.Qualified(partName(o.Plan, row.part), ""))
	}
	if err := o.joinToRoot(row, values); err != nil {
		return err
	}
	a, err := r.additionTo(o, row)
	if err != nil {
		return err
	}
	for _, other := range row.object.Rows[row.part][:a.sourceRows] {
		if o.haveSameKey(row.part, other.Values, values) {
			return fmt.Errorf("the new row has the same %s as row %s. Change that row's line instead", strings.Join(system.Names(schema.Key()), " and "), system.ShowKey(other.ID))
		}
	}
	if slices.ContainsFunc(a.rows, func(other system.Row) bool { return o.haveSameKey(row.part, other, values) }) {
		return fmt.Errorf("another new row has the same %s. Keep one of them", strings.Join(system.Names(schema.Key()), " and "))
	}
	a.rows = append(a.rows, values)
	return nil
}

// changeAddedRow takes the line of a row that an earlier correction has added. Emptying its cells takes it out.
func (r *reader) changeAddedRow(o *original, row originalRow, values system.Row) error {
	if slices.Equal(values, row.Values) {
		return nil
	}
	a, err := r.additionTo(o, row)
	if err != nil {
		return err
	}
	delete(a.earlier, row.ID)
	if o.isBlank(row.part, values) {
		return nil
	}
	a.rows = append(a.rows, values)
	return o.joinToRoot(row, values)
}

func (o *original) childrenWithRows() string {
	var names []string
	for p, schema := range o.Sources {
		if p > 0 && len(schema.Fields) > 0 {
			names = append(names, partName(o.Plan, p))
		}
	}
	if len(names) == 0 {
		return "This migration has no such child"
	}
	return "Write one of these in the column " + columnPart + ": " + strings.Join(names, ", ")
}

// isBlank reports whether a row has nothing but what ties it to its root.
func (o *original) isBlank(part int, values system.Row) bool {
	for i, field := range o.Sources[part].Fields {
		if _, joins := o.Definition.Children[part-1].Join[field.Name]; !joins && !abap.IsInitial(field, values[i]) {
			return false
		}
	}
	return true
}

// haveSameKey is false where SQL has shaped the rows, because they may then have only a part of their table's key.
func (o *original) haveSameKey(part int, a, b system.Row) bool {
	for i, field := range o.Sources[part].Fields {
		if field.Key && abap.Canonical(field, a[i]) != abap.Canonical(field, b[i]) {
			return false
		}
	}
	return len(o.Sources[part].Key()) > 0 && o.Definition.Children[part-1].SQL == ""
}

// joinToRoot fills in the fields that tie a row to its root.
func (o *original) joinToRoot(row originalRow, values system.Row) error {
	child, schema := o.Definition.Children[row.part-1], o.Sources[row.part]
	for _, name := range slices.Sorted(maps.Keys(child.Join)) {
		own, inRoot := schema.Index(name), o.Sources[0].Index(child.Join[name])
		var joined string
		switch siblings := row.object.Rows[row.part]; {
		case own < 0:
			continue
		case len(siblings) > 0:
			joined = siblings[0].Values[own]
		case inRoot >= 0:
			joined = row.object.Rows[0][0].Values[inRoot]
		default:
			continue
		}
		if !abap.IsInitial(schema.Fields[own], values[own]) && abap.WithoutZeros(values[own]) != abap.WithoutZeros(joined) {
			return fmt.Errorf("column %s has %q, but the rows of this object have %q. Empty the cell, or correct the key", system.Qualified(child.Name, name), values[own], joined)
		}
		values[own] = joined
	}
	return nil
}

// corrections numbers the rows by their values, so that the order of lines changes nothing.
func (a *addition) corrections(child childRef) (all []spec.Correction) {
	blank := spec.Correction{Key: string(child.key), Part: child.name, Added: true, SourceRows: a.sourceRows}
	rows := slices.AppendSeq(a.rows, maps.Values(a.earlier))
	if len(rows) == 0 {
		return []spec.Correction{blank}
	}
	slices.SortFunc(rows, slices.Compare)
	for r, values := range rows {
		for i, field := range a.fields {
			if values[i] != "" && values[i] != abap.Canonical(field, "") {
				edit := blank
				edit.Row, edit.Field, edit.To = newRow+" "+strconv.Itoa(r+1), field.Name, values[i]
				all = append(all, edit)
			}
		}
	}
	return all
}
