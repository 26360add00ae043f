package mapping

import (
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// checkReferenceIsSent refuses a legacy reference that would not reach the target. No search could then find a loaded object.
func (m *Mapping) checkReferenceIsSent() {
	if len(m.Problems) > 0 {
		// An entry with a problem may have lost its input.
		return
	}
	root := m.Parts[0]
	for _, field := range root.Fields {
		if field.Input != "" || field.derived || field.Stored.Key || !hasName(m.traits.LegacyReference, field.Stored.Name) || m.sendsRootField(field.Source.Name) {
			continue
		}
		at := slices.IndexFunc(m.def.FieldMapping, func(entry spec.FieldMapping) bool { return entry.TargetField == field.Stored.Name })
		m.problemf(spec.CheckLegacyReference, "field_mapping[%d]: %s-%s is part of the legacy reference, but its value is not sent, so a loaded object could not be found again. "+
			"Add the input that takes it to this entry, or add derived: true if the target fills in this value by itself", at, root.Target.Table, field.Stored.Name)
	}
}

// sendsRootField reports whether any entry sends a field of the root's source row.
func (m *Mapping) sendsRootField(name string) bool {
	return name != "" && slices.ContainsFunc(m.Parts, func(part Part) bool {
		return part.rows == 0 && slices.ContainsFunc(part.Fields, func(f Field) bool { return f.Source.Name == name && f.Input != "" })
	})
}

// layOutReversed checks reversed_if against the root's target table.
func (m *Mapping) layOutReversed() {
	if m.def.ReversedIf == "" {
		return
	}
	table := m.Parts[0].Target.InCapitals()
	where, err := filter.Compile([]string{m.def.ReversedIf}, table.Fields)
	if err != nil {
		m.problemf(spec.CheckTargetFields, "reversed_if: system %s, table %s: %v", m.def.TargetSystem, table.Table, err)
		return
	}
	rule := &system.ReversedRule{Filter: m.def.ReversedIf}
	var blank []string
	for _, name := range where.Fields() {
		field, _ := table.Field(name)
		rule.Fields, blank = append(rule.Fields, field), append(blank, abap.Canonical(field, ""))
	}
	// A rule that holds for new documents would hide them from every search, and each could be loaded twice.
	if filter.Matcher(where, rule.Fields)(blank) {
		m.problemf(spec.CheckTargetFields, "reversed_if: %q holds for a document in which these fields are blank, so a new document would count as reversed. "+
			"Write the condition that holds only after a reversal", m.def.ReversedIf)
	}
	m.Layout.Reversed = rule
}
