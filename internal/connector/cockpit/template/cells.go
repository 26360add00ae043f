package template

import (
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	lineEnd = "\r\n"

	dateTimeKind = "DateTime"
	internalDate = "20060102"
	internalTime = "150405"
	// A spreadsheet keeps a time as a moment of its day zero.
	dayZero  = "1899-12-31T"
	midnight = "T00:00:00.000"
	clock    = "15:04:05.000"
)

// A type code is kind;length;decimals;ABAP type, then the length and decimals for display.
var typeCode = regexp.MustCompile(`^(E[A-Z]{2});\s*(\d{1,6})\s*;\s*(\d{1,2})\s*;(\w)(;|$)`)

var numberTypes = map[string]spec.DataType{"N": spec.Numc, "F": spec.Fltp, "b": spec.Int1, "s": spec.Int2, "I": spec.Int4, "8": spec.Int8}

// parseType never gives CURR: the cockpit takes amounts as people write them, whatever the currency.
func parseType(code string) (spec.Field, error) {
	match := typeCode.FindStringSubmatch(code)
	if match == nil {
		return spec.Field{}, fmt.Errorf("%q is not a type like ETE;80;0;C;80;0", spec.Excerpt(code))
	}
	length, _ := strconv.Atoi(match[2]) // the pattern allows only a few digits
	decimals, _ := strconv.Atoi(match[3])
	switch kind, abapType := match[1], match[4]; {
	case kind == "EDA":
		return spec.Field{Type: spec.Dats, Length: len(internalDate)}, nil
	case kind == "ETI":
		return spec.Field{Type: spec.Tims, Length: len(internalTime)}, nil
	case kind == "ENU" && numberTypes[abapType] != "":
		return spec.Field{Type: numberTypes[abapType], Length: length}, nil
	case kind == "ENU":
		return spec.Field{Type: spec.Dec, Length: length, Decimals: decimals}, nil
	case abapType == "g":
		return spec.Field{Type: spec.Strg, Length: length}, nil
	}
	return spec.Field{Type: spec.Char, Length: length}, nil
}

func (*workbook) check(field spec.Field, value string) error {
	if field.Type == spec.Tims && value == abap.EndOfDay {
		return abap.Unfitf(abap.CodeNotATime, "a spreadsheet has no time 24:00:00")
	}
	return nil
}

// cellOf returns a cell's ss:Type and text. A String cell is never taken for a number or a formula.
func cellOf(field spec.Field, value string) (kind, text string) {
	switch {
	case field.Type == spec.Dats:
		if day, err := time.Parse(internalDate, value); err == nil {
			text = day.Format(time.DateOnly) + midnight
		}
		return dateTimeKind, text
	case field.Type == spec.Tims:
		if moment, err := time.Parse(internalTime, value); err == nil {
			text = dayZero + moment.Format(clock)
		}
		return dateTimeKind, text
	case abap.IsText(field.Type):
		return "String", value
	}
	return "Number", value
}

var (
	dateCell = regexp.MustCompile(`^(\d{4})-(\d\d)-(\d\d)` + regexp.QuoteMeta(midnight) + `$`)
	timeCell = regexp.MustCompile(`^` + dayZero + `(\d\d):(\d\d):(\d\d)\.000$`)
)

// valueOf is the inverse of cellOf. What cellOf cannot have written stays as it is, and so shows as a difference.
func valueOf(field spec.Field, c cell) string {
	switch {
	case c.kind == dateTimeKind && field.Type == spec.Dats:
		return dateCell.ReplaceAllString(c.text, "$1$2$3")
	case c.kind == dateTimeKind && field.Type == spec.Tims:
		return timeCell.ReplaceAllString(c.text, "$1$2$3")
	}
	return c.text
}
