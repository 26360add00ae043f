// Package rejects writes a run's rejects as a spreadsheet, and reads the edited
// file back as corrections. The file has a line for each source row of each reject.
// A wave's workbook has such a sheet for each migration.
package rejects

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/storage/spreadsheet"
	"github.com/sapmigrate/sapmigrate/spec"
)

// The file's own columns. Those of source fields are in capitals, and stand between message and plan.
const (
	columnKey     = "key"
	columnPart    = "part"
	columnRow     = "row"
	columnCode    = "code"
	columnField   = "field"
	columnMessage = "message"
	columnPlan    = "plan"
)

// Scripts may read one run's file by position, so only a wave's sheets have the message before its code.
var (
	leadingColumns       = []string{columnKey, columnPart, columnRow, columnCode, columnField, columnMessage}
	leadingColumnsInWave = []string{columnKey, columnPart, columnRow, columnMessage, columnCode, columnField}
)

// Format is a kind of file.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	XLSX Format = "xlsx"
)

// FormatOf goes by a file's extension.
func FormatOf(file string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(file), ".")))
	if format != CSV && format != XLSX {
		return "", fmt.Errorf("%s: the name must end in .xlsx or .csv", file)
	}
	return format, nil
}

// cell is a value, marked if a message names its field.
type cell struct {
	text    string
	atFault bool
}

// place is a source field of a part.
type place struct {
	part, column int
	partName     string
	field        spec.Field
}

func (p place) header() string { return system.Qualified(p.partName, p.field.Name) }

func partName(frozen *plan.Plan, part int) string { return frozen.Layout.Parts[part].Name }

func placesOf(frozen *plan.Plan) []place {
	var places []place
	for p, schema := range frozen.Sources {
		for c, field := range schema.Fields {
			places = append(places, place{part: p, column: c, partName: partName(frozen, p), field: field})
		}
	}
	return places
}

// shown replaces what neither format can carry. A cell that still reads so has not been edited.
func shown(value string) string {
	return strings.Map(func(r rune) rune {
		if (r < ' ' && r != '\t' && r != '\n') || r == 0xFFFE || r == 0xFFFF {
			return '\uFFFD'
		}
		return r
	}, value)
}

// Each hands visit every reject of a plan: the dry run's, and the target's as the ledger has them now.
func Each(ctx context.Context, frozen *plan.Plan, section *ledger.Section, visit func(plan.Item) error) error {
	run, err := section.RunOf(ctx, frozen.ID)
	if errors.Is(err, ledger.ErrNotApproved) {
		run = ledger.NextRun
	} else if err != nil {
		return err
	}
	return frozen.Account(ctx, section, run, func(items []plan.Item) error {
		for _, item := range items {
			if item.Outcome == ledger.OutcomeRejected {
				if err := visit(item); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Write writes a plan's rejects and returns how many there are.
func Write(ctx context.Context, out io.Writer, format Format, frozen *plan.Plan, section *ledger.Section) (int, error) {
	t, err := newTable(frozen, leadingColumns)
	if err != nil {
		return 0, err
	}
	if format == CSV {
		return t.writeCSV(ctx, out, section)
	}
	book, count := spreadsheet.NewBook(), 0
	sheet := t.addSheet(book, sheetName)
	err = Each(ctx, frozen, section, func(item plan.Item) error {
		count++
		t.addLines(sheet, item)
		return nil
	})
	return count, cmp.Or(err, writeBook(book, out))
}

// table lays out the rejects of one plan.
type table struct {
	frozen  *plan.Plan
	leading []string
	places  []place
	keys    system.Spellings
	// notes heads the blank columns after the plan.
	notes []string
}

func newTable(frozen *plan.Plan, leading []string) (table, error) {
	keys, err := frozen.Spellings()
	return table{frozen: frozen, leading: leading, places: placesOf(frozen), keys: keys, notes: earlierNotes(frozen)}, err
}

func (t table) header() []string {
	header := slices.Clone(t.leading)
	for _, place := range t.places {
		header = append(header, place.header())
	}
	return append(append(header, columnPlan), t.notes...)
}

// lines puts an object's messages on its root's line.
func (t table) lines(item plan.Item) (lines [][]cell) {
	var codes, fields, texts []string
	for _, message := range item.Messages {
		codes, texts = append(codes, message.Code), append(texts, message.Text)
		if message.Field != "" && !slices.Contains(fields, message.Field) {
			fields = append(fields, message.Field)
		}
	}
	for part, rows := range item.Source.Rows {
		ids := rowSpellings(rows)
		for _, row := range rows {
			own := map[string]string{columnKey: t.keys.Show(item.Source.Key), columnPart: partName(t.frozen, part), columnRow: ids.Show(system.Key(row.ID))}
			if part == 0 {
				own[columnCode], own[columnField], own[columnMessage] = strings.Join(slices.Compact(codes), "; "), strings.Join(fields, "; "), strings.Join(texts, "; ")
			}
			var line []cell
			for _, column := range t.leading {
				line = append(line, cell{text: shown(own[column])})
			}
			for _, place := range t.places {
				var value cell
				if place.part == part {
					value = cell{text: shown(row.Values[place.column]), atFault: slices.Contains(fields, place.header())}
				}
				line = append(line, value)
			}
			lines = append(lines, slices.Concat(line, []cell{{text: t.frozen.ID}}, make([]cell, len(t.notes))))
		}
	}
	return lines
}

func rowSpellings(rows []system.SourceRow) system.Spellings {
	ids := make([]system.Key, len(rows))
	for i, row := range rows {
		ids[i] = system.Key(row.ID)
	}
	return system.SpellingsOf(ids)
}
