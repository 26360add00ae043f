package reader

import (
	"context"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/abap"
	"github.com/sapmigrate/sapmigrate/internal/filter"
	"github.com/sapmigrate/sapmigrate/internal/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

const maxRowWidth = 512

// textTypes are the types besides numbers that come back whole in a fixed slot.
var textTypes = []spec.DataType{spec.Char, spec.Numc, spec.Clnt, spec.Cuky, spec.Unit, spec.Dats, spec.Tims, "LANG", "ACCP"}

// width is the most that any generation of the function gives a field.
func width(fields ...spec.Field) int {
	const pointAndSign = 2
	total := 0
	for _, field := range fields {
		if total += field.Length; abap.IsNumber(field.Type) {
			total += pointAndSign
		}
	}
	return total
}

func (t *table) checkReadable() error {
	for _, field := range slices.Concat(t.key, t.fields) {
		if !abap.IsNumber(field.Type) && !slices.Contains(textTypes, field.Type) {
			return t.errorf("field %s is %s, which %s cuts or drops: leave the field out", field.Name, field.TypeText(), t.function.Name)
		}
		if !field.Key && width(t.key...)+width(field) > maxRowWidth {
			return t.errorf("field %s and the key are wider than the %d characters of a row: leave the field out", field.Name, maxRowWidth)
		}
	}
	return nil
}

// columnGroups spreads the fields over as many calls as they need. Each group begins with the key.
func (t *table) columnGroups() [][]spec.Field {
	groups := [][]spec.Field{slices.Clone(t.key)}
	for i, field := range t.fields {
		if slices.Contains(t.key, field) || slices.Index(t.fields, field) < i {
			continue
		}
		if width(groups[len(groups)-1]...)+width(field) > maxRowWidth {
			groups = append(groups, slices.Clone(t.key))
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], field)
	}
	return groups
}

// rows reads all rows that match, sorted by key. No snapshot spans the calls: a
// row that is inserted or deleted between them is left out, never patched together.
func (t *table) rows(ctx context.Context, where filter.Expr) ([]system.Row, error) {
	var joined []system.Row
	var columns []spec.Field
	for i, group := range t.columnGroups() {
		rows, err := t.fetchKeyed(ctx, group, where, noLimit)
		if err != nil {
			return nil, err
		}
		if err := t.completeNumbers(ctx, group, rows, where); err != nil {
			return nil, err
		}
		if i == 0 {
			joined, columns = rows, group
		} else if joined, err = t.join(joined, rows); err != nil {
			return nil, err
		} else {
			columns = append(columns, group[len(t.key):]...)
		}
		if len(joined) == 0 {
			return nil, nil
		}
	}
	slices.SortFunc(joined, t.compareKeys)

	positions := make([]int, len(t.fields))
	for i, field := range t.fields {
		positions[i] = slices.Index(columns, field)
	}
	for i, row := range joined {
		joined[i] = row.Pick(positions)
		for j, field := range t.fields {
			if field.Type == spec.Dats && joined[i][j] == "" {
				joined[i][j] = abap.NoDate
			}
		}
	}
	return joined, nil
}

func (t *table) keyOf(row system.Row) system.Key { return system.KeyOf(row[:len(t.key)]) }

func (t *table) join(left, right []system.Row) ([]system.Row, error) {
	byKey := make(map[system.Key]system.Row, len(right))
	for _, row := range right {
		if byKey[t.keyOf(row)] != nil {
			return nil, t.errorf("two rows have the key %q, so columns that need more than %d characters cannot be joined: read fewer fields",
				t.keyOf(row), maxRowWidth)
		}
		byKey[t.keyOf(row)] = row
	}
	var joined []system.Row
	for _, row := range left {
		if more := byKey[t.keyOf(row)]; more != nil {
			joined = append(joined, append(row, more[len(t.key):]...))
		}
	}
	return joined, nil
}

// compareKeys orders rows as a binary collation does. The database may differ: see scan.split.
func (t *table) compareKeys(a, b system.Row) int {
	for i, field := range t.key {
		if a[i] == b[i] {
			continue
		}
		if abap.IsNumber(field.Type) {
			// Both have passed abap.Fit.
			x, _ := abap.ParseDecimal(a[i])
			y, _ := abap.ParseDecimal(b[i])
			return x.Cmp(y)
		}
		return slices.Compare(a[i:i+1], b[i:i+1])
	}
	return 0
}
