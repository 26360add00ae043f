package reader

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// completeFloats accepts a float that has all its digits. One with fewer may be
// rounded, and counts only if the database says that it is exact. One list serves
// for many rows: a row that equals a value of the list is shown as that value.
func (n numberColumn) completeFloats(ctx context.Context, rows []system.Row) error {
	var short []system.Row
	values := make([]string, len(rows))
	asked := map[string]bool{}
	for i, row := range rows {
		// The user's format may have a decimal comma.
		shown := strings.Replace(row[n.position], ",", ".", 1)
		var err error
		if values[i], err = abap.Fit(n.field, shown); err != nil {
			return n.unreadable(row)
		}
		if mantissa, _, scientific := strings.Cut(shown, "E"); !scientific || len(strings.Map(keepDigit, mantissa)) < abap.FloatDigits {
			short, asked[abap.Scientific(values[i])] = append(short, row), true
		}
	}
	exact := rowCounts{}
	for list := range slices.Chunk(slices.Sorted(maps.Keys(asked)), valuesPerCall) {
		found, err := n.rowsWhere(ctx, filter.Expr{}, filter.In, list...)
		if err != nil {
			return err
		}
		maps.Copy(exact, found)
	}
	for _, row := range short {
		if !exact.take(n.shownNumber(row)) {
			return n.unreadable(row)
		}
	}
	for i, row := range rows {
		row[n.position] = values[i]
	}
	return nil
}
