package rejects

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/sapmigrate/sapmigrate/internal/storage/spreadsheet"
)

const (
	sheetName = "rejects"
	// textFormat is Excel's number format "@": what is typed into such a cell stays as typed.
	textFormat = 49
)

type workbook struct {
	out                   io.Writer
	file                  *excelize.File
	stream                *excelize.StreamWriter
	plain, faulty, header int
	lines                 int
}

func newWorkbook(out io.Writer, columns int) (sheet, error) {
	const columnWidth, messageWidth = 20, 70
	w := &workbook{out: out, file: excelize.NewFile()}
	var errs [5]error
	errs[0] = w.file.SetSheetName(w.file.GetSheetName(0), sheetName)
	w.plain, errs[1] = w.file.NewStyle(&excelize.Style{NumFmt: textFormat})
	w.faulty, errs[2] = w.file.NewStyle(&excelize.Style{NumFmt: textFormat, Fill: excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"FFE699"}}})
	w.header, errs[3] = w.file.NewStyle(&excelize.Style{NumFmt: textFormat, Font: &excelize.Font{Bold: true}})
	w.stream, errs[4] = w.file.NewStreamWriter(sheetName)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	message := 1 + slices.Index(leadingColumns, columnMessage)
	return w, errors.Join(
		w.stream.SetColWidth(1, message-1, columnWidth),
		w.stream.SetColWidth(message, message, messageWidth),
		w.stream.SetColWidth(message+1, columns, columnWidth),
		w.stream.SetPanes(&excelize.Panes{Freeze: true, XSplit: 1, YSplit: 1, TopLeftCell: "B2", ActivePane: "bottomRight"}),
	)
}

func (w *workbook) add(line []cell) error {
	w.lines++
	if w.lines > excelize.TotalRows {
		return fmt.Errorf("the rejects need more than the %d lines that a sheet holds. Write a .csv file instead", excelize.TotalRows)
	}
	row := make([]any, len(line))
	for i, value := range line {
		style := w.plain
		if w.lines == 1 {
			style = w.header
		} else if value.atFault {
			style = w.faulty
		}
		row[i] = excelize.Cell{StyleID: style, Value: value.text}
	}
	return w.stream.SetRow(fmt.Sprint("A", w.lines), row)
}

func (w *workbook) finish() error {
	if err := w.stream.Flush(); err != nil {
		return err
	}
	return errors.Join(w.file.Write(w.out), w.file.Close())
}

// savedWorkbook is an edited file, kept open for questions about the cells that have changed.
type savedWorkbook struct {
	*excelize.File
	sheet string
}

func readXLSX(content []byte) ([]line, *savedWorkbook, error) {
	file, err := spreadsheet.OpenWorkbook(content)
	if err != nil {
		return nil, nil, err
	}
	w := &savedWorkbook{File: file, sheet: sheetName}
	if sheets := file.GetSheetList(); len(sheets) == 1 {
		w.sheet = sheets[0]
	} else if !slices.Contains(sheets, sheetName) {
		return nil, nil, errors.Join(fmt.Errorf("the workbook has several sheets, but none is named %q. Give that name to the sheet with the rejects", sheetName), file.Close())
	}
	rows, err := file.GetRows(w.sheet)
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	var lines []line
	for i, row := range rows {
		lines = appendUnlessBlank(lines, i+1, row)
	}
	return lines, w, nil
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
