package valuecheck

import (
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// field is a column of a layout, with its place in the dictionary.
type field struct {
	system.ColumnRef
	// table and dictionaryName are empty if the place is not known.
	table, dictionaryName string
	entry                 spec.FieldMapping
	kind                  spec.Field
	origin                string
	derived               bool
	// lookedUp means that the value comes from a key map or from a table, and so may name another migration's object.
	lookedUp bool
}

func (f *field) name() string { return f.table + "-" + f.dictionaryName }

// valueIn returns the field's value for a row of its own part or, if it is the root's, of any part.
func (f *field) valueIn(object system.Object, row system.Row) string {
	if f.Part == 0 {
		return object.Root()[f.Column]
	}
	return row[f.Column]
}

// fields holds the columns of a layout.
type fields struct {
	layout *system.Layout
	all    []*field
}

// fieldsOf places a column by its entry's checked_as or else, if inOwnTable is set, where it is stored.
func fieldsOf(def spec.Definition, layout *system.Layout, inOwnTable bool) fields {
	found := fields{layout: layout}
	for p, part := range layout.Parts {
		entries := def.FieldMapping
		if p > 0 {
			entries = def.Children[p-1].FieldMapping
		}
		for c, column := range part.Columns {
			f := &field{ColumnRef: system.ColumnRef{Part: p, Column: c}, entry: entryOf(column, entries), kind: column.Type, origin: column.Origin, derived: column.Derived}
			f.table, f.dictionaryName = f.entry.CheckedAsField()
			if f.table == "" && inOwnTable && column.Stored != "" && column.Type.Type != spec.Clnt {
				f.table, f.dictionaryName = part.Table, column.Stored
			}
			f.lookedUp = slices.ContainsFunc(f.entry.Transform, func(t spec.Transform) bool {
				return t.Config.Migration != "" || t.Config.From != nil || (t.Config.Map != nil && t.Config.Map.From != nil)
			})
			found.all = append(found.all, f)
		}
	}
	return found
}

// entryOf returns the definition's entry for a column. Of an entry's two columns, only the stored one gets it.
func entryOf(column system.Column, entries []spec.FieldMapping) spec.FieldMapping {
	source := column.Origin[strings.LastIndex(column.Origin, ".")+1:]
	for _, isIt := range []func(spec.FieldMapping) bool{
		func(line spec.FieldMapping) bool {
			return column.Stored != "" && strings.EqualFold(line.TargetField, column.Stored)
		},
		func(line spec.FieldMapping) bool {
			return line.TargetField == "" && column.Input != "" && line.BAPIField == column.Input
		},
		func(line spec.FieldMapping) bool {
			return line.IsPairedByName() && column.Stored != "" && line.SourceField == source
		},
	} {
		if at := slices.IndexFunc(entries, isIt); at >= 0 {
			return entries[at]
		}
	}
	return spec.FieldMapping{}
}

func (fs fields) first(part int, matches func(*field) bool) *field {
	for _, f := range fs.all {
		if f.Part == part && matches(f) {
			return f
		}
	}
	return nil
}

// find returns the column that holds a field of the dictionary for the rows of a part, or nil.
// assigned means that there is none because the target chooses the value when it creates the object.
func (fs fields) find(part int, table, name string) (found *field, assigned bool) {
	isIt := func(f *field) bool { return f.table == table && f.dictionaryName == name }
	if own := fs.layout.Parts[part]; part > 0 {
		if found = fs.first(part, isIt); found != nil {
			return found, false
		}
		if hops := len(own.Path); own.Table == table && hops > 0 && slices.Contains(own.Path[hops-1].Fields, name) {
			// The field ties the row to its object, by a value of the root or by a number that the target gives.
			if hop := own.Path[hops-1]; hops == 1 {
				found, _ = fs.find(0, fs.layout.Parts[0].Table, hop.ParentFields[slices.Index(hop.Fields, name)])
			}
			return found, found == nil
		}
	}
	if table == fs.layout.Parts[0].Table && slices.ContainsFunc(fs.layout.Key, func(k system.KeyField) bool { return k.Field.Name == name && k.Column == system.Assigned }) {
		return nil, true
	}
	return fs.first(0, isIt), false
}

func (fs fields) isKey(f *field) bool {
	return f.Part == 0 && slices.ContainsFunc(fs.layout.Key, func(k system.KeyField) bool { return k.Column == f.Column })
}

// fills reports whether the objects have rows of a table.
func (fs fields) fills(table string) bool {
	return slices.ContainsFunc(fs.all, func(f *field) bool { return f.table == table })
}
