package reader

import (
	"context"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// completeNumbers turns the numbers of one call's rows into their plain form.
// The classic function gives a number no room for its point and sign, and puts
// a * in place of the leading digits that do not fit; the next generation drops
// the trailing minus instead. A condition still sees the whole value, so the
// database is asked for what is missing.
func (t *table) completeNumbers(ctx context.Context, p page, where filter.Expr) error {
	for c := len(t.key); c < len(p.fields); c++ {
		column := numberColumn{table: t, field: p.fields[c], position: c, delimited: p.delimited, where: where}
		var err error
		if column.field.Type == spec.Fltp {
			err = column.completeFloats(ctx, p.rows)
		} else if abap.IsNumber(column.field.Type) && !p.delimited {
			err = column.completeSlots(ctx, p)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// numberColumn is one column of a page, and the way in which the page was read.
type numberColumn struct {
	*table
	field     spec.Field
	position  int
	delimited bool
	where     filter.Expr
}

func (n numberColumn) completeSlots(ctx context.Context, p page) error {
	var starred, unsigned []system.Row
	for _, row := range p.rows {
		shown := row[n.position]
		if strings.HasPrefix(strings.TrimSpace(shown), "*") {
			starred = append(starred, row)
			continue
		}
		number, err := abap.Fit(n.field, shown)
		switch {
		case err != nil || lacksDecimals(n.field, shown):
			return n.unreadable(row)
		case p.mayLackSign(n.position, shown):
			unsigned = append(unsigned, row)
		default:
			row[n.position] = number
		}
	}
	if err := n.restoreSigns(ctx, unsigned); err != nil {
		return err
	}
	return n.restoreDigits(ctx, starred)
}

func (n numberColumn) unreadable(row system.Row) error {
	return n.table.unreadable(row, n.field, row[n.position])
}

// shownNumber is a row with its number as it was shown. An answer about a row whose
// number has changed since must not complete the old one.
type shownNumber struct {
	key   system.Key
	shown string
}

func (n numberColumn) shownNumber(row system.Row) shownNumber {
	return shownNumber{n.keyOf(row), strings.TrimSpace(row[n.position])}
}

// rowCounts counts rows, since a view's key need not be unique.
type rowCounts map[shownNumber]int

func (t rowCounts) take(s shownNumber) bool {
	if t[s] == 0 {
		return false
	}
	t[s]--
	return true
}

// rowsWhere returns the rows, among those being read, whose number meets a comparison.
func (n numberColumn) rowsWhere(ctx context.Context, scope filter.Expr, op filter.Op, values ...string) (rowCounts, error) {
	p, err := n.fetch(ctx, request{
		group: group{fields: append(n.keys.fields, n.field), delimited: n.delimited},
		where: filter.AllOf(n.where, scope, filter.Compare(n.field.Name, op, values...)),
	})
	if err != nil {
		return nil, err
	}
	n.position = len(n.key)
	found := make(rowCounts, len(p.rows))
	for _, row := range p.rows {
		found[n.shownNumber(row)]++
	}
	return found, nil
}

func (n numberColumn) restoreSigns(ctx context.Context, rows []system.Row) error {
	if len(rows) == 0 {
		return nil
	}
	negative, err := n.rowsWhere(ctx, filter.Expr{}, filter.Less, "0")
	if err != nil {
		return err
	}
	positive, err := n.rowsWhere(ctx, filter.Expr{}, filter.GreaterEqual, "0")
	if err != nil {
		return err
	}
	for _, row := range rows {
		seen := n.shownNumber(row)
		// In both or in neither: the key is not unique, or the row has just changed.
		if (negative[seen] > 0) == (positive[seen] > 0) {
			return n.unreadable(row)
		}
		if negative[seen] > 0 {
			seen.shown += "-"
		}
		row[n.position] = abap.Canonical(n.field, seen.shown)
	}
	return nil
}

// restoreDigits finds one row's value by bisection, then gives it to every row
// that looks the same and that the database says has it. Small fields overflow
// in many rows with few distinct values.
func (n numberColumn) restoreDigits(ctx context.Context, rows []system.Row) error {
	alike := rowCounts{}
	for _, row := range rows {
		alike[n.shownNumber(row)]++
	}
	for len(rows) > 0 {
		value, err := n.bisect(ctx, rows[0])
		if err != nil {
			return err
		}
		confirmed, err := n.rowsWhere(ctx, filter.Expr{}, filter.Equal, value)
		if err != nil {
			return err
		}
		var rest []system.Row
		for i, row := range rows {
			switch seen := n.shownNumber(row); {
			case confirmed[seen] == alike[seen]:
				row[n.position] = value
			case i == 0:
				return n.unreadable(row)
			default:
				rest = append(rest, row)
			}
		}
		rows = rest
	}
	return nil
}

// bisect searches for the digits behind the star. The result is a candidate until it is confirmed.
func (n numberColumn) bisect(ctx context.Context, row system.Row) (string, error) {
	seen := n.shownNumber(row)
	holds := func(op filter.Op, value string) (bool, error) {
		found, err := n.rowsWhere(ctx, equalTo(n.key, row[:len(n.key)]), op, value)
		return found[seen] > 0, err
	}
	tail, negative := strings.CutSuffix(seen.shown[1:], "-")
	if seen.shown == "*" {
		var err error
		if negative, err = holds(filter.Less, "0"); err != nil {
			return "", err
		}
	}
	tail = strings.Replace(tail, ".", "", 1)
	hidden := n.field.Length - len(tail)
	if hidden < 0 || (tail != "" && !abap.IsDigits(tail)) {
		return "", n.unreadable(row)
	}
	sign, atLeast := "", filter.GreaterEqual
	if negative {
		sign, atLeast = "-", filter.LessEqual
	}
	candidate := func(head int) (string, error) {
		value, err := abap.Shift(sign+strconv.Itoa(head)+tail, -n.field.Decimals)
		if err != nil {
			return "", err
		}
		return abap.Fit(n.field, value)
	}

	const mostHidden = 4 // the star, the point, the sign, and one to spare
	low, high := 0, 0
	for range min(hidden, mostHidden) {
		high = high*10 + 9
	}
	for low < high {
		middle := (low + high + 1) / 2
		var reached bool
		// A candidate that the field cannot hold is above its value.
		if value, unfit := candidate(middle); unfit == nil {
			var err error
			if reached, err = holds(atLeast, value); err != nil {
				return "", err
			}
		}
		if reached {
			low = middle
		} else {
			high = middle - 1
		}
	}
	value, err := candidate(low)
	if err != nil {
		return "", n.unreadable(row)
	}
	return value, nil
}
