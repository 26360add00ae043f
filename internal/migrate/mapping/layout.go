package mapping

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

func (m *Mapping) layOut(ctx context.Context, target system.Catalog) error {
	m.Layout = &system.Layout{}
	for p := range m.Parts {
		m.Layout.Parts = append(m.Layout.Parts, m.columns(p))
	}
	m.layOutKey()
	m.layOutOtherKeys()
	m.checkReferenceIsSent()
	if err := m.layOutReversed(ctx, target); err != nil {
		return err
	}
	for p, part := range m.Parts {
		for _, field := range part.Fields {
			if field.Stored.Type == spec.Curr {
				m.Layout.Parts[p].Columns[field.storedColumn].Currency = m.currencyColumn(p, field)
			}
		}
		if p > 0 && m.traits.TakesWholeRows {
			m.checkWholeRows(p)
		}
		if p > 0 && len(m.Layout.Parts[p].StoredColumns()) > 0 {
			if err := m.layOutChild(ctx, p, target); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *Mapping) columns(p int) system.Part {
	part := system.Part{Name: m.Parts[p].Name, Table: m.Parts[p].Target.Table}
	for i := range m.Parts[p].Fields {
		field := &m.Parts[p].Fields[i]
		field.sentColumn, field.storedColumn = absent, absent
		origin := m.origin(p, *field)
		if field.Input != "" {
			field.sentColumn = len(part.Columns)
			part.Columns = append(part.Columns, system.Column{Input: field.Input, Type: field.Sent, Origin: origin})
		}
		if field.Stored.Name == "" {
			continue
		}
		if field.Input == "" || !field.Sent.SameType(field.Stored) {
			part.Columns = append(part.Columns, system.Column{Origin: origin})
		}
		field.storedColumn = len(part.Columns) - 1
		part.Columns[field.storedColumn].Stored, part.Columns[field.storedColumn].Type = field.Stored.Name, field.Stored
		part.Columns[field.storedColumn].Derived = field.derived
	}
	return part
}

// origin names a field's source as the columns of a rejects file do.
func (m *Mapping) origin(p int, field Field) string {
	if field.Source.Name == "" {
		return ""
	}
	return system.Qualified(m.Parts[m.Parts[p].rows].Name, field.Source.Name)
}

// stored returns the column that holds a field of a part's target table.
func (m *Mapping) stored(p int, name string) int {
	return slices.IndexFunc(m.Layout.Parts[p].Columns, func(c system.Column) bool { return strings.EqualFold(c.Stored, name) && name != "" })
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func (m *Mapping) layOutKey() {
	table, advice := m.Parts[0].Target, m.traits.Advice
	for _, field := range table.Key() {
		column := m.stored(0, field.Name)
		if hasName(m.traits.AssignedKey, field.Name) {
			column = system.Assigned
		} else if column == absent {
			remedy := "Give it a target_field entry"
			if advice.AssignedKeySetting != "" {
				remedy += ", or name it in " + advice.AssignedKeySetting + " if the target assigns it"
			}
			m.problemf(spec.CheckTargetKey, "system %s, table %s: the key field %s is not mapped. %s", m.def.TargetSystem, table.Table, field.Name, remedy)
			continue
		}
		m.Layout.Key = append(m.Layout.Key, system.KeyField{Field: field, Column: column})
	}
	if len(table.Key()) == 0 {
		m.problemf(spec.CheckTargetKey, "system %s, table %s has no key, so loaded objects could not be found again. Choose another target_table", m.def.TargetSystem, table.Table)
	}
	for _, name := range m.traits.AssignedKey {
		if !hasName(system.Names(table.Key()), name) {
			m.problemf(spec.CheckTargetKey, "%s: %s is not a key field of %s", advice.AssignedKeySetting, name, table.Table)
		}
	}
	m.Layout.Reference = m.storedAll(0, advice.LegacyReferenceSetting, m.traits.LegacyReference)
}

func (m *Mapping) storedAll(p int, setting string, names []string) []int {
	var columns []int
	for _, name := range names {
		if column := m.stored(p, name); column == absent {
			m.problemf(spec.CheckTargetFields, "%s: no entry has the target_field %s of %s. Add one to field_mapping", setting, name, m.Parts[p].Target.Table)
		} else {
			columns = append(columns, column)
		}
	}
	return columns
}

func (m *Mapping) layOutChild(ctx context.Context, p int, target system.Catalog) error {
	child, part, table := m.def.Children[p-1], &m.Layout.Parts[p], m.Parts[p].Target
	parent := m.Parts[0].Target
	if via := child.TargetVia; via != nil {
		link, err := target.Describe(ctx, via.Table)
		if err != nil {
			return err
		}
		part.Path, parent = append(part.Path, m.hop(child.Name, parent, link, via.Join)), link
	}
	if child.Navigation != "" {
		part.Path = []system.Hop{m.nestedHop(child)}
	} else {
		part.Path = append(part.Path, m.hop(child.Name, parent, table, targetJoin(child, parent)))
	}

	matchOn := child.MatchOn
	if len(matchOn) == 0 {
		matchOn = slices.DeleteFunc(system.Names(table.Key()), func(name string) bool { return m.stored(p, name) == absent })
	}
	part.MatchOn, part.Exclusive = m.storedAll(p, "child "+child.Name+": match_on", matchOn), child.Exclusive || m.traits.TakesWholeRows
	// Rows below different rows are never the same row.
	part.MatchOn = append(slices.DeleteFunc(m.parentColumns(p), func(c int) bool { return slices.Contains(part.MatchOn, c) }), part.MatchOn...)
	m.Parts[p].rowKey, m.Parts[p].unique = m.rowKey(p), m.uniqueness(p)
	return nil
}

func (m *Mapping) hop(child string, from, to system.Schema, join spec.Join) system.Hop {
	hop := system.Hop{Table: to.Table}
	// Dictionary order lets the target's index serve the condition.
	fields := slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(join))), func(a, b string) int { return to.Index(a) - to.Index(b) })
	for _, field := range fields {
		if to.Index(field) < 0 || from.Index(join[field]) < 0 {
			m.problemf(spec.CheckTargetFields, "child %s: system %s cannot join %s-%s to %s-%s, because one of them does not exist. Set target_join",
				child, m.def.TargetSystem, to.Table, field, from.Table, join[field])
			continue
		}
		hop.Fields, hop.ParentFields = append(hop.Fields, field), append(hop.ParentFields, join[field])
	}
	return hop
}
