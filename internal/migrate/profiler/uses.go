package profiler

import (
	"context"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/inspect"
	"github.com/sapmigrate/sapmigrate/internal/migrate/mapping"
	"github.com/sapmigrate/sapmigrate/internal/model/profile"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/spec"
)

// uses says what a definition does with the fields of its tables. It lacks the unused ones.
type uses map[snapshot.Origin]profile.Use

func (m *migration) findUses() uses {
	found := uses{}
	for t := range m.Model.Tables {
		for _, name := range m.Model.NamedFields(t) {
			found[snapshot.Origin{Table: t, Field: name}] = profile.InCondition
		}
	}
	for p, selection := range m.Selections {
		for _, column := range snapshot.Mentioned(selection.Conditions...) {
			for _, origin := range m.origins[p][column] {
				found[origin] = profile.InCondition
			}
		}
	}
	for p, part := range m.Mapping.Report().Parts {
		for column, origins := range m.origins[p] {
			if slices.Contains(part.UnmappedSource, column) {
				continue
			}
			for _, origin := range origins {
				found[origin] = profile.Mapped
			}
		}
	}
	return found
}

// LeftBehind returns, for each table whose rows a mapped definition takes, the fields that give no value to the target. It reads no rows.
func LeftBehind(ctx context.Context, inspected *inspect.Migration, glossary system.Glossary) (tables []system.Schema, err error) {
	m := &migration{Migration: inspected}
	if m.origins, err = m.Model.Origins(ctx); err != nil {
		return nil, err
	}
	found := m.findUses()
	for t, table := range m.Model.Tables {
		if m.isLookedUp(t, glossary.Source[table.Table], found) {
			continue
		}
		// A table may be read twice, with other filters.
		at := slices.IndexFunc(tables, func(other system.Schema) bool { return other.Table == table.Table })
		if at < 0 {
			at, tables = len(tables), append(tables, system.Schema{Table: table.Table, Fields: slices.Clone(table.Query.Schema.Fields)})
		}
		tables[at].Fields = slices.DeleteFunc(tables[at].Fields, func(f spec.Field) bool {
			return mapping.IsClient(f) || found[snapshot.Origin{Table: t, Field: f.Name}] == profile.Mapped
		})
	}
	return tables, nil
}

// isLookedUp reports whether SQL only consults a table: it holds settings, or gives no value.
// A mapped key field does not count, as the table is joined by that.
func (m *migration) isLookedUp(t int, meanings system.Meanings, found uses) bool {
	givesValues := slices.ContainsFunc(m.Model.Tables[t].Query.Schema.Fields, func(f spec.Field) bool {
		return !f.Key && found[snapshot.Origin{Table: t, Field: f.Name}] == profile.Mapped
	})
	return !m.Model.IsOwnTable(t) && (meanings.IsCustomizing || !givesValues)
}

// mark gives the fields of a table their uses. The client has none, since the logon sets it.
func (found uses) mark(t int, s *subject) {
	for i, field := range s.Fields {
		use, used := found[snapshot.Origin{Table: t, Field: field.Name}]
		if !used {
			use = profile.Unused
		}
		if !mapping.IsClient(field.Field) {
			s.Fields[i].Use = use
		}
	}
}

// markMappedElsewhere names, for each field that a migration leaves behind, the others that map it. They may do so for other rows, so it stays a finding.
func markMappedElsewhere(migrations []profile.Migration) {
	type place struct{ system, table, field string }
	each := func(visit func(migration string, at place, field *profile.Field)) {
		for _, m := range migrations {
			for _, table := range m.Tables {
				for i, field := range table.Fields {
					visit(m.Name, place{table.System, table.Name, field.Name}, &table.Fields[i])
				}
			}
		}
	}
	mappedIn := map[place][]string{}
	each(func(migration string, at place, field *profile.Field) {
		if field.Use == profile.Mapped && !slices.Contains(mappedIn[at], migration) {
			mappedIn[at] = append(mappedIn[at], migration)
		}
	})
	each(func(migration string, at place, field *profile.Field) {
		if field.IsLeftBehind() {
			field.MappedIn = slices.DeleteFunc(slices.Clone(mappedIn[at]), func(name string) bool { return name == migration })
		}
	})
}
