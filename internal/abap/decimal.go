package abap

import (
	"regexp"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// A decimal point, no grouping, no exponent, and a sign in front or, as ABAP writes it, behind.
var decimalText = regexp.MustCompile(`^([+-]?)(\d{1,80}\.?\d{0,80}|\.\d{1,80})(-?)$`)

// ParseDecimal reads a number exactly. Blank is zero.
func ParseDecimal(text string) (*apd.Decimal, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return new(apd.Decimal), nil
	}
	match := decimalText.FindStringSubmatch(text)
	if match == nil || (match[1] != "" && match[3] != "") {
		return nil, Unfitf(CodeNotANumber, "%q is not a number like -1234.50", text)
	}
	number, _, err := apd.NewFromString(match[2])
	if err != nil {
		return nil, Unfitf(CodeNotANumber, "%q is not a number: %v", text, err)
	}
	number.Negative = !number.IsZero() && (match[1] == "-" || match[3] == "-")
	return number, nil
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
	number, err := ParseDecimal(text)
	if err != nil {
		return "", err
	}
	whole, fraction, _ := strings.Cut(number.Text('f'), ".")
	fraction = strings.TrimRight(fraction, "0")
	if len(fraction) > decimals {
		return "", Unfitf(CodeTooPrecise, "%s has more than %d decimals", strings.TrimSpace(text), decimals)
	}
	if digits > 0 && len(strings.TrimLeft(whole, "-0")) > digits-decimals {
		return "", Unfitf(CodeTooLarge, "%s has more than %d digits before the point", strings.TrimSpace(text), digits-decimals)
	}
	if decimals == 0 {
		return whole, nil
	}
	return whole + "." + fraction + strings.Repeat("0", decimals-len(fraction)), nil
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
