package signoff

import (
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/storage/spreadsheet"
	"github.com/sapmigrate/sapmigrate/spec"
)

func newCover(book *spreadsheet.Book) *spreadsheet.Sheet {
	return book.Page("Sign-off", 28, 42, 42, 38)
}

// fillCover comes last, when the names of the other sheets are known.
func (m Mapping) fillCover(sheet *spreadsheet.Sheet, sheets, mapSheets []string) {
	sheet.Add(spreadsheet.Text("Mapping of " + m.Name).As(spreadsheet.Title))
	sheet.AddNotes("Written on " + m.Written.UTC().Format("2006-01-02 at 15:04 UTC") + ". Checksum: " + m.Checksum())
	sheet.AddNotes("The checksum changes with any rule, filter, control or entry of a value map. To see whether a signature still holds, write the workbook again and compare.")
	sheet.AddNotes("This workbook shows rules. It has tried no data, and what you type in it changes nothing.")

	sheet.AddHeader("Sheet", "From", "To", "Loaded through")
	for i, migration := range m.Migrations {
		def, glossary := migration.Definition, migration.Glossary
		sheet.Add(spreadsheet.Texts(sheets[i],
			migration.Source.String()+"\n"+described(def.SourceTable, glossary.Source[def.SourceTable].Description),
			migration.Target.String()+"\n"+described(def.TargetTable, glossary.Target[def.TargetTable].Description),
			def.Loader())...)
	}
	if len(m.ValueMaps) > 0 {
		sheet.AddHeader("Sheet of a value map", "Kept in", "Used for", "Entries")
	}
	for i, contents := range m.ValueMaps {
		sheet.Add(append(spreadsheet.Texts(mapSheets[i], contents.Origin, strings.Join(contents.UsedFor, ", ")), countOf(contents))...)
	}
	m.addOpenPoints(sheet)
	m.addSignatures(sheet)
}

func (m Mapping) addOpenPoints(sheet *spreadsheet.Sheet) {
	first := true
	for _, migration := range m.Migrations {
		for _, check := range migration.Inspection.Validation.Checks {
			if check.Passed {
				continue
			}
			if first {
				sheet.AddHeader("Migration", "Open point", "Weight", "")
				first = false
			}
			sheet.Add(spreadsheet.Text(migration.Definition.Name), spreadsheet.Text(check.Message), spreadsheet.Text(string(check.Severity)).As(spreadsheet.Marked))
		}
	}
}

func (m Mapping) addSignatures(sheet *spreadsheet.Sheet) {
	if count := m.Errors(); count > 0 {
		sheet.Add()
		sheet.Add(spreadsheet.Text("Not ready to sign: validation finds " + spec.Plural(count, "error") + ", so these sheets may be incomplete.").As(spreadsheet.Title))
		return
	}
	sheet.AddHeader("Signed for checksum "+m.Checksum(), "Name", "Signature", "Date")
	line := spreadsheet.Text("").As(spreadsheet.Line)
	for _, role := range []string{"Business owner", "Controller", "Migration lead"} {
		sheet.Add(spreadsheet.Text(role), line, line, line)
	}
}
