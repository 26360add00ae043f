package forecast

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

// standInMark begins a stand-in, as it begins SAP's own temporary numbers. No number range gives it.
const standInMark = "$"

// Awaited is a value that names an object which an earlier migration has yet to load.
type Awaited struct {
	Migration, Value string
	// StandIn means that the target will choose the real value, so it cannot be asked about this one.
	StandIn bool
}

// standInFor returns a value for a field that the target will choose, such as "$17".
// A field that takes only digits gets one from the top of its range, which a number range reaches last.
func standInFor(field spec.Field, number int) string {
	digits := strconv.Itoa(number)
	switch {
	case abap.IsBinary(field.Type):
		return abap.PadZeros(digits, 2*field.Length)
	case field.Type == spec.Dats:
		return "99991231"
	case abap.IsNumber(field.Type):
		return "-" + digits
	case field.Type == spec.Numc:
		return strings.Map(func(digit rune) rune { return '9' - (digit - '0') }, lastOf(abap.PadZeros(digits, field.Length), field.Length))
	case field.Length > 0:
		return standInMark + lastOf(digits, field.Length-len(standInMark))
	}
	return standInMark + digits
}

// fitStandIn gives a field that takes only digits its own stand-in for the same object. The real key is a number too.
func (f *Forecast) fitStandIn(value string, target spec.Field) string {
	digits, marked := strings.CutPrefix(value, standInMark)
	number, err := strconv.Atoi(digits)
	if !marked || err != nil || (target.Type != spec.Numc && !abap.IsNumber(target.Type)) {
		return value
	}
	fitted := standInFor(target, number)
	if awaited, found := f.lookedUp[value]; found {
		awaited.Value = fitted
		f.lookedUp[fitted] = awaited
	}
	if at := slices.IndexFunc(f.used, func(awaited Awaited) bool { return awaited.Value == value }); at >= 0 {
		f.used = appendOnce(f.used, Awaited{Migration: f.used[at].Migration, Value: fitted, StandIn: true})
	}
	return fitted
}

func lastOf(digits string, length int) string { return digits[max(0, len(digits)-length):] }

// IsNamedIn reports whether a message of the target names the value. A target writes a
// key as people see it: without its leading zeros, and perhaps with other separators.
func (a Awaited) IsNamedIn(text string) bool {
	wanted, all := strings.TrimLeft(strings.Join(words(a.Value), ""), "0"), words(text)
	for first := range all {
		joined := ""
		for _, word := range all[first:] {
			joined = strings.TrimLeft(joined+word, "0")
			if len(joined) >= len(wanted) {
				break
			}
		}
		if joined == wanted && wanted != "" {
			return true
		}
	}
	return false
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToUpper(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func appendOnce(all []Awaited, one Awaited) []Awaited {
	if slices.Contains(all, one) {
		return all
	}
	return append(all, one)
}
