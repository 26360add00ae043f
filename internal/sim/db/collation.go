package db

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// Collation is the order in which a database sorts and compares text.
type Collation string

// The collations. In both, only the same text is equal.
const (
	// Binary is the order of the bytes in UTF-8.
	Binary Collation = "binary"
	// Linguistic puts signs before digits before letters, and looks at case and accents last.
	Linguistic Collation = "linguistic"
)

func (c Collation) order(field *ddic.Field) func(a, b string) int {
	if c == Linguistic && (field.Type.Letter() == "C" || field.Type.Letter() == "g") {
		return compareLinguistically
	}
	return field.Order()
}

func compareLinguistically(a, b string) int {
	restA, restB := a, b
	for restA != "" && restB != "" {
		x, xSize := utf8.DecodeRuneInString(restA)
		y, ySize := utf8.DecodeRuneInString(restB)
		if x != y && weight(x) != weight(y) {
			return cmp.Compare(weight(x), weight(y))
		}
		restA, restB = restA[xSize:], restB[ySize:]
	}
	// Lower case comes first, although in bytes upper case comes first.
	return cmp.Or(cmp.Compare(len(restA), len(restB)), strings.Compare(b, a))
}

var baseLetters = map[rune]rune{'ä': 'a', 'à': 'a', 'ç': 'c', 'é': 'e', 'è': 'e', 'ñ': 'n', 'ö': 'o', 'ß': 's', 'ü': 'u'}

func weight(r rune) rune {
	if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
		return r - unicode.MaxRune
	}
	r = unicode.ToLower(r)
	return cmp.Or(baseLetters[r], r)
}
