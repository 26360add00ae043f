package signoff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/storage/spreadsheet"
	"github.com/sapmigrate/sapmigrate/spec"
)

const selectionSheet = "Selection"

// addLine adds a line to the sheet of what is selected, refused, fixed and proved.
type addLine func(part, what, text string)

func (m Mapping) addSelection(book *spreadsheet.Book) {
	sheet := book.List(selectionSheet,
		spreadsheet.Column{Title: "Migration", Width: 24}, spreadsheet.Column{Title: "Part", Width: 22},
		spreadsheet.Column{Title: "What", Width: 22}, spreadsheet.Column{Title: "Rule", Width: 130})
	linesOf := func(name string) addLine {
		return func(part, what, text string) {
			// A row cannot grow higher than some 25 lines, and would hide the rest.
			const mostLines = 12
			for lines := range slices.Chunk(strings.Split(strings.TrimSpace(text), "\n"), mostLines) {
				sheet.Add(spreadsheet.Texts(name, part, what, strings.Join(lines, "\n"))...)
			}
		}
	}
	for _, migration := range m.Migrations {
		migration.addRules(linesOf(migration.Definition.Name))
	}
	addControls(linesOf(m.Name), m.Controls)
}

func (m Migration) addRules(add addLine) {
	def := m.Definition
	for _, p := range m.parts() {
		if table := p.defined.SourceTable; table != "" {
			add(p.label(), "Reads", filtered(described(table, m.Glossary.Source[table].Description), p.defined.SourceFilters))
		}
		if p.defined.SQL != "" {
			add(p.label(), "Shapes with SQL", p.defined.SQL)
		}
		if p.defined.Required {
			add(p.label(), "Rejects an object if", "it has no row in this part")
		}
		for _, rule := range p.defined.RejectIf {
			add(p.label(), "Rejects an object if", rule.Message+"\n"+rule.SQL)
		}
		if by := p.defined.UniqueBy; len(by) > 0 {
			add(p.label(), "Has only one row for each", strings.Join(by, " and ")+". Rows that a merge makes the same are sent as one. Any other repetition rejects the object.")
		}
	}
	for _, alias := range slices.Sorted(maps.Keys(def.Sources)) {
		source := def.Sources[alias]
		add(alias, "Reads for the SQL", filtered(described(source.Table, m.Glossary.Source[source.Table].Description), source.Filters))
	}
	if def.Merge != nil {
		add("", "Merges duplicates", mergeInWords(*def.Merge))
	}
	for _, name := range slices.Sorted(maps.Keys(def.BAPIImportTemplate)) {
		add("", "Always sends", fmt.Sprintf("%s = %q", name, def.BAPIImportTemplate[name]))
	}
	addControls(add, def.Controls)
}

func mergeInWords(merge spec.Merge) string {
	words := "Each source value of the value map that is used for the merge is a duplicate. It is not loaded, and references to it lead to its target value."
	if len(merge.PreferSurvivor) > 0 {
		words += " Where both have a row of " + strings.Join(merge.PreferSurvivor, " or ") + ", the duplicate's values are given up."
	}
	if merge.DropAmounts {
		words += " A duplicate's amounts and quantities are not added to the survivor's."
	}
	return words
}

func filtered(table string, filters []string) string {
	if len(filters) == 0 {
		return table + "\nAll rows."
	}
	return table + "\nOnly rows with " + strings.Join(filters, ", and with ")
}

func addControls(add addLine, controls []spec.ControlTotal) {
	for _, control := range controls {
		add("control "+control.Name, "Proves", controlInWords(control))
		if control.Scope != "" {
			add("control "+control.Name, "Counts as in scope", control.Scope)
		}
	}
}

func controlInWords(control spec.ControlTotal) string {
	var sums, groups []string
	for _, sum := range control.Sums {
		sums = append(sums, sum.Field)
	}
	for _, group := range control.GroupBy {
		groups = append(groups, group.Field)
	}
	what := "The number of rows"
	if len(sums) > 0 {
		what = "The total of " + strings.Join(sums, " and of ")
	}
	if len(groups) > 0 {
		what += ", for each " + strings.Join(groups, ", ") + ","
	}
	if control.Source.Table == "" {
		return what + " is zero in the target's " + control.Target.Table + "."
	}
	target := cmp.Or(control.Target.Table, "loaded objects")
	return what + " is the same in the source's " + control.Source.Table + " and in the target's " + target + "."
}
