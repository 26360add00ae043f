package report

import (
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/spec"
)

// absent is shown in a cell that has no value.
const absent = "–"

func number(n int) string { return amount(strconv.Itoa(n)) }

// amount groups the whole part of a decimal number in threes, and changes no digit.
func amount(decimal string) string {
	unsigned := strings.TrimPrefix(decimal, "-")
	whole, _, _ := strings.Cut(unsigned, ".")
	if strings.Trim(whole, "0123456789") != "" {
		return decimal
	}
	sign := len(decimal) - len(unsigned)
	for at := sign + len(whole) - 3; at > sign; at -= 3 {
		decimal = decimal[:at] + "," + decimal[at:]
	}
	return decimal
}

func counted(n int, noun string) string {
	return number(n) + strings.TrimPrefix(spec.Plural(n, noun), strconv.Itoa(n))
}

// balanced reports whether both sums of a total are the same number, even if they are written with different decimals.
func balanced(total spec.Total) bool {
	expected, validExpected := new(big.Rat).SetString(total.Expected)
	found, validFound := new(big.Rat).SetString(total.Found)
	return validExpected && validFound && expected.Cmp(found) == 0
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return absent
	}
	return t.UTC().Format(time.DateTime) + " UTC"
}

func duration(from, to time.Time) string {
	if from.IsZero() || to.IsZero() {
		return absent
	}
	d := to.Sub(from)
	if d < time.Minute {
		return d.Round(time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

// shortened cuts a name to fit a drawing. The tables show the full name.
func shortened(name string, limit int) string {
	if runes := []rune(name); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return name
}

// shortRun gives the end of a run id, because ids that are made in the same minute begin alike.
func shortRun(runID string) string {
	const length = 8
	if runes := []rune(runID); len(runes) > length {
		return "…" + string(runes[len(runes)-length:])
	}
	return runID
}
