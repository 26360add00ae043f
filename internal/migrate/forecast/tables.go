package forecast

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/migrate/mapping"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// retryable keeps a store that cannot be reached from counting as a mistake in a transform.
func retryable(err error) error {
	if err == nil || fault.IsPermanent(err) {
		return err
	}
	return &mapping.UnreachableError{Err: err}
}

// partsOf lists the parts of the plan whose rows go to a table of a system.
func (e Earlier) partsOf(systemName, table string) (parts []int) {
	for p, part := range e.Layout.Parts {
		if strings.EqualFold(e.Definition.TargetSystem, systemName) && strings.EqualFold(part.Table, table) {
			parts = append(parts, p)
		}
	}
	return parts
}

// eachRow calls visit with some fields of the rows that a part will have in the target. It is false if the plan does not have them all.
func (e Earlier) eachRow(p int, fields []spec.Field, visit func(system.Row)) (known bool, err error) {
	places, all := make([]system.ColumnRef, len(fields)), e.Layout.Places(p)
	for i, field := range fields {
		if places[i], known = all[strings.ToUpper(field.Name)]; !known {
			return false, nil
		}
	}
	return true, e.EachObject(func(object system.Object, standIn func(spec.Field) string) error {
		for _, row := range object.Rows[p] {
			values := make(system.Row, len(fields))
			for i, place := range places {
				switch place.Part {
				case p:
					values[i] = row[place.Column]
				case 0:
					values[i] = object.Root()[place.Column]
				default:
					values[i] = standIn(fields[i])
				}
			}
			visit(values)
		}
		return nil
	})
}

// valueTable adds the rows that earlier plans will put into a value map's table. A row that the table has already stays as it is.
func (f *Forecast) valueTable(ctx context.Context, systems system.Directory, from spec.ValueTable, stored map[string]string) (map[string]string, error) {
	if !slices.ContainsFunc(f.Plans, func(e Earlier) bool { return len(e.partsOf(from.System, from.Table)) > 0 }) {
		return stored, nil
	}
	source, err := systems.Source(from.System)
	if err != nil {
		return nil, err
	}
	query, err := system.NewQuery(ctx, source, spec.Source{System: from.System, Table: from.Table, Filters: from.Filters}, []string{from.Key, from.Value})
	if err != nil {
		return nil, retryable(err)
	}
	var fields []spec.Field
	for _, name := range slices.Concat([]string{from.Key, from.Value}, query.Where.Fields()) {
		field, _ := query.Schema.Field(name)
		fields = append(fields, field)
	}
	whole, selects := maps.Clone(stored), filter.Matcher(query.Where, fields)
	for _, earlier := range f.Plans {
		name := earlier.Definition.Name
		for _, p := range earlier.partsOf(from.System, from.Table) {
			assigned := earlier.Layout.Places(p)[strings.ToUpper(from.Value)].IsAssigned()
			known, err := earlier.eachRow(p, fields, func(row system.Row) {
				if _, has := whole[row[0]]; !has && selects(row) {
					whole[row[0]] = row[1]
					f.Use(name)
					if row[1] != "" {
						f.lookedUp[row[1]] = Awaited{Migration: name, Value: row[1], StandIn: assigned}
					}
				}
			})
			if err != nil {
				return nil, retryable(err)
			}
			if !known {
				f.warnOfTable("a value map", from.Table, name)
			}
		}
	}
	return whole, nil
}

// warnOfSources names the tables that the definition's SQL reads, and that earlier plans will fill.
func (f *Forecast) warnOfSources() {
	read := append(slices.Collect(maps.Values(f.def.Sources)), spec.Source{Table: f.def.SourceTable})
	for _, child := range f.def.Children {
		read = append(read, spec.Source{Table: child.SourceTable})
	}
	for _, source := range read {
		for _, earlier := range f.Plans {
			if source.Table != "" && len(earlier.partsOf(cmp.Or(source.System, f.def.SourceSystem), source.Table)) > 0 {
				f.warnOfTable("the definition", source.Table, earlier.Definition.Name)
			}
		}
	}
	slices.Sort(f.warnings)
}

func (f *Forecast) warnOfTable(reader, table, migration string) {
	warning := fmt.Sprintf("%s reads table %s of the target, which %s has yet to fill. This dry run has read it as it is now, so the load may have other objects and rejects", reader, table, migration)
	if !slices.Contains(f.warnings, warning) {
		f.warnings = append(f.warnings, warning)
	}
}

// Creators returns the earlier migration that will create each object of a layout's table, by the values of some of its root's columns.
func (f *Forecast) Creators(layout *system.Layout, columns []int) (map[system.Key]string, error) {
	creators, fields := map[system.Key]string{}, make([]spec.Field, len(columns))
	for i, at := range columns {
		fields[i].Name = layout.Parts[0].Columns[at].Stored
	}
	for _, earlier := range f.Plans {
		for _, p := range earlier.partsOf(earlier.Definition.TargetSystem, layout.Parts[0].Table) {
			if _, err := earlier.eachRow(p, fields, func(row system.Row) { creators[system.KeyOf(row)] = earlier.Definition.Name }); err != nil {
				return nil, err
			}
		}
	}
	return creators, nil
}
