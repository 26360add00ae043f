package system

import "slices"

// Extent bounds the keys and legacy references of the objects that a plan sends. The empty extent may hold any object.
type Extent struct {
	// Key is empty where the target assigns it.
	Key       []Range `json:"key,omitempty"`
	Reference []Range `json:"reference,omitempty"`
}

// Range holds the least and the greatest value of a field of the target, compared as text.
type Range struct {
	Field string `json:"field"`
	Min   string `json:"min"`
	Max   string `json:"max"`
}

// Add widens the extent to hold an object.
func (e *Extent) Add(layout *Layout, root Row) {
	e.Key = widen(e.Key, layout.KeyNames, layout.TargetKey(root, nil))
	e.Reference = widen(e.Reference, layout.ReferenceNames, root.Pick(layout.Reference))
}

func widen(ranges []Range, names func() []string, values Row) []Range {
	for i, value := range values {
		if i == len(ranges) {
			ranges = append(ranges, Range{Field: names()[i], Min: value, Max: value})
		}
		ranges[i].Min, ranges[i].Max = min(ranges[i].Min, value), max(ranges[i].Max, value)
	}
	return ranges
}

// MayOverlap is false only if no object of one extent has the key or the legacy reference of an object of the other.
func (e Extent) MayOverlap(other Extent) bool {
	return len(e.Key)+len(e.Reference) == 0 || !apart(e.Key, other.Key) || !apart(e.Reference, other.Reference)
}

func apart(these, those []Range) bool {
	return len(these)+len(those) == 0 || slices.ContainsFunc(these, func(a Range) bool {
		return slices.ContainsFunc(those, func(b Range) bool { return a.Field == b.Field && (a.Max < b.Min || b.Max < a.Min) })
	})
}
