package valuecheck

import (
	"hash/maphash"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// filler is a part of a migration whose rows become rows of a check table.
type filler struct {
	table *checkTable
	part  int
	// columns has one for each position of a key. It is nil where the part does not say what the row will hold.
	columns []*field
}

func fillersOf(table *checkTable, fs fields) (fillers []*filler) {
	for part := range fs.layout.Parts {
		if fs.first(part, func(f *field) bool { return f.table == table.name }) == nil {
			continue
		}
		f := &filler{table: table, part: part, columns: make([]*field, len(table.fields))}
		for i, held := range table.fields {
			f.columns[i], _ = fs.find(part, table.name, held.Name)
			if f.columns[i] == nil && i > 0 {
				f.columns[i] = fs.first(0, func(other *field) bool { return other.dictionaryName == held.Name })
			}
		}
		if f.columns[0] != nil {
			fillers = append(fillers, f)
		}
	}
	return fillers
}

func (f *filler) valueIn(object system.Object, row system.Row, position int) string {
	column := f.columns[position]
	return column.inFormOf(f.table.fields[position], column.valueIn(object, row))
}

// creates reports whether one of an object's own rows has a key.
func (f *filler) creates(k key, object system.Object) bool {
	return slices.ContainsFunc(object.Rows[f.part], func(row system.Row) bool {
		for i, column := range f.columns {
			if column != nil && k.has(i) && f.valueIn(object, row, i) != k.values[i] {
				return false
			}
		}
		return true
	})
}

// expectedRows holds a filler's keys. A hash of 64 bits keeps them small, and makes a false match too rare to matter.
type expectedRows struct {
	*filler
	// migration is empty for the one that is checked.
	migration string
	seed      maphash.Seed
	// keys holds each whole key, and values each checked value alone, for a key with open positions.
	keys, values map[uint64]struct{}
}

func (e *expectedRows) hash(valueAt func(position int) string) uint64 {
	var h maphash.Hash
	h.SetSeed(e.seed)
	for i, column := range e.columns {
		if column != nil {
			maphash.WriteComparable(&h, valueAt(i))
		}
	}
	return h.Sum64()
}

func (e *expectedRows) add(object system.Object) {
	for _, row := range object.Rows[e.part] {
		e.keys[e.hash(func(i int) string { return e.valueIn(object, row, i) })] = struct{}{}
		if len(e.columns) > 1 {
			e.values[maphash.String(e.seed, e.valueIn(object, row, 0))] = struct{}{}
		}
	}
}

func (e *expectedRows) has(k key) (found bool) {
	if k.open != 0 {
		_, found = e.values[maphash.String(e.seed, k.value())]
	} else {
		_, found = e.keys[e.hash(func(i int) string { return k.values[i] })]
	}
	return found
}

// getsFromOwn reports whether the object itself, or another of its migration, creates a row with the key.
func (t *checkTable) getsFromOwn(k key, object system.Object) bool {
	return slices.ContainsFunc(t.own, func(e *expectedRows) bool { return e.has(k) || e.creates(k, object) })
}

// creatorOf names the earlier migration that creates a row with the key, if there is one. The table is nil for fixed values.
func (t *checkTable) creatorOf(k key) string {
	if t != nil {
		if at := slices.IndexFunc(t.earlier, func(e *expectedRows) bool { return e.has(k) }); at >= 0 {
			return t.earlier[at].migration
		}
	}
	return ""
}

// Expect counts the rows of one of the migration's objects as present for all its objects. It must not run beside Check.
func (c *Checker) Expect(object system.Object) {
	if c.expectOwn != nil {
		c.expectOwn(object)
	}
}

// ExpectFrom returns a function that is like Expect, for the objects of a migration that is loaded before this one.
// It returns nil if that migration creates no row of any check table.
func (c *Checker) ExpectFrom(def spec.Definition, layout *system.Layout) func(system.Object) {
	return c.expecter(fieldsOf(def, layout, true), def.Name)
}

func (c *Checker) expecter(fs fields, migration string) func(system.Object) {
	var all []*expectedRows
	for _, table := range c.tables {
		for _, f := range fillersOf(table, fs) {
			rows := &expectedRows{filler: f, migration: migration, seed: maphash.MakeSeed(), keys: map[uint64]struct{}{}, values: map[uint64]struct{}{}}
			all = append(all, rows)
			c.noteRead(fs.layout, f.columns...)
			if migration == "" {
				table.own = append(table.own, rows)
			} else {
				table.earlier = append(table.earlier, rows)
			}
		}
	}
	if len(all) == 0 {
		return nil
	}
	return func(object system.Object) {
		for _, rows := range all {
			rows.add(object)
		}
	}
}
