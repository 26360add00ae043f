package mapping

import (
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// layOutOtherKeys gives the root a column for each further source key. Such a column is neither sent nor read back.
func (m *Mapping) layOutOtherKeys() {
	root, part := &m.Parts[0], &m.Layout.Parts[0]
	for i, key := range m.def.OtherKeys {
		field, inTarget := root.Target.Field(key.TargetField)
		switch {
		case root.Source.Index(key.SourceField) < 0:
			m.problemf(spec.CheckSourceFields, "other_keys[%d]: the rows of %s have no field %s", i, root.Source.Table, key.SourceField)
		case key.TargetField != "" && !inTarget:
			m.problemf(spec.CheckTargetFields, "other_keys[%d]: system %s, table %s has no field %s", i, m.def.TargetSystem, root.Target.Table, key.TargetField)
		default:
			root.otherKeys = append(root.otherKeys, key.SourceField)
			m.Layout.OtherKeys = append(m.Layout.OtherKeys, system.OtherKey{Column: len(part.Columns), Field: field})
			part.Columns = append(part.Columns, system.Column{Type: spec.Field{Type: spec.Char}, Origin: key.SourceField})
		}
	}
}

func (c *Converter) copyOtherKeys(from system.SourceRow, to system.Row) {
	for i, name := range c.mapping.Parts[0].otherKeys {
		to[c.mapping.Layout.OtherKeys[i].Column] = from.Values[c.kept[0].Index(name)]
	}
}
