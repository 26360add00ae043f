package mapping

import (
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

// UsesNamedMap reports whether some transforms look values up in a named value map.
func UsesNamedMap(transforms []spec.Transform) bool {
	return slices.ContainsFunc(transforms, func(t spec.Transform) bool { return t.Config.Map != nil })
}

// Watched is an entry whose look-ups are watched.
type Watched struct {
	Field
	// Rows is the part whose source rows the entry reads, and Input tells what it reads of them.
	Rows  int
	Input string
	// Table is the target's.
	Table string
}

// WatchMaps returns what passes an object's values through the entries that use a named value map, and through no others.
func (m *Mapping) WatchMaps(kept []system.Schema, lookups Lookups, watcher func(Watched) transform.MapWatcher) (func(system.SourceObject), error) {
	c, needs := &Converter{mapping: m, kept: kept}, m.Needs()
	steps := make([][]step, len(m.Parts))
	for p, part := range m.Parts {
		for _, field := range part.Fields {
			if !UsesNamedMap(field.Transforms) {
				continue
			}
			lookups.WatchMap = watcher(Watched{Field: field, Rows: part.rows, Input: field.Source.Name + field.expression(), Table: part.Target.Table})
			s, err := c.compile(p, field, lookups.Env)
			if err != nil {
				return nil, err
			}
			s.computed = slices.Index(needs[part.rows].Expressions, field.expression())
			steps[part.rows] = append(steps[part.rows], s)
		}
	}
	return func(source system.SourceObject) {
		for p, rows := range source.Rows {
			for _, row := range rows {
				for i := range steps[p] {
					if text, err := steps[p][i].input(row); err == nil {
						_, _ = steps[p][i].convert(transform.Value{Text: text}) // the watcher has seen the value, mapped or not
					}
				}
			}
		}
	}, nil
}
