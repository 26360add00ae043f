package rejects

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/storage/spreadsheet"
)

// sheetName names the one sheet of a run's workbook.
const sheetName = "rejects"

func (t table) addSheet(book *spreadsheet.Book, name string) *spreadsheet.Sheet {
	const fieldWidth = 22
	widths := map[string]float64{columnKey: 24, columnPart: 16, columnRow: 38, columnMessage: 70, columnPlan: 110}
	var columns []spreadsheet.Column
	for _, title := range t.header() {
		const filterButton = 4
		columns = append(columns, spreadsheet.Column{Title: title, Width: max(cmp.Or(widths[title], fieldWidth), float64(len(title)+filterButton))})
	}
	return book.List(name, columns...)
}

func (t table) addLines(sheet *spreadsheet.Sheet, item plan.Item) {
	// An object with thousands of rows may have more messages than a cell holds.
	const longestMessages = excelize.TotalCellChars/2 - 1
	for _, line := range t.lines(item) {
		messages := &line[slices.Index(t.leading, columnMessage)].text
		if letters := []rune(*messages); len(letters) > longestMessages {
			*messages = string(letters[:longestMessages]) + "…"
		}
		cells := make([]spreadsheet.Cell, len(line))
		for i, value := range line {
			cells[i] = spreadsheet.Text(value.text)
			if value.atFault {
				cells[i] = cells[i].As(spreadsheet.Marked)
			}
		}
		sheet.Add(cells...)
	}
}

func writeBook(book *spreadsheet.Book, out io.Writer) error {
	if err := book.Write(out); err != nil {
		return fmt.Errorf("%w. A .csv file has no limits, and can be written for one migration", err)
	}
	return nil
}

// savedWorkbook is a sheet of an edited file, kept open for questions about the cells that have changed.
type savedWorkbook struct {
	*excelize.File
	sheet string
}

// readSheets returns the sheet of a run's workbook, or all sheets of a wave's that have rejects.
// It also returns the lines of any sheet that name earlier corrections.
func readSheets(name string, file *excelize.File) (sheets []*edited, notes []string, err error) {
	names := file.GetSheetList()
	if slices.Contains(names, sheetName) {
		names = []string{sheetName}
	}
	for _, sheet := range names {
		if len(names) > 1 && strings.HasPrefix(sheet, noteMark) {
			continue
		}
		rows, err := file.GetRows(sheet)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: sheet %s: %w", name, sheet, err)
		}
		notes = append(notes, notesIn(rows)...)
		if strings.EqualFold(sheet, summarySheet) && (len(names) > 1 || len(notes) > 0) {
			continue
		}
		e := &edited{name: name, workbook: &savedWorkbook{File: file, sheet: sheet}, isOneOfSeveral: len(names) > 1}
		for i, row := range rows {
			e.lines = appendUnlessBlank(e.lines, i+1, row)
		}
		if len(e.lines) > 0 || (!e.isOneOfSeveral && len(notes) == 0) {
			sheets = append(sheets, e)
		}
	}
	return sheets, notes, nil
}

// isUntyped reports whether a cell holds something other than text.
func (w *savedWorkbook) isUntyped(l line, column int) (bool, error) {
	name, err := excelize.CoordinatesToCellName(column+1, l.number)
	if err != nil {
		return false, err
	}
	if l.raw(column) == "" {
		formula, err := w.GetCellFormula(w.sheet, name)
		if formula != "" {
			err = errors.New("the cell's formula has no result. Type the value, or empty the cell")
		}
		return false, err
	}
	kind, err := w.GetCellType(w.sheet, name)
	// CellTypeFormula is a formula's result that is text.
	return kind != excelize.CellTypeSharedString && kind != excelize.CellTypeInlineString && kind != excelize.CellTypeFormula, err
}
