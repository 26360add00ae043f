package mapping

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

// uniqueness is a child's unique_by, as columns of the layout. Its zero value asks for nothing.
type uniqueness struct {
	// by holds what no two rows may share, and counter the rest of the key, which only numbers the rows.
	by, counter []int
}

func (m *Mapping) uniqueness(p int) uniqueness {
	child := m.def.Children[p-1]
	if len(child.UniqueBy) == 0 {
		return uniqueness{}
	}
	setting, part := "child "+child.Name+": unique_by", m.Layout.Parts[p]
	u := uniqueness{by: m.storedAll(p, setting, child.UniqueBy)}
	var counters []string
	for at, column := range part.Columns {
		switch {
		case slices.Contains(u.by, at):
		// Rows below different rows are never the same row.
		case system.IsParentField(column.Stored) || isInherited(m.Parts[p].Target, column.Stored):
			u.by = append(u.by, at)
		case slices.Contains(part.MatchOn, at):
			u.counter, counters = append(u.counter, at), append(counters, column.Stored)
		}
	}
	if len(counters) > 1 {
		m.problemf(spec.CheckTargetFields, "%s: it leaves out the key fields %s. Add all of these but the one that numbers the rows", setting, strings.Join(counters, ", "))
	}
	return u
}

// equalButForCounter reports whether two rows say the same, wherever each is numbered.
func (u uniqueness) equalButForCounter(a, b system.Row) bool {
	for column := range a {
		if a[column] != b[column] && !slices.Contains(u.counter, column) {
			return false
		}
	}
	return true
}

// combineRepeated makes one row of those that a merge has made the same in unique_by. Any other repetition rejects the object.
func (c *Converter) combineRepeated(source system.SourceObject, result *Conversion) {
	for p, rows := range result.Object.Rows {
		unique := c.mapping.Parts[p].unique
		if len(unique.by) == 0 || len(rows) < 2 {
			continue
		}
		keys, groups := make([]system.Key, len(rows)), map[system.Key][]int{}
		for r, row := range rows {
			keys[r] = system.KeyOf(row.Pick(unique.by))
			groups[keys[r]] = append(groups[keys[r]], r)
		}
		if len(groups) == len(rows) {
			continue
		}
		var kept []system.Row
		for r, key := range keys {
			if group := groups[key]; group[0] == r {
				row, refusal := c.combine(p, group, source.Rows[c.mapping.Parts[p].rows], rows)
				kept, result.Messages = append(kept, row), append(result.Messages, refusal...)
			}
		}
		if result.Combined == nil {
			result.Combined = slices.Clone(result.Object.Rows)
		}
		result.Combined[p] = kept
	}
	if len(result.Messages) > 0 {
		result.Combined = nil
	}
}

// combine keeps the lowest counter, since that row may take the place of one that the target has created, and fills its blanks from the others.
func (c *Converter) combine(p int, group []int, from []system.SourceRow, rows []system.Row) (system.Row, []spec.Message) {
	part, columns := c.mapping.Parts[p], c.mapping.Layout.Parts[p].Columns
	group = slices.SortedStableFunc(slices.Values(group), func(a, b int) int {
		return slices.Compare(rows[a].Pick(part.unique.counter), rows[b].Pick(part.unique.counter))
	})
	combined := slices.Clone(rows[group[0]])
	for i, r := range group[1:] {
		refuse := func(field, remedy string) (system.Row, []spec.Message) {
			return nil, []spec.Message{{Code: CodeDuplicateRow, Field: field, Text: fmt.Sprintf("the rows %s and %s of child %s would have the same %s, which the target takes only once. %s",
				system.ShowKey(from[group[0]].ID), system.ShowKey(from[r].ID), part.Name, strings.Join(c.mapping.def.Children[p-1].UniqueBy, " and "), remedy)}}
		}
		if slices.ContainsFunc(group[:i+1], func(earlier int) bool { return !c.metByMerge(p, from[earlier], from[r]) }) {
			return refuse("", "Check how these are mapped, or remove one row in the source")
		}
		if amounts := c.Amounts(p, from[r]); len(amounts) > 0 {
			return refuse(amounts[0], "A merge has made them the same, and adds nothing up. Combine them in the source")
		}
		for at, value := range rows[r] {
			switch column := columns[at]; {
			case value == combined[at] || slices.Contains(part.unique.counter, at) || abap.IsInitial(column.Type, value):
			case abap.IsInitial(column.Type, combined[at]):
				combined[at] = value
			default:
				return refuse(column.Origin, "A merge has made them the same, but they differ in "+cmp.Or(column.Origin, column.Stored, column.Input)+". Make them equal there, or leave one blank")
			}
		}
	}
	return combined, nil
}

// metByMerge reports whether two rows are the same only because they come from, or refer to, objects that are one in the target.
func (c *Converter) metByMerge(p int, a, b system.SourceRow) bool {
	met := a.TakenOver || b.TakenOver
	for i := range c.parts[p] {
		s := &c.parts[p][i]
		if !slices.Contains(c.mapping.Parts[p].unique.by, s.storedColumn) {
			continue
		}
		// Both rows have been converted, so neither input fails.
		ours, _ := s.input(a)
		theirs, _ := s.input(b)
		if ours != theirs && !s.uses(transform.Xref) {
			return false
		}
		met = met || ours != theirs
	}
	return met
}
