package profiler

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/profile"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
	"github.com/sapmigrate/sapmigrate/spec"
)

// DuckDB reads decimals of up to 18 digits much faster than longer ones.
const quickDigits, mostDigits = 18, 38

// rangeOf returns the expression for a column "#size", and the aggregates for a field's least and greatest value.
// Numbers go by their size, and stay as the source wrote them.
func rangeOf(field spec.Field) (size, extremes string) {
	name, sizeType := duck.Name(field.Name), ""
	switch {
	case abap.IsInteger(field.Type):
		sizeType = "BIGINT"
	case abap.IsPacked(field.Type) && field.Length > 0 && field.Length <= mostDigits && field.Decimals <= field.Length:
		sizeType = fmt.Sprintf("DECIMAL(%d,%d)", max(field.Length, quickDigits), field.Decimals)
	case abap.IsPacked(field.Type) || field.Type == spec.Fltp:
		sizeType = "DOUBLE"
	default:
		return "NULL", fmt.Sprintf("min(%s), max(%[1]s)", name)
	}
	return "TRY_CAST(" + name + " AS " + sizeType + ")", fmt.Sprintf(`arg_min(%s, "#size"), arg_max(%[1]s, "#size")`, name)
}

// reading is a way in which spreadsheets write numbers or dates.
type reading struct {
	pattern *regexp.Regexp
	// size is SQL that orders the cells, with %[1]s for one of them.
	size string
}

func numberReading(mark, grouping string) reading {
	return reading{
		regexp.MustCompile(`^-?(\d+|\d{1,3}(\` + grouping + `\d{3})+)(\` + mark + `\d+)?-?$`),
		"TRY_CAST(replace(replace(trim(%[1]s, '-'), '" + grouping + "', ''), '" + mark + "', '.') AS DOUBLE) * if(contains(%[1]s, '-'), -1, 1)",
	}
}

func dateReading(separator, format string) reading {
	return reading{regexp.MustCompile(`^\d\d?\` + separator + `\d\d?\` + separator + `\d{4}$`), "try_strptime(%[1]s, '" + format + "')"}
}

var readings = []reading{
	numberReading(".", ","), numberReading(",", "."),
	dateReading(".", "%%d.%%m.%%Y"), dateReading("/", "%%d/%%m/%%Y"), dateReading("/", "%%m/%%d/%%Y"),
	{regexp.MustCompile(`^\d{4}[-/]\d\d[-/]\d\d([ T][\d:.]+)?$`), "%[1]s"},
}

// looksLikeFigure matches a cell whose range a reader would take to go by size.
var looksLikeFigure = regexp.MustCompile(`^[-−(]?\d`)

// findRangeOfCells replaces the range in the order of the alphabet, if all cells are numbers or all are dates.
// Where two readings fit all cells and give different ranges, as for 1.200 and 999, no range is better than a guess.
func (c counter) findRangeOfCells(ctx context.Context, field *profile.Field) error {
	var ranges [][2]string
	name := duck.Name(field.Name)
	for _, r := range readings {
		if slices.ContainsFunc(field.Frequent, func(v profile.Value) bool { return !r.pattern.MatchString(v.Value) }) {
			continue
		}
		err := c.Each(ctx, func(cells []*string) error {
			ranges = append(ranges, [2]string{text(cells[0]), text(cells[1])})
			return nil
		}, fmt.Sprintf(`SELECT arg_min(%s, "#size"), arg_max(%[1]s, "#size") FROM (SELECT %[1]s, %s AS "#size" FROM profiled WHERE %s)
			HAVING bool_and("#size" IS NOT NULL AND regexp_matches(%[1]s, %[4]s))`, name, fmt.Sprintf(r.size, name), isFilled(field.Field), duck.Text(r.pattern.String())))
		if err != nil {
			return err
		}
	}
	switch ranges = slices.Compact(ranges); len(ranges) {
	case 0:
		if slices.ContainsFunc(field.Frequent, func(v profile.Value) bool { return looksLikeFigure.MatchString(v.Value) }) && field.Distinct > 1 {
			c.table.Notes = append(c.table.Notes, "The range of "+field.Name+" goes by the order of characters, because its cells are not all numbers or all dates of one form")
		}
	case 1:
		field.Min, field.Max = spec.Excerpt(ranges[0][0]), spec.Excerpt(ranges[0][1])
	default:
		field.Min, field.Max = "", ""
		c.table.Notes = append(c.table.Notes, field.Name+" has no range, because its cells can be read in two ways, as 1.200 and 01/02/2024 can")
	}
	return nil
}
