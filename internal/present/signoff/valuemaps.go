package signoff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/storage/spreadsheet"
	"github.com/sapmigrate/sapmigrate/spec"
)

// shownMaps leaves out a merge's empty rows, which merge nothing and await nothing. Its descriptions are names and
// addresses, which the workbook may have got before a mask was set.
func (m Mapping) shownMaps() []spec.MapContents {
	masks := slices.ContainsFunc(m.Migrations, func(migration Migration) bool { return len(migration.Definition.Mask) > 0 })
	shown := slices.Clone(m.ValueMaps)
	for i, contents := range shown {
		if !m.mergesBy(contents.Name) {
			continue
		}
		shown[i].Entries = nil
		for _, entry := range contents.Entries {
			if masks {
				entry.SourceDescription, entry.TargetDescription = "", ""
			}
			if !entry.Open {
				shown[i].Entries = append(shown[i].Entries, entry)
			}
		}
	}
	return shown
}

func (m Mapping) mergesBy(name string) bool {
	return slices.ContainsFunc(m.Migrations, func(migration Migration) bool {
		merge := migration.Definition.Merge
		return merge != nil && merge.Map != nil && merge.Map.Name == name
	})
}

// addValueMaps gives each named map a sheet, and the others one together. It returns the name of each map's sheet.
func (m Mapping) addValueMaps(book *spreadsheet.Book) (names []string) {
	sheets := map[string]*spreadsheet.Sheet{}
	for _, contents := range m.ValueMaps {
		columns := []spreadsheet.Column{
			{Title: "Source value", Width: 22}, {Title: "Meaning in the source", Width: 40},
			{Title: "Target value", Width: 22}, {Title: "Meaning in the target", Width: 40},
		}
		var usedFor []spreadsheet.Cell
		if contents.Name == "" {
			columns, usedFor = append(columns, spreadsheet.Column{Title: "Used for", Width: 60}), spreadsheet.Texts(strings.Join(contents.UsedFor, ", "))
		}
		if sheets[contents.Name] == nil || contents.Name != "" {
			sheets[contents.Name] = book.List(cmp.Or(contents.Name, "Maps without a name"), columns...)
		}
		sheet := sheets[contents.Name]
		names = append(names, sheet.Name)
		if contents.Masked {
			sheet.Add(append(spreadsheet.Texts("The values are masked.", "", "", ""), usedFor...)...)
		}
		for _, entry := range contents.Entries {
			sheet.Add(append(cellsOf(entry), usedFor...)...)
		}
	}
	return names
}

func cellsOf(entry spec.MapEntry) []spreadsheet.Cell {
	const blank = "(blank)"
	target := spreadsheet.Text(cmp.Or(entry.Target, blank))
	if entry.Open {
		target = spreadsheet.Text("(not yet mapped)").As(spreadsheet.Marked)
	}
	return []spreadsheet.Cell{spreadsheet.Text(cmp.Or(entry.Source, blank)), spreadsheet.Text(entry.SourceDescription), target, spreadsheet.Text(entry.TargetDescription)}
}

func countOf(contents spec.MapContents) spreadsheet.Cell {
	open := 0
	for _, entry := range contents.Entries {
		if entry.Open {
			open++
		}
	}
	if open > 0 {
		return spreadsheet.Text(fmt.Sprintf("%d mapped, %d not yet mapped", contents.Mapped, open)).As(spreadsheet.Marked)
	}
	return spreadsheet.Text(fmt.Sprintf("%d mapped", contents.Mapped))
}
