package abap

import (
	"cmp"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// decimal is a number as its digits. whole has no leading zeros, and zero is not negative.
type decimal struct {
	negative        bool
	whole, fraction string
}

// splitDecimal takes a decimal point, no grouping, no exponent, and a sign in front or, as ABAP writes it, behind. Blank is zero.
func splitDecimal(text string) (d decimal, err error) {
	const mostDigits = 80
	text = strings.TrimSpace(text)
	var digits string
	switch {
	case text == "":
		return d, nil
	case text[0] == '-' || text[0] == '+':
		digits, d.negative = text[1:], text[0] == '-'
	default:
		digits, d.negative = strings.CutSuffix(text, "-")
	}
	d.whole, d.fraction, _ = strings.Cut(digits, ".")
	if len(d.whole)+len(d.fraction) == 0 || max(len(d.whole), len(d.fraction)) > mostDigits || !allDigits(d.whole) || !allDigits(d.fraction) {
		return d, Unfitf(CodeNotANumber, "%q is not a number like -1234.50", text)
	}
	d.whole = strings.TrimLeft(d.whole, "0")
	d.negative = d.negative && (d.whole != "" || strings.TrimLeft(d.fraction, "0") != "")
	return d, nil
}

// text pads the fraction to so many decimals.
func (d decimal) text(decimals int) string {
	sign, point := "", ""
	if d.negative {
		sign = "-"
	}
	if decimals > 0 {
		point = "."
	}
	return sign + cmp.Or(d.whole, "0") + point + d.fraction + strings.Repeat("0", decimals-len(d.fraction))
}

// ParseDecimal reads a number exactly. Blank is zero.
func ParseDecimal(text string) (*apd.Decimal, error) {
	d, err := splitDecimal(text)
	if err != nil {
		return nil, err
	}
	number, _, err := apd.NewFromString(d.text(len(d.fraction)))
	return number, err
}

// Shift multiplies a number by ten to the power of places, exactly.
func Shift(text string, places int) (string, error) {
	number, err := ParseDecimal(text)
	if err != nil {
		return "", err
	}
	number.Exponent += int32(places)
	if number.IsZero() {
		number.Exponent = min(0, number.Exponent)
	}
	return number.Text('f'), nil
}

// fitDecimal writes a number with exactly the given decimals. It never rounds.
func fitDecimal(text string, digits, decimals int) (string, error) {
	d, err := splitDecimal(text)
	if err != nil {
		return "", err
	}
	d.fraction = strings.TrimRight(d.fraction, "0")
	if len(d.fraction) > decimals {
		return "", Unfitf(CodeTooPrecise, "%s has more than %d decimals, and is not rounded to fit the field", strings.TrimSpace(text), decimals)
	}
	if digits > 0 && len(d.whole) > digits-decimals {
		return "", Unfitf(CodeTooLarge, "%s has more than %d digits before the decimal point, which is too large for the field", strings.TrimSpace(text), digits-decimals)
	}
	return d.text(decimals), nil
}

// Currencies holds table TCURX: the currencies that do not have two decimals.
type Currencies map[string]int

// Decimals returns how many decimals a currency has.
func (c Currencies) Decimals(currency string) int {
	if decimals, listed := c[currency]; listed {
		return decimals
	}
	return 2
}

// Real returns the amount that a CURR field stands for. Such a field counts the
// currency's smallest unit, wherever its own point is: 45.00 is 4500 forints.
func (c Currencies) Real(stored, currency string, fieldDecimals int) (string, error) {
	return Shift(stored, fieldDecimals-c.Decimals(currency))
}

// Stored is the inverse of Real.
func (c Currencies) Stored(amount, currency string, fieldDecimals int) (string, error) {
	return Shift(amount, c.Decimals(currency)-fieldDecimals)
}
