package reader

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sapmigrate/sapmigrate/internal/abap"
	"github.com/sapmigrate/sapmigrate/internal/fault"
	"github.com/sapmigrate/sapmigrate/internal/filter"
	"github.com/sapmigrate/sapmigrate/internal/sap"
	"github.com/sapmigrate/sapmigrate/internal/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

const noLimit = 0

// fetch makes one call and returns each field's slot without its padding.
// With a limit, the rows are any of those that match.
func (t *table) fetch(ctx context.Context, fields []spec.Field, where filter.Expr, limit int) ([]system.Row, error) {
	lines, err := optionLines(where)
	if err != nil {
		return nil, t.errorf("%w", err)
	}
	out, err := t.system.Call(ctx, t.function.Function, sap.Params{
		Values: sap.Record{"QUERY_TABLE": t.name, "ROWCOUNT": strconv.Itoa(limit)},
		Tables: map[string][]sap.Record{
			"OPTIONS": column("TEXT", lines),
			"FIELDS":  column("FIELDNAME", system.Names(fields)),
			"DATA":    nil,
		},
	})
	if err != nil {
		return nil, t.explain(err)
	}
	data, answered := out.Tables["DATA"]
	if !answered {
		return nil, t.errorf("the answer of %s lacks its rows", t.function.Name)
	}
	slots, err := t.slots(fields, out.Tables["FIELDS"])
	if err != nil {
		return nil, err
	}
	rows := make([]system.Row, len(data))
	for i, record := range data {
		rows[i] = cut(record["WA"], slots)
	}
	return rows, nil
}

func column(name string, values []string) []sap.Record {
	records := make([]sap.Record, len(values))
	for i, value := range values {
		records[i] = sap.Record{name: value}
	}
	return records
}

func (t *table) explain(err error) error {
	switch {
	case sap.Raised(err, "NOT_AUTHORIZED"):
		return t.errorf("%w", ErrNotAuthorized)
	case sap.Raised(err, "TABLE_WITHOUT_DATA"):
		return t.errorf("it is a structure and holds no rows, or a field cannot be read (TABLE_WITHOUT_DATA)")
	case fault.IsPermanent(err) && !errors.Is(err, sap.ErrLogon):
		return fault.Permanentf("reading %s: %w", t.name, err)
	}
	return err
}

// slot is where a field lies in a row, in UTF-16 units.
type slot struct{ from, to int }

// slots finds the fields by name, since one generation of the function reorders
// them and drops some. A slot ends where the next begins, since that same
// generation understates the length of numbers.
func (t *table) slots(fields []spec.Field, layout []sap.Record) ([]slot, error) {
	offsets := map[string]int{}
	var starts []int
	for _, entry := range layout {
		offset, err := strconv.Atoi(entry["OFFSET"])
		if err != nil || offset < 0 {
			return nil, t.errorf("field %s came back with the offset %q", entry["FIELDNAME"], entry["OFFSET"])
		}
		offsets[entry["FIELDNAME"]] = offset
		starts = append(starts, offset)
	}
	starts = append(starts, maxRowWidth)
	slices.Sort(starts)
	slots := make([]slot, len(fields))
	for i, field := range fields {
		offset, returned := offsets[field.Name]
		if !returned || offset >= maxRowWidth {
			return nil, t.errorf("%s left out the field %s", t.function.Name, field.Name)
		}
		slots[i] = slot{offset, starts[slices.Index(starts, offset)+1]}
	}
	return slots, nil
}

// cut slices a row by position: a delimiter could also be in the data. Leading blanks are data too.
func cut(line string, slots []slot) system.Row {
	slice := func(from, to int) string { return line[min(from, len(line)):min(to, len(line))] }
	if utf8.RuneCountInString(line) != len(line) {
		units := utf16.Encode([]rune(line))
		slice = func(from, to int) string {
			return string(utf16.Decode(units[min(from, len(units)):min(to, len(units))]))
		}
	}
	row := make(system.Row, len(slots))
	for i, s := range slots {
		row[i] = strings.TrimRight(slice(s.from, s.to), " ")
	}
	return row
}

// fetchKeyed is fetch for fields that begin with the key. It makes the key's
// values comparable between calls and usable in conditions.
func (t *table) fetchKeyed(ctx context.Context, fields []spec.Field, where filter.Expr, limit int) ([]system.Row, error) {
	rows, err := t.fetch(ctx, fields, where, limit)
	if err != nil {
		return nil, err
	}
	for i, field := range t.key {
		if !abap.IsNumber(field.Type) {
			continue
		}
		for _, row := range rows {
			number, err := abap.Fit(field, row[i])
			if err != nil || (abap.IsPacked(field.Type) && mayLackSign(field, row[i])) {
				return nil, t.errorf("row %s: the key field %s came back as %q, which may not be its whole value",
					system.KeyOf(row[:len(t.key)]), field.Name, strings.TrimSpace(row[i]))
			}
			row[i] = number
		}
	}
	return rows, nil
}
