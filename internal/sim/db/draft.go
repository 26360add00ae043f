package db

import (
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// Draft shows the database as it will be after some changes. It serves one caller.
type Draft struct {
	database *Database
	// pending holds the last change of each row, by table.
	pending map[string][]Change
}

// NewDraft returns a draft without changes.
func (d *Database) NewDraft() *Draft { return &Draft{database: d, pending: map[string][]Change{}} }

func (d *Draft) positionOf(row ddic.Record) int {
	return slices.IndexFunc(d.pending[row.Name], func(c Change) bool { return slices.Equal(c.Row.Key(), row.Key()) })
}

func (d *Draft) record(change Change) {
	name := change.Row.Name
	if at := d.positionOf(change.Row); at >= 0 {
		d.pending[name][at] = change
	} else {
		d.pending[name] = append(d.pending[name], change)
	}
}

// Put inserts or replaces rows, which must not be changed afterwards.
func (d *Draft) Put(rows ...ddic.Record) {
	for _, row := range rows {
		d.record(Change{Modify, row})
	}
}

// Remove deletes rows.
func (d *Draft) Remove(rows ...ddic.Record) {
	for _, row := range rows {
		d.record(Change{Delete, row})
	}
}

// Holds reports whether there is a row with this row's key.
func (d *Draft) Holds(row ddic.Record) bool {
	if at := d.positionOf(row); at >= 0 {
		return d.pending[row.Name][at].Operation != Delete
	}
	return d.database.Holds(row)
}

// Matching is that of the database, with the changes.
func (d *Draft) Matching(name string, wanted ...Equal) []ddic.Record {
	rows := slices.DeleteFunc(d.database.Matching(name, wanted...), func(row ddic.Record) bool { return d.positionOf(row) >= 0 })
	for _, change := range d.pending[name] {
		if change.Operation != Delete && Meets(change.Row, wanted) {
			rows = append(rows, change.Row)
		}
	}
	slices.SortFunc(rows, func(a, b ddic.Record) int { return slices.Compare(a.Key(), b.Key()) })
	return rows
}

// Changes returns what the draft has changed. Each row occurs once, so their order does not matter.
func (d *Draft) Changes() []Change {
	var all []Change
	for _, changes := range d.pending {
		all = append(all, changes...)
	}
	return all
}
