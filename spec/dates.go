package spec

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/model/macro"
)

// OnDay returns the definition as a run on that day sees it: [TODAY] and the other date macros are replaced by dates.
func (d Definition) OnDay(day time.Time) Definition {
	var copied Definition
	encoded, _ := json.Marshal(d) // strings, numbers and booleans always encode
	_ = json.Unmarshal(encoded, &copied)
	copied.eachFilter(func(_ string, filters []string) { copy(filters, macro.ExpandAll(filters, day)) })
	dated := func(table string) string { return macro.ExpandAll([]string{table}, day)[0] }
	dateControlTables(copied.Controls, dated)
	copied.SourceTable = dated(copied.SourceTable)
	copied.ReversedIf = dated(copied.ReversedIf)
	if items := copied.ReversedIfItems; items != nil {
		items.Filter = dated(items.Filter)
	}
	for i, child := range copied.Children {
		copied.Children[i].SourceTable = dated(child.SourceTable)
	}
	for _, alias := range sortedKeys(copied.Sources) {
		source := copied.Sources[alias]
		source.Table = dated(source.Table)
		copied.Sources[alias] = source
	}
	return copied
}

// OnDay gives all migrations the same day, even if the wave runs past midnight.
func (w Wave) OnDay(day time.Time) Wave {
	w.Controls = Definition{Controls: w.Controls}.OnDay(day).Controls
	w.Migrations = slices.Clone(w.Migrations)
	for i, m := range w.Migrations {
		if m.Definition != nil {
			w.Migrations[i].Definition = new(m.Definition.OnDay(day))
		}
	}
	return w
}

// OnDay sets the day for the date macros. The filters keep their macros, so that the next run can tell a new day from a changed filter.
func (r Replication) OnDay(day time.Time) Replication {
	if r.Today == "" {
		r.Today = day.Format(dayLayout)
	}
	return r
}

const dayLayout = "20060102"

// Filters replaces the date macros in filters, or in a function's inputs, with dates for the replication's day.
func (r Replication) Filters(filters []string) []string {
	day, err := time.Parse(dayLayout, r.Today)
	if err != nil {
		return filters
	}
	return macro.ExpandAll(filters, day)
}

func (d *Definition) eachFilter(visit func(path string, filters []string)) {
	inMapping := func(path string, entries []FieldMapping) {
		for i, entry := range entries {
			for _, t := range entry.Transform {
				if t.Config.From != nil {
					visit(fmt.Sprintf("%sfield_mapping[%d].transform", path, i), t.Config.From.Filters)
				}
			}
		}
	}
	visit("source_filters", d.SourceFilters)
	for _, alias := range sortedKeys(d.Sources) {
		visit("sources."+alias+".filters", d.Sources[alias].Filters)
	}
	eachControlFilter(d.Controls, visit)
	for _, use := range d.MapUses() {
		if m := use.Config.Map; m != nil && m.From != nil {
			visit(use.path, m.From.Filters)
		}
	}
	inMapping("", d.FieldMapping)
	for i, child := range d.Children {
		visit(fmt.Sprintf("children[%d].source_filters", i), child.SourceFilters)
		inMapping(fmt.Sprintf("children[%d].", i), child.FieldMapping)
	}
	if u := d.Undo; u != nil {
		(&Definition{FieldMapping: u.FieldMapping, Children: u.Children}).eachFilter(func(path string, filters []string) { visit("undo."+path, filters) })
	}
}

func (c *checker) dates(path string, filters []string) {
	anyDay := time.Date(2025, time.January, 15, 0, 0, 0, 0, time.UTC)
	for _, filter := range filters {
		_, err := macro.Expand(filter, anyDay)
		c.failIf(err != nil, path, "%v", err)
	}
}
