package ddic

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Initial is the value of a field that nobody has filled.
func (f *Field) Initial() string {
	switch {
	case f.Type == Digits || f.Type == Date || f.Type == Time:
		return strings.Repeat("0", f.Length)
	case f.Type == Raw:
		return strings.Repeat("00", f.Length)
	case f.Type.IsPacked() && f.Decimals > 0:
		return "0." + strings.Repeat("0", f.Decimals)
	case f.Type.IsNumber():
		return "0"
	}
	return ""
}

// Fit returns the form in which the field stores a value, or an error if anything would be lost.
// Text has no trailing blanks; a number has its sign first and all its decimals.
func (f *Field) Fit(value string) (string, error) {
	switch {
	case value == "":
		return f.Initial(), nil
	case !utf8.ValidString(value):
		return "", fmt.Errorf("%q is not UTF-8", value)
	case f.Type.IsPacked():
		return f.fitPacked(value)
	case f.Type.IsInteger():
		return f.fitInteger(value)
	case f.Type == Float:
		return fitFloat(value)
	case f.Type.IsBinary():
		return f.fitBinary(value)
	case f.Type == String:
		return value, nil
	}
	return f.fitText(strings.TrimRight(value, " "))
}

// fitText accepts blanks, and any text of the full length, in digit fields, as ABAP does.
func (f *Field) fitText(value string) (string, error) {
	width := Width(value)
	switch {
	case f.Length > 0 && width > f.Length:
		return "", fmt.Errorf("%q is longer than %s %d", value, f.Type, f.Length)
	case width == 0 || width == f.Length:
		return value, nil
	case f.Type == Digits && AllDigits(value):
		return strings.Repeat("0", f.Length-width) + value, nil
	case f.Type == Digits || f.Type == Date || f.Type == Time:
		return "", fmt.Errorf("%q does not have the %d digits that a %s field needs", value, f.Length, f.Type)
	}
	return value, nil
}

func (f *Field) fitPacked(value string) (string, error) {
	digits, negative := strings.CutPrefix(strings.TrimSpace(value), "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	if !AllDigits(whole + fraction) {
		return "", fmt.Errorf("%q is not a plain decimal number such as -12.50", value)
	}
	whole, fraction = strings.TrimLeft(whole, "0"), strings.TrimRight(fraction, "0")
	if len(whole) > f.Length-f.Decimals || len(fraction) > f.Decimals {
		return "", fmt.Errorf("%s does not fit %s %d,%d", value, f.Type, f.Length, f.Decimals)
	}
	number := cmp.Or(whole, "0")
	if f.Decimals > 0 {
		number += "." + fraction + strings.Repeat("0", f.Decimals-len(fraction))
	}
	if negative && (whole != "" || fraction != "") {
		number = "-" + number
	}
	return number, nil
}

func (f *Field) fitInteger(value string) (string, error) {
	bits, unsigned := dataTypes[f.Type].bits, f.Type == "INT1"
	if unsigned {
		bits++
	}
	number, err := strconv.ParseInt(strings.TrimSpace(value), 10, bits)
	if err != nil || (unsigned && number < 0) {
		return "", fmt.Errorf("%q is not an integer of type %s", value, f.Type)
	}
	return strconv.FormatInt(number, 10), nil
}

func fitFloat(value string) (string, error) {
	number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return "", fmt.Errorf("%q is not a floating-point number", value)
	}
	return strconv.FormatFloat(number, 'f', -1, 64), nil
}

func (f *Field) fitBinary(value string) (string, error) {
	if _, err := hex.DecodeString(value); err != nil {
		return "", fmt.Errorf("%q is not hexadecimal", value)
	}
	if f.Type == RawString {
		return strings.ToUpper(value), nil
	}
	if len(value) > 2*f.Length {
		return "", fmt.Errorf("%s is longer than %d bytes", value, f.Length)
	}
	return strings.ToUpper(value) + strings.Repeat("0", 2*f.Length-len(value)), nil
}

// Order returns the function that sorts the field's stored values.
func (f *Field) Order() func(a, b string) int {
	switch {
	case f.Type == Float:
		return func(a, b string) int { return Number(a).Cmp(Number(b)) }
	case f.Type.IsNumber():
		return compareFixedPoint
	}
	return strings.Compare
}

// compareFixedPoint relies on both numbers having the same decimals and no leading zeros.
func compareFixedPoint(a, b string) int {
	magnitude := cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	switch aNegative, bNegative := a[0] == '-', b[0] == '-'; {
	case aNegative && bNegative:
		return -magnitude
	case aNegative:
		return -1
	case bNegative:
		return 1
	}
	return magnitude
}

// AllDigits reports whether text is one or more decimal digits.
func AllDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// Width counts UTF-16 units, which are ABAP's characters.
func Width(text string) int {
	width := 0
	for _, r := range text {
		width += utf16.RuneLen(r)
	}
	return width
}

// Cut keeps what fits into width characters, without trailing blanks.
func Cut(text string, width int) string {
	if len(text) > width {
		for i, r := range text {
			width -= utf16.RuneLen(r)
			if width < 0 {
				text = text[:i]
				break
			}
		}
	}
	return strings.TrimRight(text, " ")
}
