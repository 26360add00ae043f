package lake

import (
	"fmt"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	noDates = `('', '00000000', '0000-00-00')`
	// lastMoment stands for SAP's 240000, which few readers of Parquet take.
	lastMoment = `TIME '23:59:59.999999'`
)

// parsed is SQL for a column's value from the source's text, and NULL where that would not be exact.
// Beside SAP's internal form, it takes the spellings of SLT's files.
func (s Shape) parsed(c Column, text string) string {
	var expression string
	switch kind, _, _ := strings.Cut(c.Type, "("); kind {
	case Date:
		expression = `CASE WHEN $ IN ` + noDates + ` THEN NULL WHEN $ < '0001' THEN NULL
			WHEN length($) = 8 AND regexp_full_match($, '\d+') THEN try_strptime($, '%Y%m%d')::DATE
			WHEN regexp_full_match($, '\d{4}-\d\d-\d\d') THEN TRY_CAST($ AS DATE) END`
		if c.Field.Key && s.FilledKeys {
			expression = strings.Replace(expression, "THEN NULL", "THEN DATE '0001-01-01'", 1)
		}
	case Time:
		expression = `CASE WHEN $ = '' THEN TIME '00:00:00' WHEN $ IN ('240000', '24:00:00') THEN ` + lastMoment + `
			WHEN regexp_full_match($, '\d{6}|\d\d:\d\d:\d\d(\.0+)?') THEN try_strptime(replace($, ':', '')[:6], '%H%M%S')::TIME END`
	case Decimal, Integer:
		// A cast alone would round.
		digits := fmt.Sprintf(`(\d+(\.\d{0,%d}0*)?|\.\d{0,%[1]d}0*)`, c.Field.Decimals)
		expression = `CASE WHEN regexp_full_match($, '-?` + digits + `') THEN TRY_CAST($ AS ` + c.Type + `) WHEN $ = '' THEN 0::` + c.Type + `
			WHEN regexp_full_match($, '` + digits + `-') THEN -TRY_CAST(rtrim($, '-') AS ` + c.Type + `) END`
	case Float:
		expression = `CASE WHEN $ = '' THEN 0 WHEN isfinite(TRY_CAST($ AS DOUBLE)) THEN TRY_CAST($ AS DOUBLE) END`
	case Bytes:
		expression = `CASE WHEN regexp_full_match($, '([[:xdigit:]]{2})*') THEN unhex($) END`
	default:
		return text
	}
	return strings.ReplaceAll(expression, "$", text)
}

// unparseable is SQL for whether a value has come out as NULL although its text says something.
func unparseable(c Column, value, text string) string {
	if c.Type == Date {
		return "(" + value + " IS NULL AND " + text + " NOT IN " + noDates + ")"
	}
	return "(" + value + " IS NULL)"
}

// internal is SQL for a column's value as text, the inverse of parsed.
func internal(c Column) string {
	name := duck.Name(c.Name)
	switch c.Type {
	case Date:
		return "replace(" + name + "::VARCHAR, '-', '')"
	case Time:
		return "if(" + name + " = " + lastMoment + ", '" + abap.EndOfDay + "', replace(" + name + "::VARCHAR, ':', ''))"
	case Bytes:
		return "hex(" + name + ")"
	case Boolean:
		return "if(" + name + ", 'X', '')"
	case Timestamp:
		return "strftime(make_timestamp(epoch_us(" + name + ")), '%Y%m%d%H%M%S.%f')"
	}
	return name + "::VARCHAR"
}

// asField describes a column to those who read the lake as a source.
func asField(c Column) spec.Field {
	field := c.Field
	if c.Role != "" {
		field = map[string]spec.Field{
			Timestamp: {Type: spec.Dec, Length: 20, Decimals: 6}, Integer: {Type: spec.Int8, Length: 19},
			Text: {Type: spec.Char, Length: 1}, Boolean: {Type: spec.Char, Length: 1},
		}[c.Type]
	}
	field.Name = strings.ToUpper(c.Name)
	return field
}
