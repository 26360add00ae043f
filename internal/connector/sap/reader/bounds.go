package reader

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// fanOut is into how many ranges a full page is split. With 16, a key is fetched about twice.
const fanOut = 16

// splits proposes ways to split a range, the best first, from some of its keys.
// They are guesses, since the database's order of text is unknown: scan.split tries them.
func (t *table) splits(r keyRange, keys []system.Row) [][]keyRange {
	slices.SortFunc(keys, t.compareKeys)
	var bounds []system.Row
	for _, key := range keys {
		if bound := t.bound(key); len(bound) > 0 && !slices.Equal(bound, r.From) {
			bounds = append(bounds, bound)
		}
	}
	var splits [][]keyRange
	bounds = slices.CompactFunc(bounds, slices.Equal)
	if len(bounds) > 0 {
		// The first key may be the lowest of the range, so a split there could leave an empty part.
		if inner := bounds[1:]; len(inner) > 1 {
			pivots := make([]system.Row, min(fanOut-1, len(inner)))
			for i := range pivots {
				pivots[i] = inner[(2*i+1)*len(inner)/(2*len(pivots))]
			}
			splits = append(splits, r.splitAt(pivots...))
		}
		// In any collation, at least one of two keys is not the first of the range.
		for _, i := range slices.Compact([]int{len(bounds) / 2, len(bounds) - 1, 0}) {
			splits = append(splits, r.splitAt(bounds[i]))
		}
	}
	if slices.ContainsFunc(keys, func(key system.Row) bool { return !t.isBound(key) }) {
		for _, condition := range t.halves(keys) {
			splits = append(splits, r.splitBy(condition))
		}
	}
	return splits
}

// bound returns as much of a key as can be written in a condition.
func (t *table) bound(key system.Row) system.Row {
	for i, field := range t.key {
		if usable(field, key[i]) {
			continue
		}
		if start := strings.TrimRight(beginning(field, key[i]), " "); start != "" {
			return append(key[:i:i], start)
		}
		return key[:i]
	}
	return key
}

func (t *table) isBound(key system.Row) bool { return slices.Equal(t.bound(key), key) }

// halves proposes conditions that hold for some of the keys, for keys whose common
// beginning is longer than a bound can be. Each condition is on a single field.
func (t *table) halves(keys []system.Row) []filter.Expr {
	var conditions []filter.Expr
	for i, field := range t.key {
		values := make([]system.Row, len(keys))
		for k, key := range keys {
			values[k] = key[i : i+1]
		}
		alone := table{key: t.key[i : i+1]}
		slices.SortFunc(values, alone.compareKeys)
		values = slices.CompactFunc(values, slices.Equal)
		if len(values) < 2 {
			continue
		}
		if middle := alone.bound(values[len(values)/2]); len(middle) > 0 {
			conditions = append(conditions, filter.Compare(field.Name, filter.Less, middle[0]))
		}
		if ending := byEnding(field, slices.Concat(values...)); !ending.IsZero() {
			conditions = append(conditions, ending)
		}
	}
	return conditions
}

// byEnding finds the last place at which texts differ in a letter or digit, and matches half of those found there.
func byEnding(field spec.Field, values []string) filter.Expr {
	if !isFreeText(field) {
		return filter.Expr{}
	}
	texts := make([][]rune, len(values))
	for i, value := range values {
		texts[i] = []rune(value)
	}
	for after := 0; after+len("%x") <= field.Length; after++ {
		found := map[rune]bool{}
		for _, text := range texts {
			if at := len(text) - 1 - after; at >= 0 {
				found[text[at]] = true
			}
		}
		var patterns []filter.Expr
		for _, character := range slices.Sorted(maps.Keys(found)) {
			pattern := "%" + string(character) + strings.Repeat("_", after)
			if (unicode.IsLetter(character) || unicode.IsDigit(character)) && usable(field, pattern) && len(patterns) < min(fanOut, len(found)/2) {
				patterns = append(patterns, filter.Compare(field.Name, filter.Like, pattern))
			}
		}
		if len(patterns) > 0 {
			return filter.AnyOf(patterns...)
		}
	}
	return filter.Expr{}
}
