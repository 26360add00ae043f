package bapi

import (
	"slices"
	"strconv"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// rows holds one table's rows of a document that is being edited.
type rows []ddic.Record

func matches(row ddic.Record, wanted ddic.Row) bool {
	for name, value := range wanted {
		if row.Get(name) != value {
			return false
		}
	}
	return true
}

func (r rows) where(wanted ddic.Row) rows {
	return slices.DeleteFunc(slices.Clone(r), func(row ddic.Record) bool { return !matches(row, wanted) })
}

func (r rows) find(wanted ddic.Row) (ddic.Record, bool) {
	if i := slices.IndexFunc(r, func(row ddic.Record) bool { return matches(row, wanted) }); i >= 0 {
		return r[i], true
	}
	return ddic.Record{}, false
}

func (r *rows) remove(wanted ddic.Row) {
	*r = slices.DeleteFunc(*r, func(row ddic.Record) bool { return matches(row, wanted) })
}

// next returns the number that follows the highest in a field.
func (r rows) next(field string, step int) string {
	highest := 0
	for _, row := range r {
		number, _ := strconv.Atoi(row.Get(field)) // blank digits count as zero
		highest = max(highest, number)
	}
	return strconv.Itoa(highest + step)
}

func (r rows) clone() rows {
	copies := make(rows, len(r))
	for i, row := range r {
		copies[i] = row.Clone()
	}
	return copies
}

func (r rows) setAll(field, value string) {
	for _, row := range r {
		row.Set(field, value)
	}
}
