// Package rejects writes a run's rejects as a spreadsheet, and reads the edited
// file back as corrections. The file has a line for each source row of each reject.
package rejects

import (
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

var leadingColumns = []string{columnKey, columnPart, columnRow, columnCode, columnField, columnMessage}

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

// sheet receives a file's lines, header first.
type sheet interface {
	add(line []cell) error
	finish() error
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
	places := placesOf(frozen)
	header := cells(leadingColumns...)
	for _, place := range places {
		header = append(header, cell{text: place.header()})
	}
	header = append(header, cell{text: columnPlan})
	file, err := newSheet(out, format, len(header))
	if err != nil {
		return 0, err
	}
	if err := file.add(header); err != nil {
		return 0, err
	}
	count := 0
	err = Each(ctx, frozen, section, func(item plan.Item) error {
		count++
		for p, rows := range item.Source.Rows {
			for _, row := range rows {
				if err := file.add(lineOf(frozen, places, item, p, row)); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return count, file.finish()
}

func newSheet(out io.Writer, format Format, columns int) (sheet, error) {
	if format == XLSX {
		return newWorkbook(out, columns)
	}
	return newCSV(out)
}

func cells(texts ...string) []cell {
	line := make([]cell, len(texts))
	for i, text := range texts {
		line[i].text = shown(text)
	}
	return line
}

// lineOf puts an object's messages on its root's line.
func lineOf(frozen *plan.Plan, places []place, item plan.Item, part int, row system.SourceRow) []cell {
	var codes, fields, texts []string
	for _, message := range item.Messages {
		codes, texts = append(codes, message.Code), append(texts, message.Text)
		if message.Field != "" && !slices.Contains(fields, message.Field) {
			fields = append(fields, message.Field)
		}
	}
	line := cells(string(item.Source.Key), partName(frozen, part), row.ID, "", "", "")
	if part == 0 {
		line = cells(string(item.Source.Key), "", "", strings.Join(slices.Compact(codes), "; "), strings.Join(fields, "; "), strings.Join(texts, "; "))
	}
	for _, place := range places {
		var value cell
		if place.part == part {
			value = cell{text: shown(row.Values[place.column]), atFault: slices.Contains(fields, place.header())}
		}
		line = append(line, value)
	}
	return append(line, cell{text: frozen.ID})
}
