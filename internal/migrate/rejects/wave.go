package rejects

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/migrate/mapping"
	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/cause"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/storage/spreadsheet"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	summarySheet     = "summary"
	examplesPerCause = 3
	// followsFromOthers keeps people from editing the references of a cause that is often the largest.
	followsFromOthers = "An object that refers to a rejected one is rejected too, as " + mapping.CodeNotLoaded + ". Correct the other causes first: such an object may then need no change."
)

// Migration is one migration of a wave.
type Migration struct {
	Name string
	// Plan and Section are nil if it did not run.
	Plan    *plan.Plan
	Section *ledger.Section
	// Note says why it did not run, or why it may have other rejects than its plan shows.
	Note string
}

// Sheet is what a wave's workbook has of one migration. The texts of its causes are masked.
type Sheet struct {
	Name    string
	Objects int
	Causes  []spec.RejectGroup
	keys    system.Spellings
}

// WriteWave writes a workbook with a summary and a sheet for each migration, and returns these sheets.
func WriteWave(ctx context.Context, out io.Writer, id string, migrations []Migration) ([]Sheet, error) {
	book := spreadsheet.NewBook()
	summary := book.Page(summarySheet, 26, 10, 70, 24, 24, 44)
	sheets := make([]Sheet, len(migrations))
	var err error
	for i := 0; i < len(migrations) && err == nil; i++ {
		sheets[i], err = addMigration(ctx, book, migrations[i])
	}
	summarize(summary, id, migrations, sheets)
	return sheets, cmp.Or(err, writeBook(book, out))
}

// addMigration says on a sheet without rejects why it has none.
func addMigration(ctx context.Context, book *spreadsheet.Book, m Migration) (Sheet, error) {
	name := m.Name
	if strings.EqualFold(name, sheetName) {
		// That name marks the workbook of one run.
		name += " (migration)"
	}
	var sheet *spreadsheet.Sheet
	var found Sheet
	if m.Plan != nil {
		t, err := newTable(m.Plan, leadingColumnsInWave)
		var groups cause.Groups
		if err == nil {
			err = Each(ctx, m.Plan, m.Section, func(item plan.Item) error {
				found.Objects++
				if sheet == nil {
					sheet = t.addSheet(book, name)
				}
				groups.Add(item.Source.Key, item.Messages, examplesPerCause)
				t.addLines(sheet, item)
				return nil
			})
		}
		if err != nil {
			return found, fmt.Errorf("%s: %w", m.Name, err)
		}
		found.Causes, found.keys = mask.For(m.Plan.Definition, m.Plan.Layout).Rejects(groups.LargestFirst()), t.keys
	}
	if sheet == nil {
		note := spreadsheet.Text(shown(noteMark + " No object was rejected. " + m.Note))
		if m.Plan == nil {
			note = spreadsheet.Text(shown(noteMark + " " + m.Note)).As(spreadsheet.Marked)
		}
		sheet = book.Page(name, 120)
		sheet.Add(note)
		sheet.AddNotes(earlierNotes(m.Plan)...)
	}
	found.Name = sheet.Name
	return found, nil
}

func summarize(page *spreadsheet.Sheet, id string, migrations []Migration, sheets []Sheet) {
	objects, notRun := 0, 0
	for i, m := range migrations {
		objects += sheets[i].Objects
		if m.Plan == nil {
			notRun++
		}
	}
	page.Add(spreadsheet.Text("Rejects of " + id).As(spreadsheet.Title))
	total := spec.Plural(objects, "reject") + " in " + spec.Plural(len(migrations)-notRun, "migration") + "."
	if notRun > 0 {
		total += fmt.Sprintf(" The list is not complete: %s did not run.", spec.Plural(notRun, "more migration"))
	}
	page.AddNotes(
		total,
		"Correct the values on the migrations' sheets. Then run the wave again, with --corrections and this file.",
		fmt.Sprintf("To add a row, such as a missing description, add a line with its key, its part and its values, and write %q in the column %q.", newRow, columnRow),
	)
	if notRun > 0 {
		page.AddNotes("This file has no corrections for a migration that did not run. If an earlier file has some, pass that one too.")
	}
	page.AddHeader("Sheet", "Rejects", "Note")
	for i, m := range migrations {
		count, note := spreadsheet.Count(sheets[i].Objects), m.Note
		if m.Plan == nil {
			count = spreadsheet.Text("not run").As(spreadsheet.Marked)
		} else if masked := m.Plan.Definition.Mask; len(masked) > 0 && sheets[i].Objects > 0 {
			note = strings.TrimSpace(note + " Its sheet shows the masked fields " + strings.Join(masked, ", ") + ", so that they can be corrected.")
		}
		page.Add(spreadsheet.Text(sheets[i].Name), count, spreadsheet.Text(shown(note)))
	}
	if objects > 0 {
		addCauses(page, sheets)
	}
	// A migration's sheet may be deleted, so the summary has its note too.
	var earlier []string
	for _, m := range migrations {
		earlier = append(earlier, earlierNotes(m.Plan)...)
	}
	page.AddNotes(earlier...)
}

// addCauses lists the causes of the whole wave, largest first.
func addCauses(page *spreadsheet.Sheet, sheets []Sheet) {
	type inSheet struct {
		spec.RejectGroup
		sheet Sheet
	}
	var all []inSheet
	for _, sheet := range sheets {
		for _, group := range sheet.Causes {
			all = append(all, inSheet{group, sheet})
		}
	}
	slices.SortStableFunc(all, func(a, b inSheet) int { return cmp.Compare(b.Count, a.Count) })
	page.AddHeader("Sheet", "Objects", "Cause", "Message id", "Field", "First keys")
	for _, c := range all {
		var keys []string
		for _, example := range c.Examples {
			keys = append(keys, c.sheet.keys.Show(system.Key(example.Key)))
		}
		page.Add(append([]spreadsheet.Cell{spreadsheet.Text(c.sheet.Name), spreadsheet.Count(c.Count)},
			spreadsheet.Texts(shown(cause.Heading(c.RejectGroup)), shown(c.Code), c.Field, shown(strings.Join(keys, ", ")))...)...)
	}
	page.AddNotes("An object with two causes is counted in two lines. In a cause, … stands for what differs between its objects.")
	if slices.ContainsFunc(all, func(c inSheet) bool { return c.Code == mapping.CodeNotLoaded }) {
		page.AddNotes(followsFromOthers)
	}
}
