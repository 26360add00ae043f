package snapshot

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
	"github.com/sapmigrate/sapmigrate/spec"
)

// beyondOneRow matches the JSON form of a parsed expression.
var beyondOneRow = regexp.MustCompile(`"class":"(STAR|POSITIONAL_REFERENCE|WINDOW)"`)

// computed is an expression as text. It is NULL only where it fails, which rejects only that row.
func computed(expression string) string {
	return "TRY(coalesce(CAST(" + enclosed(expression) + " AS VARCHAR), ''))"
}

// CheckExpressions checks each part's expressions against its rows.
func (m *Model) CheckExpressions(ctx context.Context, selections []Selection) error {
	if !slices.ContainsFunc(selections, func(s Selection) bool { return len(s.computed()) > 0 }) {
		return nil
	}
	earlier := slices.Clip(m.Warnings)
	warnings, err := expressionWarnings.get(m.question(selections), func() ([]string, error) {
		err := m.checkExpressions(ctx, selections)
		return m.Warnings[len(earlier):], err
	})
	m.Warnings = slices.Concat(earlier, warnings)
	return err
}

func (m *Model) checkExpressions(ctx context.Context, selections []Selection) error {
	return m.withEmptyTables(ctx, func(e *duck.Engine) error {
		for p, schema := range m.Kept(selections) {
			row := m.literalRow(p, schema, make([]*string, len(schema.Fields)))
			for _, expression := range selections[p].Expressions {
				place := fmt.Sprintf("%scustom_expression %q", m.parts[p].place, spec.Excerpt(expression))
				if err := m.checkExpression(ctx, e, place, expression, row, checkValue); err != nil {
					return fmt.Errorf("%s: %w", place, err)
				}
			}
			for _, condition := range selections[p].Conditions {
				place := fmt.Sprintf("%sreject_if %q", m.parts[p].place, spec.Excerpt(condition))
				if err := m.checkExpression(ctx, e, place, condition, row, checkCondition); err != nil {
					return fmt.Errorf("%s: %w", place, err)
				}
			}
		}
		return nil
	})
}

func (m *Model) checkExpression(ctx context.Context, e *duck.Engine, place, expression, row string, checkResult func(column) error) error {
	tree, err := m.parse(ctx, e, place, "SELECT "+expression)
	if err != nil {
		return err
	}
	if beyondOneRow.MatchString(tree) {
		return fault.Permanentf("the expression must work on one row and name each field. Put anything else in the definition's sql")
	}
	columns, err := columnsOf(ctx, e, "SELECT "+enclosed(expression)+", "+computed(expression)+" FROM "+row)
	if err != nil {
		return err
	}
	return checkResult(columns[0])
}

func checkValue(result column) error {
	if _, err := result.field(); err != nil {
		return fault.Permanentf("its result %w", err)
	}
	return nil
}

func checkCondition(result column) error {
	if result.duckType != "BOOLEAN" {
		return fault.Permanentf("its result is %s, but a condition must be true or false. Compare the value, as in FIELD <> ''", result.duckType)
	}
	return nil
}

// Recompute works out the expressions of a row of the current page again, after its values have been corrected.
func (s *Shaper) Recompute(ctx context.Context, p int, key system.Key, row *system.SourceRow) error {
	expressions := s.selections[p].computed()
	if len(expressions) == 0 {
		return nil
	}
	values, nulls := make([]*string, len(row.Values)), s.nulls[rowRef{p, key, row.ID}]
	if nulls == nil {
		nulls = s.pickedNulls[rowRef{p, key, row.ID}]
	}
	typed := []string{"TRUE"}
	for i, field := range s.Kept[p].Fields {
		if row.Values[i] != "" {
			typed = append(typed, duck.Name(field.Name)+" IS NOT NULL")
		} else if slices.Contains(nulls, i) {
			continue
		}
		values[i] = &row.Values[i]
	}
	// A value that is not of its column's type fails every expression: as NULL it would pass for a blank.
	row.Computed = make([]*string, len(expressions))
	return s.Each(ctx, func(cells []*string) error { row.Computed = cells; return nil },
		"SELECT "+duck.List(expressions, ", ", computed)+" FROM "+s.model.literalRow(p, s.Kept[p], values)+" WHERE "+strings.Join(typed, " AND "))
}

// literalRow is a table of one row of a part. A value that is nil, or not of its column's type, is NULL.
func (m *Model) literalRow(p int, kept system.Schema, values []*string) string {
	columns := []string{"1"}
	for i, field := range kept.Fields {
		literal, value := "NULL", ""
		if values[i] != nil {
			literal, value = duck.Text(*values[i]), *values[i]
		}
		duckType := widened(m.parts[p].types[m.Schemas[p].Index(field.Name)], value)
		columns = append(columns, "TRY_CAST("+literal+" AS "+duckType+") AS "+duck.Name(field.Name))
	}
	return "(SELECT " + strings.Join(columns, ", ") + ")"
}

// widened returns a type that rounds no digit of a value. A corrected one may have more than its column.
func widened(duckType, value string) string {
	_, fraction, _ := strings.Cut(value, ".")
	scale := len(strings.TrimRight(fraction, "0"))
	if decimal := decimalType.FindStringSubmatch(duckType); decimal != nil {
		own, _ := strconv.Atoi(decimal[2]) // digits, by the pattern
		scale = max(scale, own)
	} else if scale == 0 || !integerType.MatchString(duckType) {
		return duckType
	}
	return fmt.Sprintf("DECIMAL(%d,%d)", maxDigits, min(scale, maxDigits))
}
