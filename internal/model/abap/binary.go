package abap

import (
	"strings"

	"github.com/sapmigrate/sapmigrate/spec"
)

// IsBinary reports whether values of t are bytes. They are written as upper-case
// hex, so a value has twice as many characters as its field's length.
func IsBinary(t spec.DataType) bool { return t == spec.Raw || t == spec.Lraw || t == spec.Rstr }

// fitBinary does not pad a short RAW value as ABAP would: half a GUID is another GUID.
func fitBinary(field spec.Field, value string) (string, error) {
	digits := 2 * field.Length
	switch {
	case strings.Trim(value, "0123456789ABCDEFabcdef") != "" || len(value)%2 != 0:
		return "", Unfitf(CodeNotHex, "%q is not a binary value, which is written as pairs of hex digits", value)
	case digits > 0 && len(value) > digits:
		return "", Unfitf(CodeTooLong, "%q has %d hex digits, but the field holds only %d", value, len(value), digits)
	case field.Type == spec.Raw && value == "":
		return strings.Repeat("0", digits), nil
	case field.Type == spec.Raw && len(value) < digits:
		return "", Unfitf(CodeNotHex, "%q has %d hex digits, but the field needs %d", value, len(value), digits)
	}
	return strings.ToUpper(value), nil
}
