package mapping

import (
	"path"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

// sentAsStored sends each entry to its target field. A field of the row above only says which row that is.
func sentAsStored(child spec.Child, table system.Schema) []entry {
	entries := asDefined(child.FieldMapping)
	for i, e := range entries {
		if field, found := table.Field(e.TargetField); found && !system.IsParentField(field.Name) {
			entries[i].input = path.Join(child.Navigation, field.Name)
		}
	}
	return entries
}

// nestedHop leads from the root to the rows behind a navigation. They have the root's key among the fields of the rows above them.
func (m *Mapping) nestedHop(child spec.Child) system.Hop {
	hop := system.Hop{Table: m.location(child), ParentFields: system.Names(m.Parts[0].Target.Key())}
	for _, name := range hop.ParentFields {
		hop.Fields = append(hop.Fields, strings.Repeat(spec.ParentPrefix, 1+strings.Count(child.Navigation, "/"))+name)
	}
	return hop
}

// parentColumns lists a part's columns that name the row above.
func (m *Mapping) parentColumns(p int) (columns []int) {
	for c, column := range m.Layout.Parts[p].Columns {
		if system.IsParentField(column.Stored) {
			columns = append(columns, c)
		}
	}
	return columns
}

// isInherited reports whether a row above has a field of this name.
func isInherited(table system.Schema, name string) bool {
	return slices.ContainsFunc(table.Fields, func(f spec.Field) bool { return system.IsParentField(f.Name) && path.Base(f.Name) == name })
}

// externalFormRisk warns of a value in SAP's internal form that goes to a field which has the external one.
func (f Field) externalFormRisk() string {
	switch {
	case !f.Stored.External || f.Source.ConvExit == "" || f.computed:
	case abap.HasZeros(f.Source) && len(f.Transforms) > 0 && !f.uses(transform.StripZeros, transform.Xref, transform.Lookup):
		return "keeps its leading zeros, and the target will show it without them. Add the transform " + transform.StripZeros
	case !abap.HasZeros(f.Source) && !f.uses(transform.Lookup, transform.UomMap):
		return "has the conversion exit " + f.Source.ConvExit + ", and the target takes it as people see it, such as EN for E or PC for ST. Add a value map"
	}
	return ""
}
