package spec

import "slices"

// Merge is a value map from the source key of each duplicate to that of its survivor, which is loaded in its place.
type Merge struct {
	Map *ValueMap `json:"map,omitempty" yaml:"map"`
	// Mapping overrides the entries of Map.
	Mapping map[string]string `json:"mapping,omitempty" yaml:"mapping"`
	// PreferSurvivor names the children in which the survivor's row is kept if a duplicate has other values
	// under the same key. In any other child, that refuses the merge.
	PreferSurvivor []string `json:"prefer_survivor,omitempty" yaml:"prefer_survivor"`
	// DropAmounts says that the amounts and quantities describe an object, as a weight or a price does, and need not be added up.
	// Without it, a merge is refused if the target would not get one of the duplicate's.
	DropAmounts bool `json:"drop_amounts,omitempty" yaml:"drop_amounts"`
}

// ValueMap returns the merge's map as the settings of a lookup.
func (m Merge) ValueMap() TransformConfig { return TransformConfig{Map: m.Map, Mapping: m.Mapping} }

// Merges sums up the merges of a plan. Counts.Merged is their number.
type Merges struct {
	// New counts those that no earlier run of the cycle has made.
	New int `json:"new"`
	// Examples says of the first few what they are merged into.
	Examples []Example    `json:"examples,omitempty"`
	Rows     []MergedRows `json:"rows,omitempty"`
}

// MergedRows accounts for the rows that the merged objects have in one child.
type MergedRows struct {
	Child string `json:"child"`
	// TakenOver counts the rows that the survivor lacked, Equal those that it had too, and GivenUp those that it had with other values.
	TakenOver int `json:"taken_over"`
	Equal     int `json:"equal"`
	GivenUp   int `json:"given_up"`
}

func (c *checker) merge(d *Definition) {
	if d.Merge == nil {
		return
	}
	c.failIf(len(d.Merge.Mapping) == 0 && d.Merge.Map == nil, "merge", "needs a value map: name one under map, or list the keys of the duplicates and their survivors under mapping")
	c.failIf(len(d.Superior) > 0, "merge", "does not work with superior, because the subordinates of a duplicate would lose their superior: merge these objects in the source")
	for _, name := range d.Merge.PreferSurvivor {
		c.failIf(!slices.ContainsFunc(d.Children, func(child Child) bool { return child.Name == name }), "merge.prefer_survivor", "%q is not the name of a child", name)
	}
}
