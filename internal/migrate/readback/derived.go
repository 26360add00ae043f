package readback

import (
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// Values is a set of values, each at its place in the target.
type Values map[value]bool

type value struct{ row, field, text string }

// ValuesOf returns the values that the target must store for an object's rows, which may be nil.
func ValuesOf(layout *system.Layout, rows [][]system.Row) Values {
	values := Values{}
	for p, partRows := range rows {
		part := layout.Parts[p]
		for _, row := range partRows {
			for _, c := range part.StoredColumns() {
				values[value{part.RowID(row), part.Columns[c].Stored, row[c]}] = true
			}
		}
	}
	return values
}

// withoutDerived blanks, in place, the values that the target has filled in by itself.
func withoutDerived(part system.Part, sent, actual system.Row, replaced Values) system.Row {
	for c, column := range part.Columns {
		if column.Derived && abap.IsInitial(column.Type, sent[c]) && !replaced[value{part.RowID(sent), column.Stored, actual[c]}] {
			actual[c] = sent[c]
		}
	}
	return actual
}
