package spreadsheet

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Editor changes single cells of a workbook that people work in, and leaves all else as it is.
// Columns count from zero, and rows from one. It keeps the first error, and Bytes returns it.
type Editor struct {
	book     *Book
	original []byte
	// isBare means that the workbook has only the empty sheet of a new one.
	isBare bool
	// replaced holds the cells whose earlier values were meant to go.
	replaced map[address]bool
	// written names the sheets that have got cells.
	written map[string]bool
}

// looksEscaped matches the text that a workbook takes for the code of a character. Excelize does not protect it in single cells.
var looksEscaped = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

type address struct {
	sheet       string
	column, row int
}

func cellName(column, row int) string { return fmt.Sprint(ColumnName(column), row) }

// Edit opens a workbook. Without content, it begins a new one.
func Edit(content []byte) (*Editor, error) {
	e := &Editor{original: content, isBare: content == nil, replaced: map[address]bool{}, written: map[string]bool{}}
	if e.isBare {
		e.book = NewBook()
		return e, nil
	}
	file, err := OpenWorkbook(content)
	e.book = &Book{file: file, styles: map[format]int{}}
	return e, err
}

// Close removes what a large workbook has unpacked to disk.
func (e *Editor) Close() error { return e.book.file.Close() }

// AddSheet adds a sheet with text columns of these widths. It returns the name, made to fit.
func (e *Editor) AddSheet(name string, widths ...float64) string {
	b := e.book
	name = freeName(name, b.file.GetSheetList())
	b.addSheet(name, e.isBare)
	e.isBare = false
	for i, width := range widths {
		e.SetWidth(name, i, width)
		b.keep(b.file.SetColStyle(name, ColumnName(i), b.style(format{})))
	}
	return name
}

// AddList adds a sheet whose header has filters, and stays in view with the first column.
func (e *Editor) AddList(name string, columns ...Column) string {
	var widths []float64
	for _, column := range columns {
		widths = append(widths, column.Width)
	}
	b := e.book
	name = e.AddSheet(name, widths...)
	for i, column := range columns {
		e.Put(name, i, 1, Text(column.Title).As(Header))
	}
	b.keep(b.file.SetPanes(name, listPanes()))
	b.repeatHeader(name)
	return name
}

// Filter gives the header of a list filters.
func (e *Editor) Filter(sheet string, columns, rows int) {
	e.book.keep(e.book.file.AutoFilter(sheet, "A1:"+cellName(columns-1, rows), nil))
	// Excelize has replaced the sheet's properties.
	e.book.keep(e.book.file.SetSheetProps(sheet, &excelize.SheetPropsOptions{FitToPage: new(true)}))
}

// SetWidth sets a column's width in characters.
func (e *Editor) SetWidth(sheet string, column int, width float64) {
	e.book.keep(e.book.file.SetColWidth(sheet, ColumnName(column), ColumnName(column), width))
}

// Rows returns a sheet's cells as they are stored, and whether it has comments.
func (e *Editor) Rows(sheet string) (rows [][]string, hasComments bool) {
	rows, err := e.book.file.GetRows(sheet, excelize.Options{RawCellValue: true})
	e.book.keep(err)
	comments, err := e.book.file.GetComments(sheet)
	e.book.keep(err)
	return rows, len(comments) > 0
}

// Width returns the number of cells in the longest of some rows.
func Width(rows [][]string) (width int) {
	for _, row := range rows {
		width = max(width, len(row))
	}
	return width
}

// Content returns a cell's value as it is stored, or its formula with the = before it.
func (e *Editor) Content(sheet string, column, row int) string {
	formula, err := e.book.file.GetCellFormula(sheet, cellName(column, row))
	e.book.keep(err)
	if formula != "" {
		return "=" + formula
	}
	value, err := e.book.file.GetCellValue(sheet, cellName(column, row), excelize.Options{RawCellValue: true})
	e.book.keep(err)
	return value
}

// Put replaces a cell's content. A cell that has had content keeps its look, since people may have marked it.
func (e *Editor) Put(sheet string, column, row int, cell Cell) {
	b, name := e.book, cellName(column, row)
	e.written[sheet] = true
	if e.Content(sheet, column, row) == "" {
		e.restyle(sheet, name, cell.format)
	} else {
		e.replaced[address{sheet, column, row}] = true
	}
	cell.text = looksEscaped.ReplaceAllString(cell.text, "_x005F$0")
	b.keep(b.file.SetCellValue(sheet, name, cell.value()))
}

// restyle keeps the colour of an empty cell, which may be part of a row that people have marked.
func (e *Editor) restyle(sheet, cell string, f format) {
	b := e.book
	id, err := b.file.GetCellStyle(sheet, cell)
	b.keep(err)
	if style, err := b.file.GetStyle(id); err != nil || len(style.Fill.Color) == 0 || f.look == Header {
		b.keep(b.file.SetCellStyle(sheet, cell, cell, b.style(f)))
	}
}

// Fill is Put for a cell that is empty, and leaves any other alone.
func (e *Editor) Fill(sheet string, column, row int, cell Cell) {
	if cell.value() != nil && e.Content(sheet, column, row) == "" {
		e.Put(sheet, column, row, cell)
	}
}

// FillFormula gives an empty cell a formula, which must hold no text of users.
func (e *Editor) FillFormula(sheet string, column, row int, formula string) {
	if e.Content(sheet, column, row) == "" {
		e.restyle(sheet, cellName(column, row), format{kind: isFormula})
		e.book.keep(e.book.file.SetCellFormula(sheet, cellName(column, row), formula))
	}
}

