package spec

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/model/macro"
)

// OnDay returns the definition with dates in place of [TODAY] and its like, as a run on that day has it.
func (d Definition) OnDay(day time.Time) Definition {
	var own Definition
	encoded, _ := json.Marshal(d) // it holds nothing that JSON does not
	_ = json.Unmarshal(encoded, &own)
	own.eachFilter(func(_ string, filters []string) { copy(filters, macro.ExpandAll(filters, day)) })
	dated := func(table string) string { return macro.ExpandAll([]string{table}, day)[0] }
	own.SourceTable = dated(own.SourceTable)
	for i, child := range own.Children {
		own.Children[i].SourceTable = dated(child.SourceTable)
	}
	for _, alias := range sortedKeys(own.Sources) {
		source := own.Sources[alias]
		source.Table = dated(source.Table)
		own.Sources[alias] = source
	}
	return own
}

// OnDay gives all migrations one day, however long the wave takes.
func (w Wave) OnDay(day time.Time) Wave {
	w.Migrations = slices.Clone(w.Migrations)
	for i, m := range w.Migrations {
		if m.Definition != nil {
			w.Migrations[i].Definition = new(m.Definition.OnDay(day))
		}
	}
	return w
}

// OnDay fixes the day of the filters, which stay as they are: the next run must tell a new day from a new filter.
func (r Replication) OnDay(day time.Time) Replication {
	if r.Today == "" {
		r.Today = day.Format(dayLayout)
	}
	return r
}

const dayLayout = "20060102"

// Filters returns some of the replication's filters, or a function's inputs, as they are on its day.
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
	inMapping("", d.FieldMapping)
	for i, child := range d.Children {
		visit(fmt.Sprintf("children[%d].source_filters", i), child.SourceFilters)
		inMapping(fmt.Sprintf("children[%d].", i), child.FieldMapping)
	}
}

func (c *checker) dates(path string, filters []string) {
	anyDay := time.Date(2025, time.January, 15, 0, 0, 0, 0, time.UTC)
	for _, filter := range filters {
		_, err := macro.Expand(filter, anyDay)
		c.failIf(err != nil, path, "%v", err)
	}
}
