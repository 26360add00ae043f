package reader

import (
	"context"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/abap"
	"github.com/sapmigrate/sapmigrate/internal/filter"
	"github.com/sapmigrate/sapmigrate/internal/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// completeNumbers turns the numbers of one call's rows into their plain form.
// The classic function gives a number no room for its point and sign, and puts
// a * in place of the leading digits that do not fit; the next generation drops
// the trailing minus instead. A condition still sees the whole value, so the
// database is asked for what is missing.
func (t *table) completeNumbers(ctx context.Context, fields []spec.Field, rows []system.Row, where filter.Expr) error {
	for c := len(t.key); c < len(fields); c++ {
		if !abap.IsNumber(fields[c].Type) {
			continue
		}
		column := numberColumn{table: t, field: fields[c], position: c, where: where}
		var starred, unsigned []system.Row
		for _, row := range rows {
			if strings.HasPrefix(strings.TrimSpace(row[c]), "*") {
				starred = append(starred, row)
				continue
			}
			if mayLackSign(fields[c], row[c]) {
				unsigned = append(unsigned, row)
			}
			number, err := abap.Fit(fields[c], row[c])
			if err != nil || lacksDecimals(fields[c], row[c]) {
				return column.unreadable(row)
			}
			row[c] = number
		}
		if err := column.restoreSigns(ctx, unsigned); err != nil {
			return err
		}
		if err := column.restoreDigits(ctx, starred); err != nil {
			return err
		}
	}
	return nil
}

// mayLackSign reports whether a number fills the narrowest slot that is cut on the right.
func mayLackSign(field spec.Field, shown string) bool {
	return len(strings.TrimSpace(shown)) > field.Length && !strings.HasSuffix(shown, "-")
}

// lacksDecimals reports whether a slot that is cut on the right has lost digits.
// That happens where all digits are decimals, as the leading zero needs room too.
func lacksDecimals(field spec.Field, shown string) bool {
	_, decimals, hasPoint := strings.Cut(strings.TrimRight(shown, " -"), ".")
	return hasPoint && len(decimals) < field.Decimals
}

type numberColumn struct {
	*table
	field    spec.Field
	position int
	where    filter.Expr
}

func (n numberColumn) unreadable(row system.Row) error {
	return n.errorf("row %s: field %s came back as %q, and its whole value could not be found out",
		n.keyOf(row), n.field.Name, strings.TrimSpace(row[n.position]))
}

// keysWhere returns the keys of the rows, among those being read, whose number compares so.
func (n numberColumn) keysWhere(ctx context.Context, scope filter.Expr, op filter.Op, value string) (map[system.Key]bool, error) {
	fields := n.key
	if len(fields) == 0 {
		fields = []spec.Field{n.field}
	}
	rows, err := n.fetchKeyed(ctx, fields, filter.AllOf(n.where, scope, filter.Compare(n.field.Name, op, value)), noLimit)
	keys := make(map[system.Key]bool, len(rows))
	for _, row := range rows {
		keys[n.keyOf(row)] = true
	}
	return keys, err
}

func (n numberColumn) restoreSigns(ctx context.Context, rows []system.Row) error {
	if len(rows) == 0 {
		return nil
	}
	negative, err := n.keysWhere(ctx, filter.Expr{}, filter.Less, "0")
	if err != nil {
		return err
	}
	positive, err := n.keysWhere(ctx, filter.Expr{}, filter.GreaterEqual, "0")
	if err != nil {
		return err
	}
	for _, row := range rows {
		// In both or in neither: the key is not unique, or the row has just changed.
		if key := n.keyOf(row); negative[key] == positive[key] {
			return n.unreadable(row)
		} else if negative[key] {
			row[n.position] = "-" + row[n.position]
		}
	}
	return nil
}

// restoreDigits finds one row's value by bisection, then gives it to every row
// that looks the same and that the database says has it. Small fields overflow
// in many rows with few distinct values.
func (n numberColumn) restoreDigits(ctx context.Context, rows []system.Row) error {
	seen := map[system.Key]bool{}
	for _, row := range rows {
		if seen[n.keyOf(row)] {
			return n.unreadable(row)
		}
		seen[n.keyOf(row)] = true
	}
	for len(rows) > 0 {
		first, shown := rows[0], rows[0][n.position]
		value, err := n.bisect(ctx, first)
		if err != nil {
			return err
		}
		confirmed, err := n.keysWhere(ctx, filter.Expr{}, filter.Equal, value)
		if err != nil {
			return err
		}
		if !confirmed[n.keyOf(first)] {
			return n.unreadable(first)
		}
		var rest []system.Row
		for _, row := range rows {
			if row[n.position] == shown && confirmed[n.keyOf(row)] {
				row[n.position] = value
			} else {
				rest = append(rest, row)
			}
		}
		rows = rest
	}
	return nil
}

// bisect searches for the digits behind the star. The result is a candidate until it is confirmed.
func (n numberColumn) bisect(ctx context.Context, row system.Row) (string, error) {
	tail, negative := strings.CutSuffix(strings.TrimSpace(row[n.position])[1:], "-")
	tail = strings.Replace(tail, ".", "", 1)
	hidden := n.field.Length - len(tail)
	if hidden < 1 || (tail != "" && !abap.IsDigits(tail)) {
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
			keys, err := n.keysWhere(ctx, equalTo(system.Names(n.key), row[:len(n.key)]), atLeast, value)
			if err != nil {
				return "", err
			}
			reached = keys[n.keyOf(row)]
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
