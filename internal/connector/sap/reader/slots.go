package reader

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// slotMark stands between slots. The data may hold it too, so it never splits a
// row: it shows that SAP counts characters as the reader does.
const slotMark = "|"

// slot is where a field lies in a row, in UTF-16 units.
type slot struct{ from, to int }

// fetchSlots returns each field's slot without its padding.
func (t *table) fetchSlots(ctx context.Context, r request) (page, error) {
	out, err := t.call(ctx, r, rune(slotMark[0]))
	if err != nil {
		return page{}, err
	}
	lines, err := t.lines(out, t.function.output(out))
	if err != nil {
		return page{}, err
	}
	slots, lengths, err := t.slots(r.fields, out.Tables["FIELDS"])
	if err != nil {
		return page{}, err
	}
	p := page{group: r.group, rows: make([]system.Row, len(lines)), lengths: lengths}
	for i, line := range lines {
		var shifted int
		if p.rows[i], shifted = cut(line, slots); shifted >= 0 {
			return page{}, t.errorf("row %s: field %s is not where %s says it is, as happens with multi-byte text on a non-Unicode system",
				t.rowName(p.rows[i]), r.fields[shifted].Name, t.function.Name)
		}
	}
	return p, nil
}

// slots lets each slot end where the next begins, since one generation understates the length of numbers.
func (t *table) slots(fields []spec.Field, layout []sap.Record) (slots []slot, lengths []int, err error) {
	positions, err := t.positions(fields, layout)
	if err != nil {
		return nil, nil, err
	}
	offsets := make([]int, len(layout))
	for i, entry := range layout {
		if offsets[i], err = strconv.Atoi(entry["OFFSET"]); err != nil || offsets[i] < 0 || offsets[i] >= t.function.rowWidth ||
			slices.Contains(offsets[:i], offsets[i]) {
			return nil, nil, t.errorf("field %s came back with the offset %q", entry["FIELDNAME"], entry["OFFSET"])
		}
	}
	starts := append(slices.Sorted(slices.Values(offsets)), t.function.rowWidth+len(slotMark))
	for _, position := range positions {
		from := offsets[position]
		length, _ := strconv.Atoi(layout[position]["LENGTH"]) // 0 only makes more numbers doubtful
		slots = append(slots, slot{from, starts[slices.Index(starts, from)+1] - len(slotMark)})
		lengths = append(lengths, length)
	}
	return slots, lengths, nil
}

// cut slices a row by position. Leading blanks are data. It also returns a slot that lacks its mark, or -1.
func cut(line string, slots []slot) (row system.Row, shifted int) {
	slice := func(from, to int) string { return line[min(from, len(line)):min(to, len(line))] }
	if utf8.RuneCountInString(line) != len(line) {
		units := utf16.Encode([]rune(line))
		slice = func(from, to int) string {
			return string(utf16.Decode(units[min(from, len(units)):min(to, len(units))]))
		}
	}
	row, shifted = make(system.Row, len(slots)), -1
	for i, s := range slots {
		if shifted < 0 && s.from > 0 && slice(s.from-len(slotMark), s.from) != slotMark {
			shifted = i
		}
		row[i] = strings.TrimRight(slice(s.from, s.to), " ")
	}
	return row, shifted
}

// checkKeys turns the numbers in a page's keys into their plain form, unless one may be cut.
func (t *table) checkKeys(p page) error {
	for i, field := range t.key {
		if !abap.IsNumber(field.Type) {
			continue
		}
		for _, row := range p.rows {
			number, err := abap.Fit(field, row[i])
			if err != nil || p.mayLackSign(i, row[i]) || lacksDecimals(field, row[i]) {
				return t.errorf("row %s: field %s, a part of the key, came back as %q, which may not be its whole value",
					t.rowName(row), field.Name, strings.TrimSpace(row[i]))
			}
			row[i] = number
		}
	}
	return nil
}

// mayLackSign reports whether a number fills a slot of the kind that is cut on the right.
func (p page) mayLackSign(column int, shown string) bool {
	digits := len(strings.TrimSpace(shown))
	return digits > p.fields[column].Length && digits >= p.lengths[column] && !strings.HasSuffix(shown, "-")
}

// lacksDecimals reports whether a slot that is cut on the right has lost digits.
// That happens where all digits are decimals, as the leading zero needs room too.
func lacksDecimals(field spec.Field, shown string) bool {
	_, decimals, _ := strings.Cut(strings.TrimRight(shown, " -"), ".")
	return len(decimals) < field.Decimals
}
