package readback

import (
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// What a difference says of a whole row.
const (
	aRow  = "a row"
	noRow = "no row"
)

// HasAllSentRows reports whether the copy differs, if at all, only by child rows that were not sent.
func (c Copy) HasAllSentRows() bool {
	return !slices.ContainsFunc(c.Differences, func(d spec.Difference) bool { return d.Field != "" || d.Expected != noRow })
}

// asColumns returns sent with the given columns replaced by what the target stores.
func asColumns(part system.Part, sent system.Row, stored record, columns []int) system.Row {
	row := slices.Clone(sent)
	for _, c := range columns {
		column := part.Columns[c]
		row[c] = abap.Canonical(column.Type, stored.values[slices.Index(stored.fields, column.Stored)])
	}
	return row
}

// compare adds one part to the copy. Each stored row is paired with at most one sent row.
func (c *Copy) compare(part system.Part, isChild bool, sent []system.Row, sought Sought, stored []record) {
	columns := part.StoredColumns()
	if isChild && len(columns) == 0 {
		c.Rows = append(c.Rows, nil)
		return
	}
	note := func(row system.Row, field, expected, found string) {
		c.Differences = append(c.Differences, spec.Difference{
			TargetKey: string(system.KeyOf(c.Key)), Table: part.Table, Row: part.RowName(row),
			Field: field, Expected: expected, Found: found,
		})
	}
	blank := make(system.Row, len(part.Columns))
	unpaired := map[system.Key][]record{}
	for _, row := range stored {
		id := system.KeyOf(asColumns(part, blank, row, part.MatchOn).Pick(part.MatchOn))
		unpaired[id] = append(unpaired[id], row)
	}
	take := func(row system.Row, fits func(record) bool) (record, bool) {
		id := system.KeyOf(row.Pick(part.MatchOn))
		at := slices.IndexFunc(unpaired[id], fits)
		if at < 0 {
			return record{}, false
		}
		taken := unpaired[id][at]
		unpaired[id] = slices.Delete(unpaired[id], at, at+1)
		return taken, true
	}

	// Equal rows are paired first, so that one wrong row among several of one id is one difference.
	var found, unequal []system.Row
	sentIDs := map[system.Key]bool{}
	for _, row := range sent {
		sentIDs[system.KeyOf(row.Pick(part.MatchOn))] = true
		if _, equal := take(row, func(r record) bool { return slices.Equal(asColumns(part, row, r, columns), row) }); equal {
			found = append(found, row)
		} else {
			unequal = append(unequal, row)
		}
	}
	asCompared := func(row system.Row, r record) system.Row {
		return withoutDerived(part, row, asColumns(part, row, r, columns), sought.Replaced)
	}
	// Rows with derived values come next, so that none takes the partner of a row that was sent with that value.
	unequal = slices.DeleteFunc(unequal, func(row system.Row) bool {
		_, equal := take(row, func(r record) bool { return slices.Equal(asCompared(row, r), row) })
		if equal {
			found = append(found, row)
		}
		return equal
	})
	for _, row := range unequal {
		partner, paired := take(row, func(record) bool { return true })
		if !paired {
			note(row, "", aRow, noRow)
			continue
		}
		actual := asCompared(row, partner)
		found = append(found, actual)
		for _, column := range columns {
			if actual[column] != row[column] {
				note(row, part.Columns[column].Stored, row[column], actual[column])
				c.Differences[len(c.Differences)-1].Stored = part.Columns[column].Type.Type == spec.Curr
			}
		}
	}
	// A second row beside one that was sent, such as a price applied twice, is wrong in any table. So is one that only an earlier plan has sent.
	for _, row := range stored {
		surplus := asColumns(part, blank, row, columns)
		if !part.Exclusive && !sentIDs[system.KeyOf(surplus.Pick(part.MatchOn))] && !slices.Contains(sought.Dropped, part.RowID(surplus)) {
			continue
		}
		if _, left := take(surplus, func(r record) bool { return slices.Equal(r.values, row.values) }); left {
			found = append(found, surplus)
			note(surplus, "", noRow, aRow)
		}
	}
	c.Rows = append(c.Rows, found)
}
