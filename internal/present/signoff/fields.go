package signoff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/spreadsheet"
	"github.com/sapmigrate/sapmigrate/spec"
)

// addFields adds the sheet with a line for each mapped value, and returns its name.
func (m Migration) addFields(book *spreadsheet.Book) string {
	sheet := book.List(m.Definition.Name,
		spreadsheet.Column{Title: "Part", Width: 16},
		spreadsheet.Column{Title: "Source field", Width: 18}, spreadsheet.Column{Title: "Meaning in the source", Width: 30}, spreadsheet.Column{Title: "Source type", Width: 13},
		spreadsheet.Column{Title: "Rule", Width: 52},
		spreadsheet.Column{Title: "Sent as", Width: 36}, spreadsheet.Column{Title: "Stored in", Width: 22},
		spreadsheet.Column{Title: "Meaning in the target", Width: 30}, spreadsheet.Column{Title: "Target type", Width: 13},
		spreadsheet.Column{Title: "Note", Width: 30})
	for _, p := range m.parts() {
		for _, field := range p.Fields {
			stored := ""
			if field.TargetField != "" {
				stored = p.TargetTable + "-" + field.TargetField
			}
			meaning := cmp.Or(m.Glossary.Target[p.TargetTable].Fields[field.TargetField].Description, m.Glossary.Inputs[field.BAPIField].Description)
			sheet.Add(append(spreadsheet.Texts(p.label(), field.SourceField, p.columns[field.SourceField].Description, field.SourceType,
				p.rule(field), field.BAPIField, stored, meaning, field.TargetType), m.note(p, field))...)
		}
	}
	return sheet.Name
}

func (p part) rule(field spec.MappedField) string {
	if p.columns[field.SourceField].MadeBySQL {
		return strings.TrimSpace("Made by the SQL on the sheet " + selectionSheet + ". " + field.InWords)
	}
	return cmp.Or(field.InWords, "Copied.")
}

func (m Migration) note(p part, field spec.MappedField) spreadsheet.Cell {
	for _, suggestion := range m.Inspection.Suggestions {
		if suggestion.Open() && suggestion.Part == p.Name && suggestion.TargetField == cmp.Or(field.TargetField, field.BAPIField) {
			return spreadsheet.Text("To decide: " + suggestion.Reason).As(spreadsheet.Marked)
		}
	}
	switch {
	case field.TypeConflict:
		return spreadsheet.Text("The target's field holds less, or has another type. A value that does not fit rejects the object.").As(spreadsheet.Marked)
	case field.TargetField == "":
		return spreadsheet.Text("Sent. This line is not compared with the target.")
	case field.BAPIField == "" && !m.Definition.CockpitForm():
		return spreadsheet.Text("Not sent, only compared: the target must arrive at this value.")
	}
	return spreadsheet.Text("")
}

// addUnmapped lists what stays behind, and what the target does not get. Those who sign agree to both.
func (m Mapping) addUnmapped(book *spreadsheet.Book) {
	sheet := book.List("Not mapped",
		spreadsheet.Column{Title: "Migration", Width: 24}, spreadsheet.Column{Title: "What happens", Width: 30},
		spreadsheet.Column{Title: "Table", Width: 28}, spreadsheet.Column{Title: "Field", Width: 28}, spreadsheet.Column{Title: "Meaning", Width: 60})
	for _, migration := range m.Migrations {
		add := func(what, table string, fields []string, meanings system.Meanings) {
			for _, field := range fields {
				sheet.Add(spreadsheet.Texts(migration.Definition.Name, what, table, field, meanings.Fields[field].Description)...)
			}
		}
		for _, table := range migration.LeftBehind {
			add("Stays behind in the source", table.Table, system.Names(table.Fields), migration.Glossary.Source[table.Table])
		}
		for _, part := range migration.unmappedTarget() {
			add("Left to the target", part.TargetTable, part.UnmappedTarget, migration.Glossary.Target[part.TargetTable])
		}
	}
}

// unmappedTarget has an entry for each target table, with the fields that none of its parts fills.
func (m Migration) unmappedTarget() (tables []spec.PartMapping) {
	for _, part := range m.Inspection.Mapping.Parts {
		at := slices.IndexFunc(tables, func(other spec.PartMapping) bool { return other.TargetTable == part.TargetTable })
		if at < 0 {
			tables = append(tables, part)
			continue
		}
		tables[at].UnmappedTarget = slices.DeleteFunc(slices.Clone(tables[at].UnmappedTarget), func(name string) bool { return !slices.Contains(part.UnmappedTarget, name) })
	}
	return tables
}
