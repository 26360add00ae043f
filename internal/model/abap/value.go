// Package abap knows SAP's internal form of values. In sapmigrate every value
// is a string in that form, without trailing blanks and with decimals written
// plainly ("-12.50"), so no amount ever passes through a float. Bytes are
// upper-case hex. Only in a STRING are trailing blanks data.
package abap

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sapmigrate/sapmigrate/spec"
)

// Values with a meaning of their own.
const (
	NoDate   = "00000000"
	Midnight = "000000"
	EndOfDay = "240000"
)

// The causes for which a value does not fit. Rejects are grouped by them.
const (
	CodeTooLong    = "too_long"
	CodeTooLarge   = "too_large"
	CodeTooPrecise = "too_many_decimals"
	CodeNotANumber = "not_a_number"
	CodeNotADate   = "not_a_date"
	CodeNotATime   = "not_a_time"
	CodeNotText    = "not_text"
	CodeNotHex     = "not_hex"
)

// UnfitError says why a value cannot be used.
type UnfitError struct{ Code, Text string }

func (e *UnfitError) Error() string { return e.Text }

// Unfitf returns an *UnfitError.
func Unfitf(code, format string, args ...any) error {
	return &UnfitError{Code: code, Text: fmt.Sprintf(format, args...)}
}

var integerRanges = map[spec.DataType][2]int64{
	spec.Int1: {0, math.MaxUint8},
	spec.Int2: {math.MinInt16, math.MaxInt16},
	spec.Int4: {math.MinInt32, math.MaxInt32},
	spec.Int8: {math.MinInt64, math.MaxInt64},
}

// IsPacked reports whether t is a decimal type.
func IsPacked(t spec.DataType) bool { return t == spec.Dec || t == spec.Curr || t == spec.Quan }

// IsInteger reports whether t is an integer type.
func IsInteger(t spec.DataType) bool {
	return t == spec.Int1 || t == spec.Int2 || t == spec.Int4 || t == spec.Int8
}

// IsNumber reports whether values of t compare as numbers.
func IsNumber(t spec.DataType) bool { return IsPacked(t) || IsInteger(t) }

// IsText reports whether values of t are characters, as those of dates and NUMC fields are too.
func IsText(t spec.DataType) bool { return !IsNumber(t) && !IsBinary(t) && t != spec.Fltp }

// Fit returns a value as the field would store it, or an *UnfitError if the
// field cannot hold all of it. Equal values give equal strings.
func Fit(field spec.Field, value string) (string, error) {
	if field.Type != spec.Strg {
		value = strings.TrimRight(value, " ")
	}
	switch {
	case IsBinary(field.Type):
		return fitBinary(field, value)
	case field.Type == spec.Fltp:
		return fitFloat(value)
	case IsPacked(field.Type):
		return fitDecimal(value, field.Length, field.Decimals)
	case IsInteger(field.Type):
		return fitInteger(value, field.Type)
	case field.Type == spec.Numc:
		return fitDigits(value, field.Length)
	case field.Type == spec.Dats:
		return fitDate(value)
	case field.Type == spec.Tims:
		return fitTime(value)
	}
	return fitText(value, field.Length)
}

// Canonical is Fit for a value that is already stored: an invalid one, which SAP does store, stays as it is.
func Canonical(field spec.Field, value string) string {
	if fitted, err := Fit(field, value); err == nil {
		return fitted
	}
	return value
}

// IsInitial reports whether a value is blank or its type's zero.
func IsInitial(field spec.Field, value string) bool {
	return Canonical(field, value) == Canonical(field, "")
}

// Length counts as ABAP does: in UTF-16 units.
func Length(text string) int {
	units := 0
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// IsDigits reports whether text is one or more ASCII digits.
func IsDigits(text string) bool { return text != "" && allDigits(text) }

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return true
}

// PadZeros pads text on the left to the given length.
func PadZeros(text string, length int) string {
	return strings.Repeat("0", max(0, length-len(text))) + text
}

// WithoutZeros returns an all-digit text without its leading zeros, and any other text as it is.
func WithoutZeros(text string) string {
	if !IsDigits(text) {
		return text
	}
	return strings.TrimLeft(text[:len(text)-1], "0") + text[len(text)-1:]
}

// NumericMaterialLength is the length to which SAP pads a material number of digits, although the field is longer.
const NumericMaterialLength = 18

// HasZeros reports whether a field's conversion exit gives a number leading zeros.
func HasZeros(field spec.Field) bool { return field.ConvExit == "ALPHA" || field.ConvExit == "MATN1" }

func fitText(value string, length int) (string, error) {
	if units := Length(value); length > 0 && units > length {
		return "", Unfitf(CodeTooLong, "%q has %d characters, but the field holds only %d", value, units, length)
	}
	// XML has no way to write these, and an encoder would replace them silently.
	unsendable := func(r rune) bool {
		return (r < ' ' && r != '\t' && r != '\n' && r != '\r') || r == 0xFFFE || r == 0xFFFF
	}
	if !utf8.ValidString(value) || strings.ContainsFunc(value, unsendable) {
		return "", Unfitf(CodeNotText, "%q contains a control character or is not valid text", value)
	}
	return value, nil
}

func fitDigits(value string, length int) (string, error) {
	if len(value) == length && allDigits(value) {
		return value, nil
	}
	significant := strings.TrimLeft(strings.TrimLeft(value, " "), "0")
	if significant != "" && !IsDigits(significant) {
		return "", Unfitf(CodeNotANumber, "%q has characters other than digits, and the field takes only digits", value)
	}
	if length > 0 && len(significant) > length {
		return "", Unfitf(CodeTooLong, "%q has %d digits, but the field holds only %d", value, len(significant), length)
	}
	return PadZeros(significant, length), nil
}

func fitInteger(value string, t spec.DataType) (string, error) {
	const mostDigits = 19
	whole, err := fitDecimal(value, mostDigits, 0)
	if err != nil {
		return "", err
	}
	bounds := integerRanges[t]
	if number, err := strconv.ParseInt(whole, 10, 64); err != nil || number < bounds[0] || number > bounds[1] {
		return "", Unfitf(CodeTooLarge, "%s is outside the range of the field, which is %d to %d", whole, bounds[0], bounds[1])
	}
	return whole, nil
}

func fitDate(value string) (string, error) {
	if value == "" || value == NoDate {
		return NoDate, nil
	}
	if !isDate(value) {
		return "", Unfitf(CodeNotADate, "%q is not a valid date in the form YYYYMMDD", value)
	}
	return value, nil
}

func isDate(value string) bool {
	if len(value) != len(NoDate) || !allDigits(value) {
		return false
	}
	number, _ := strconv.Atoi(value) // eight digits
	year, month, day := number/10000, time.Month(number/100%100), number%100
	// A day past its month's end would fall into the next month.
	return year > 0 && day > 0 && time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Month() == month
}

func fitTime(value string) (string, error) {
	if value == "" {
		return Midnight, nil
	}
	if _, err := time.Parse("150405", value); value != EndOfDay && (err != nil || len(value) != len(Midnight)) {
		return "", Unfitf(CodeNotATime, "%q is not a valid time in the form HHMMSS", value)
	}
	return value, nil
}
