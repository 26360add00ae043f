// Package compatibility lists, from the code, what users rely on besides the Go API: commands, flags,
// variables, names in Temporal, definition keys and JSON keys. It compares the list with that of a release.
package compatibility

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Interface holds the facts about each item that users rely on, such as "type bool" for "flag sapmigrate run --dry-run".
// Facts are worded so that a new item or a new fact is always compatible, and a missing one never is.
type Interface map[string][]string

const (
	afterItem    = ": "
	betweenFacts = "; "
)

// Add records an item, and adds to its facts.
func (in Interface) Add(item string, facts ...string) {
	in[item] = slices.Compact(slices.Sorted(slices.Values(append(in[item], facts...))))
}

// String has one line for each item, in order.
func (in Interface) String() string {
	var text strings.Builder
	for _, item := range slices.Sorted(maps.Keys(in)) {
		text.WriteString(item)
		if len(in[item]) > 0 {
			text.WriteString(afterItem + strings.Join(in[item], betweenFacts))
		}
		text.WriteString("\n")
	}
	return text.String()
}

// Parse reads what String has written.
func Parse(text string) Interface {
	in := Interface{}
	for line := range strings.Lines(text) {
		item, facts, hasFacts := strings.Cut(strings.TrimSpace(line), afterItem)
		if hasFacts {
			in.Add(item, strings.Split(facts, betweenFacts)...)
		} else if item != "" {
			in.Add(item)
		}
	}
	return in
}

// Breaks returns a line for each item of a release that has been removed or has lost a fact.
func (in Interface) Breaks(released Interface) (breaks []string) {
	for _, item := range slices.Sorted(maps.Keys(released)) {
		facts, exists := in[item]
		lost := slices.DeleteFunc(slices.Clone(released[item]), func(fact string) bool { return slices.Contains(facts, fact) })
		if !exists {
			breaks = append(breaks, item+" has been removed or renamed")
		} else if len(lost) > 0 {
			breaks = append(breaks, fmt.Sprintf("%s had [%s], and now has [%s]", item, strings.Join(lost, betweenFacts), strings.Join(facts, betweenFacts)))
		}
	}
	return breaks
}
