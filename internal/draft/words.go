package draft

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

var (
	// word also parts names such as MRPType and ADDR_NAME1.
	word        = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|\d+`)
	wordInUpper = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll})`)

	// emptyWords say nothing about which field is meant.
	emptyWords = strings.Fields("a an and are as at be by for in is has of on or s the which with code id ind indicator flag key no number")
	// renamed holds the two words that S/4HANA has replaced throughout.
	renamed = map[string]string{"product": "material", "supplier": "vendor"}
)

func wordsOf(text string) (words []string) {
	for _, w := range word.FindAllString(wordInUpper.ReplaceAllString(text, "$1 $2"), -1) {
		w = strings.ToLower(w)
		if earlier, found := renamed[w]; found {
			w = earlier
		}
		if !slices.Contains(emptyWords, w) && !slices.Contains(words, w) {
			words = append(words, w)
		}
	}
	return words
}

// isSameWord also takes a word's beginning, or its consonants, for the word: org for organization, and qty for quantity.
func isSameWord(a, b string) bool {
	const shortestAbbreviation = 3
	if len(a) > len(b) {
		a, b = b, a
	}
	if a == b || len(a) < shortestAbbreviation || a[0] != b[0] || abap.IsDigits(a) {
		return a == b
	}
	if strings.HasPrefix(b, a) {
		return true
	}
	for _, letter := range a[1:] {
		at := strings.IndexRune(b[1:], letter)
		if at < 0 || strings.ContainsRune("aeiou", letter) {
			return false
		}
		b = b[at+1:]
	}
	return true
}

// overlap is the share of both texts' words that the other has too, in percent.
func overlap(a, b []string) int {
	shared := func(words, others []string) (count int) {
		for _, w := range words {
			if slices.ContainsFunc(others, func(other string) bool { return isSameWord(w, other) }) {
				count++
			}
		}
		return count
	}
	return 100 * (shared(a, b) + shared(b, a)) / max(1, len(a)+len(b))
}

// likeness grades from 0 to 100 how well a field's description fits an input's name or description. A
// service has no data elements, so this is all the evidence there. A type that is not the same takes a part away.
func likeness(source, input *field) int {
	words := source.descriptionWords
	if len(words) == 0 {
		words = source.nameWords
	}
	if !canHold(source, input) {
		return 0
	}
	grade := max(overlap(words, input.nameWords), overlap(words, input.descriptionWords))
	if len(words) > 1 && strings.EqualFold(strings.Join(words, ""), input.Name) {
		grade = 100
	}
	switch {
	// Such a description says no more than the type, and fits every unit.
	case source.Type == spec.Unit && overlap(words, []string{"unit", "measure"}) == 100:
		return min(grade, possible)
	case source.Type == spec.Cell || hasSameSize(source, input):
		return grade
	// S/4HANA has made many codes longer. That is believed only if all words agree, and one word is too little.
	case grade == 100 && len(words) > 1 && source.Type == spec.Char && input.Type == spec.Char:
		return likely
	case isSameKind(source, input):
		return grade * 2 / 3
	}
	return grade / 2
}

func hasSameSize(source, input *field) bool {
	switch {
	case !isSameKind(source, input):
		return false
	case source.Type == spec.Curr || input.RealAmount:
		return source.Type == input.Type || (source.Type == spec.Curr && input.Type == spec.Dec) || source.RealAmount
	case abap.IsNumber(source.Type):
		return source.Decimals == input.Decimals
	}
	// A conversion exit may show a value at another length, as EN for E.
	return source.Length == input.Length || (source.ConvExit != "" && source.ConvExit != "ALPHA" && input.Length <= 3*source.Length)
}
