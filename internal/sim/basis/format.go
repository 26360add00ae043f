package basis

import (
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

const (
	// maxHexDigits is as much of a RAW value as ET_DATA holds.
	maxHexDigits = 255
	// fullFloatWidth holds all 17 digits of a float with its sign and exponent.
	fullFloatWidth = 24
)

// slotWidth is the room that a column has in a line of DATA.
func (g Generation) slotWidth(field *ddic.Field) int {
	switch {
	case g == Classic || !field.Type.IsPacked():
		return field.Length
	case g == Current && field.DataElement == "TIMESTAMP":
		return field.Length - 1
	case g == Early || field.Decimals == 0 || field.DataElement == "TIMESTAMPL":
		return field.Length + 1
	}
	return field.Length + 2
}

// slot renders a value for DATA, with the same loss of digits or characters as this generation has.
func (g Generation) slot(field *ddic.Field, value string) string {
	width := g.slotWidth(field)
	switch {
	case field.Type.IsPacked() && g == Early:
		value = ddic.Cut(signLast(value), width)
	case field.Type.IsPacked() || field.Type.IsInteger():
		return alignRight(signLast(value), width)
	case field.Type == ddic.Float:
		value = scientific(value, width)
		return strings.Repeat(" ", width-len(value)) + value
	case field.Type == ddic.Raw:
		return value[:width]
	}
	return value + strings.Repeat(" ", width-ddic.Width(value))
}

// unpadded renders a value for ET_DATA. The user's number format is 1.234.567,89.
func (g Generation) unpadded(field *ddic.Field, value string) string {
	switch {
	case field.Type.IsInteger() || (field.Type.IsPacked() && g == Early):
		return strings.TrimSpace(signLast(userFormat(value)))
	case field.Type.IsPacked():
		return strings.TrimSpace(signLast(value))
	case field.Type == ddic.Float:
		return scientific(value, fullFloatWidth)
	case field.Type == ddic.Raw:
		return ddic.Cut(value, maxHexDigits)
	}
	return value
}

func signLast(number string) string {
	if digits, negative := strings.CutPrefix(number, "-"); negative {
		return digits + "-"
	}
	return number + " "
}

// alignRight shortens a number that is too wide. It first drops the blank of a positive sign, and then the leading digits.
func alignRight(number string, width int) string {
	if len(number) > width {
		number = strings.TrimSuffix(number, " ")
	}
	if len(number) > width {
		return "*" + number[len(number)-width+1:]
	}
	return strings.Repeat(" ", width-len(number)) + number
}

// scientific rounds the mantissa until the number fits.
func scientific(value string, width int) string {
	number, _ := strconv.ParseFloat(value, 64) // stored values are valid
	for decimals := 16; ; decimals-- {
		if text := strconv.FormatFloat(number, 'E', decimals, 64); len(text) <= width {
			return text
		}
	}
}

func userFormat(number string) string {
	whole, fraction, hasFraction := strings.Cut(number, ".")
	for i := len(whole) - 3; i > 0 && whole[i-1] != '-'; i -= 3 {
		whole = whole[:i] + "." + whole[i:]
	}
	if hasFraction {
		return whole + "," + fraction
	}
	return whole
}
