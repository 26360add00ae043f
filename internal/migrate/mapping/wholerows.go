package mapping

import (
	"maps"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// targetJoin says which fields of a child's table hold which of its parent's: by default, those of the parent's key.
func targetJoin(child spec.Child, parent system.Schema) spec.Join {
	if len(child.TargetJoin) > 0 {
		return child.TargetJoin
	}
	join := spec.Join{}
	for _, field := range parent.Key() {
		join[field.Name] = field.Name
	}
	return join
}

// generateChild maps a child for a target that takes whole rows. The fields that tie it to its root are left
// out: they are filled from the root as converted, so the two are always equal.
func (m *Mapping) generateChild(child spec.Child, part Part) []entry {
	joinFields := targetJoin(child, m.Parts[0].Target)
	return slices.DeleteFunc(generate(child.FieldMapping, part.Source, part.Target), func(e entry) bool {
		rootField, isJoinField := joinFields[e.TargetField]
		if isJoinField && e.matchedBy == spec.ByDefinition {
			m.problemf(spec.CheckTargetFields, "child %s: %s-%s is filled from the root's %s. Remove its entry",
				child.Name, part.Target.Table, e.TargetField, rootField)
		}
		return isJoinField
	})
}

// joinFields returns the fields of a part's table that are filled from the root.
func (m *Mapping) joinFields(p int) []string {
	if p == 0 || !m.traits.TakesWholeRows {
		return nil
	}
	return slices.Sorted(maps.Keys(targetJoin(m.def.Children[p-1], m.Parts[0].Target)))
}

// checkWholeRows checks that a child's rows can be written as they are: no function completes them.
func (m *Mapping) checkWholeRows(p int) {
	child, root, table := m.def.Children[p-1], m.Parts[0].Target, m.Parts[p].Target
	if len(m.Layout.Parts[p].Columns) == 0 {
		m.problemf(spec.CheckTargetFields, "child %s maps no field into %s apart from the root's key. Give it a field_mapping", child.Name, table.Table)
	}
	fromRoot := slices.Sorted(maps.Values(targetJoin(child, root)))
	m.storedAll(0, "child "+child.Name+": target_join", fromRoot)
	for _, name := range system.Names(root.Key()) {
		if !slices.Contains(fromRoot, name) {
			m.problemf(spec.CheckTargetKey, "child %s: target_join leaves out %s of the key of %s, so a row could belong to several objects", child.Name, name, root.Table)
		}
	}
	for _, name := range system.Names(table.Key()) {
		if m.stored(p, name) == absent && !slices.Contains(m.joinFields(p), name) {
			m.problemf(spec.CheckTargetKey, "child %s: the key field %s of %s is not mapped. Give it a target_field entry", child.Name, name, table.Table)
		}
	}
}