// SheetOfRange returns the sheet of a named range, or "" if either is gone.
func (e *Editor) SheetOfRange(name string) string {
	for _, defined := range e.book.file.GetDefinedName() {
		sheet := strings.Trim(defined.RefersTo[:max(0, strings.LastIndex(defined.RefersTo, "!"))], "='")
		if strings.EqualFold(defined.Name, name) && slices.Contains(e.book.file.GetSheetList(), sheet) {
			return sheet
		}
	}
	return ""
}

// NameRange gives a name to the first columns of a list, below its header.
func (e *Editor) NameRange(name, sheet string, columns, lastRow int) {
	file := e.book.file
	for _, defined := range file.GetDefinedName() {
		if strings.EqualFold(defined.Name, name) {
			e.book.keep(file.DeleteDefinedName(&defined))
		}
	}
	e.book.keep(file.SetDefinedName(&excelize.DefinedName{Name: name, RefersTo: fmt.Sprintf("%s!$A$2:$%s$%d", quoted(sheet), ColumnName(columns-1), lastRow)}))
}

// OfferChoices lets people pick a column's values from a named range, below the rules that the column has already.
// A value that is not among them can still be typed, after a warning.
func (e *Editor) OfferChoices(sheet string, column, firstRow int, name, warning string) {
	rules, err := e.book.file.GetDataValidations(sheet)
	e.book.keep(err)
	// LibreOffice ends a rule a thousand rows below the last value.
	for _, rule := range rules {
		firstRow = max(firstRow, 1+lastRowIn(rule.Sqref, column))
	}
	if firstRow > excelize.TotalRows {
		return
	}
	choices := excelize.NewDataValidation(true)
	choices.SetSqref(cellName(column, firstRow) + ":" + cellName(column, excelize.TotalRows))
	choices.SetSqrefDropList(name)
	choices.SetError(excelize.DataValidationErrorStyleWarning, "Not in the list", warning)
	e.book.keep(e.book.file.AddDataValidation(sheet, choices))
}

// lastRowIn returns the last row that some ranges have in a column, or 0.
func lastRowIn(ranges string, column int) (row int) {
	for cells := range strings.FieldsSeq(ranges) {
		corners := strings.Split(cells, ":")
		first, _, _ := excelize.CellNameToCoordinates(corners[0])
		last, bottom, err := excelize.CellNameToCoordinates(corners[len(corners)-1])
		if err != nil {
			return excelize.TotalRows // whole rows or columns
		} else if first <= column+1 && column+1 <= last {
			row = max(row, bottom)
		}
	}
	return row
}

// MarkWhere marks the cells of a list's column for as long as a condition holds, which is written for its second row.
func (e *Editor) MarkWhere(sheet string, column int, condition string) {
	file := e.book.file
	style, err := file.NewConditionalStyle(&excelize.Style{Fill: format{look: Marked}.style().Fill})
	e.book.keep(err)
	e.book.keep(file.SetConditionalFormat(sheet, cellName(column, 2)+":"+cellName(column, excelize.TotalRows),
		[]excelize.ConditionalFormatOptions{{Type: "formula", Criteria: condition, Format: &style}}))
}

// Bytes returns the workbook, once it has read it again and found all that the original had.
func (e *Editor) Bytes() ([]byte, error) {
	b := e.book
	// Some programs read only the range that a sheet states.
	for sheet := range e.written {
		rows, _ := e.Rows(sheet)
		b.keep(b.file.SetSheetDimension(sheet, "A1:"+cellName(max(1, Width(rows))-1, max(1, len(rows)))))
	}
	// New formulas have no results yet.
	b.keep(b.file.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}))
	var out bytes.Buffer
	if b.err == nil {
		b.keep(b.file.Write(&out))
	}
	if b.err == nil && e.original != nil {
		b.keep(errors.Join(checkParts(e.original, out.Bytes()), e.checkCells(out.Bytes())))
	}
	return out.Bytes(), b.err
}

// checkParts finds the pictures, comments and the like that a workbook has lost.
func checkParts(before, after []byte) error {
	var names [2][]string
	for i, content := range [][]byte{before, after} {
		archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
		if err != nil {
			return err
		}
		for _, part := range archive.File {
			names[i] = append(names[i], strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/")))
		}
	}
	for _, name := range names[0] {
		// A spreadsheet program works the order of its calculations out again.
		if !slices.Contains(names[1], name) && name != "xl/calcchain.xml" && !strings.HasSuffix(name, "/") {
			return fmt.Errorf("its part %s would be lost", name)
		}
	}
	return nil
}

func (e *Editor) checkCells(after []byte) error {
	var files [2]*excelize.File
	for i, content := range [][]byte{e.original, after} {
		var err error
		if files[i], err = OpenWorkbook(content); err != nil {
			return err
		}
		defer files[i].Close()
	}
	for _, sheet := range files[0].GetSheetList() {
		old, err := files[0].GetRows(sheet, excelize.Options{RawCellValue: true})
		if err != nil {
			continue // a chart's sheet has no cells
		}
		now, err := files[1].GetRows(sheet, excelize.Options{RawCellValue: true})
		if err != nil {
			return err
		}
		for r, row := range old {
			for c, value := range row {
				if kept := r < len(now) && c < len(now[r]) && now[r][c] == value; !kept && value != "" && !e.replaced[address{sheet, c, r + 1}] {
					return fmt.Errorf("cell %s of sheet %q would change", cellName(c, r+1), sheet)
				}
			}
		}
	}
	return nil
}
