package abap

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// FloatDigits is how many significant digits tell any two floats apart. ABAP writes so many.
const FloatDigits = 17

var floatText = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$`)

// fitFloat writes a float plainly, with the fewest digits that identify it. It
// takes that form or ABAP's, and refuses any other number, which it would have to round.
func fitFloat(value string) (string, error) {
	value = strings.TrimSpace(value)
	if value == "" {
		return "0", nil
	}
	given, _, err := apd.NewFromString(value)
	if err != nil || !floatText.MatchString(value) {
		return "", Unfitf(CodeNotANumber, "%q is not a number like -1234.5 or 1.2345E+03", value)
	}
	if given.IsZero() {
		return "0", nil
	}
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return "", Unfitf(CodeTooLarge, "%s is too large for a floating-point field", value)
	}
	for _, decimals := range []int{-1, FloatDigits - 1} {
		if held, _, err := apd.NewFromString(strconv.FormatFloat(number, 'E', decimals, 64)); err == nil && held.Cmp(given) == 0 {
			return strconv.FormatFloat(number, 'f', -1, 64), nil
		}
	}
	return "", Unfitf(CodeTooPrecise, "%s has more digits than a floating-point field holds", value)
}

// Scientific writes a float with an exponent, which keeps it short. Other text stays as it is.
func Scientific(value string) string {
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return value
	}
	return strconv.FormatFloat(number, 'E', -1, 64)
}
