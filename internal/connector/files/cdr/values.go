package cdr

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

// converter appends the internal form of a value that follows ABAP's XML mapping. An invalid value that
// SAP can store, such as a 31st of February, stays as it is and rejects its row later.
type converter func(to, text []byte) ([]byte, error)

func converterOf(field spec.Field) converter {
	switch {
	case field.Type == spec.Strg:
		return func(to, text []byte) ([]byte, error) { return append(to, text...), nil }
	case field.Type == spec.Dats:
		return separated(4, '-', abap.NoDate)
	case field.Type == spec.Tims:
		return separated(2, ':', abap.Midnight)
	case field.Type == spec.Numc:
		return func(to, text []byte) ([]byte, error) {
			if len(text) == field.Length && isDigits(text) {
				return append(to, text...), nil
			}
			return append(to, abap.Canonical(field, string(trim(text)))...), nil
		}
	case abap.IsNumber(field.Type) || field.Type == spec.Fltp:
		return func(to, text []byte) ([]byte, error) { return appendNumber(to, field, text) }
	case abap.IsBinary(field.Type):
		return func(to, text []byte) ([]byte, error) { return appendBytes(to, field, text) }
	}
	return func(to, text []byte) ([]byte, error) { return append(to, trim(text)...), nil }
}

func trim(text []byte) []byte { return bytes.TrimRight(text, " ") }

func isDigits(text []byte) bool {
	for _, b := range text {
		if b < '0' || b > '9' {
			return false
		}
	}
	return true
}

// separated converts a date or a time: three parts, of which the last two have two characters.
func separated(first int, separator byte, initial string) converter {
	return func(to, text []byte) ([]byte, error) {
		start := len(to)
		if len(text) == first+6 && text[first] == separator && text[first+3] == separator {
			to = append(append(append(to, text[:first]...), text[first+1:first+3]...), text[first+4:]...)
		} else {
			to = append(to, text...)
		}
		to = to[:start+len(trim(to[start:]))]
		if len(to) == start {
			return append(to, initial...), nil
		}
		return to, nil
	}
}

func appendNumber(to []byte, field spec.Field, text []byte) ([]byte, error) {
	// Nearly every number only lacks its trailing zeros.
	digits, negative := bytes.CutPrefix(text, []byte("-"))
	whole, fraction, _ := bytes.Cut(digits, []byte("."))
	fraction = bytes.TrimRight(fraction, "0")
	plain := len(whole) > 0 && (whole[0] != '0' || (len(whole) == 1 && !negative)) && isDigits(whole) && isDigits(fraction)
	if plain && field.Type != spec.Fltp && len(fraction) <= field.Decimals {
		to = append(to, text[:len(text)-len(digits)+len(whole)]...)
		if field.Decimals > 0 {
			to = append(append(to, '.'), fraction...)
		}
		for range field.Decimals - len(fraction) {
			to = append(to, '0')
		}
		return to, nil
	}
	// A packed field can hold a digit more than the dictionary says.
	field.Length = 0
	value, err := abap.Fit(field, string(text))
	if unfit, ok := errors.AsType[*abap.UnfitError](err); ok && field.Type == spec.Fltp && unfit.Code == abap.CodeTooPrecise {
		return append(to, bytes.TrimSpace(text)...), nil
	}
	return append(to, value...), err
}

func appendBytes(to []byte, field spec.Field, text []byte) ([]byte, error) {
	raw, err := base64.StdEncoding.AppendDecode(nil, bytes.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf("%.40q is not Base64", text)
	}
	// The trailing zero bytes of a RAW field are not written.
	if field.Type == spec.Raw && len(raw) < field.Length {
		raw = append(raw, make([]byte, field.Length-len(raw))...)
	}
	return fmt.Appendf(to, "%X", raw), nil
}
