// Package valuemap says which entry of a named value map a source value has. People fill such maps
// in, and write 100000 for what SAP stores as 0000100000. Where zeros tell values apart, they still do.
package valuemap

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/cell"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Index holds a map's entries. Once they are added, it is safe for concurrent use.
type Index struct {
	Entries []spec.MapEntry
	// byNumber lists the positions of the entries whose source values are equal but for leading zeros.
	byNumber map[string][]int
}

// NewIndex indexes entries.
func NewIndex(entries []spec.MapEntry) *Index {
	x := &Index{byNumber: map[string][]int{}}
	for _, entry := range entries {
		x.Add(entry)
	}
	return x
}

// Add adds an entry, and returns its position.
func (x *Index) Add(entry spec.MapEntry) int {
	at, number := len(x.Entries), cell.Key(entry.Source)
	x.Entries, x.byNumber[number] = append(x.Entries, entry), append(x.byNumber[number], at)
	return at
}

// IgnoresZeros reports whether two values of a field that differ only in leading zeros are the same value.
func IgnoresZeros(field spec.Field) bool {
	return abap.HasZeros(field) || field.Type == spec.Numc || abap.IsNumber(field.Type)
}

// Find returns the positions of the entries that may be meant for a value of a field.
func (x *Index) Find(value string, field spec.Field) []int {
	// A cell cannot keep the blanks around a value.
	value = strings.TrimSpace(value)
	alike := x.byNumber[cell.Key(value)]
	if IgnoresZeros(field) {
		return alike
	}
	if exact := x.only(alike, func(entry spec.MapEntry) bool { return entry.Source == value }); len(exact) > 0 {
		return exact
	}
	hasZeros := func(text string) bool { return text != abap.WithoutZeros(text) }
	return x.only(alike, func(entry spec.MapEntry) bool {
		// Without a data element, nothing says that zeros have a meaning, unless both sides have some.
		if field.DataElement == "" {
			return !hasZeros(value) || !hasZeros(entry.Source)
		}
		// The number 1 stands for the code 0001 that fills its field. Between 01 and 001 it could not decide.
		return entry.Number && !hasZeros(entry.Source) && len(value) == field.Length
	})
}

func (x *Index) only(positions []int, fits func(spec.MapEntry) bool) []int {
	return slices.DeleteFunc(slices.Clone(positions), func(at int) bool { return !fits(x.Entries[at]) })
}

// Mapped leaves out the positions of the entries that are not yet mapped.
func (x *Index) Mapped(positions []int) []int {
	return x.only(positions, func(entry spec.MapEntry) bool { return !entry.Open })
}

// Disagree reports whether some entries have different target values, once these are in a certain form.
func (x *Index) Disagree(positions []int, form func(string) string) bool {
	return slices.ContainsFunc(positions, func(at int) bool { return form(x.Entries[at].Target) != form(x.Entries[positions[0]].Target) })
}

// Alike returns the groups of entries whose source values are equal but for leading zeros, in the order of the entries.
func (x *Index) Alike() [][]int {
	groups := slices.DeleteFunc(slices.Collect(maps.Values(x.byNumber)), func(group []int) bool { return len(group) < 2 })
	slices.SortFunc(groups, func(a, b []int) int { return a[0] - b[0] })
	return groups
}

// Name names some entries by their rows or, if they are not from a file, by their source values.
func (x *Index) Name(positions []int) string {
	const most = 10
	noun, names := "rows ", make([]string, min(len(positions), most))
	for i := range names {
		entry := x.Entries[positions[i]]
		names[i] = fmt.Sprint(entry.Row)
		if entry.Row == 0 {
			noun, names[i] = "the entries for ", fmt.Sprintf("%q", entry.Source)
		}
	}
	if len(positions) > most {
		names = append(names, fmt.Sprint(len(positions)-most, " more"))
	}
	return noun + strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

// Essence returns what decides how values are translated, in an order of its own. So a map that is
// sorted, annotated or given further open rows keeps its hash. Only entries that may yet conflict keep their rows.
func Essence(entries []spec.MapEntry) []spec.MapEntry {
	x, essence := NewIndex(entries), []spec.MapEntry{}
	for _, alike := range x.byNumber {
		mapped := x.Mapped(alike)
		if len(mapped) == 0 {
			continue
		}
		mayConflict := x.Disagree(mapped, strings.Clone)
		for _, at := range alike {
			entry := entries[at]
			entry.SourceDescription, entry.TargetDescription = "", ""
			if !mayConflict {
				entry.Row = 0
			}
			essence = append(essence, entry)
		}
	}
	slices.SortStableFunc(essence, func(a, b spec.MapEntry) int { return strings.Compare(a.Source, b.Source) })
	return slices.Compact(essence)
}

// Origin says in words where a named map's entries come from.
func Origin(m spec.ValueMap) string {
	if m.File != "" {
		file := m.File[strings.LastIndexAny(m.File, `/\`)+1:]
		if m.Sheet == "" {
			return file
		}
		return fmt.Sprintf("sheet %q of %s", m.Sheet, file)
	}
	return OriginOf(len(m.Mapping), m.From)
}

// OriginOf says in words where the entries of a map without a file come from.
func OriginOf(listed int, from *spec.ValueTable) string {
	var origins []string
	if listed > 0 {
		origins = append(origins, "a list of "+spec.Plural(listed, "value"))
	}
	if from != nil {
		origin := fmt.Sprintf("table %s of system %s, from %s to %s", from.Table, from.System, from.Key, from.Value)
		if len(from.Filters) > 0 {
			origin += ", where " + strings.Join(from.Filters, " and ")
		}
		origins = append(origins, origin)
	}
	return strings.Join(origins, ", or else ")
}
