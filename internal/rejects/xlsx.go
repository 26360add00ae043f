package rejects

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	sheetName = "rejects"
	// textFormat is Excel's number format "@": what is typed into such a cell stays as typed.
	textFormat = 49
	// maxUnzipped refuses a small file that unpacks to a huge one.
	maxUnzipped = 1 << 30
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
	if w.lines++; w.lines > excelize.TotalRows {
		return fmt.Errorf("a sheet holds %d lines, and there are more: write a .csv file", excelize.TotalRows)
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

func readXLSX(content []byte) ([]line, error) {
	file, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{RawCellValue: true, UnzipSizeLimit: maxUnzipped})
	if err != nil {
		return nil, fmt.Errorf("it is not a readable workbook: %w", err)
	}
	defer file.Close()
	name, sheets := sheetName, file.GetSheetList()
	if len(sheets) == 1 {
		name = sheets[0]
	} else if !slices.Contains(sheets, name) {
		return nil, fmt.Errorf("none of its sheets is named %q", sheetName)
	}
	rows, err := file.GetRows(name)
	var lines []line
	for i, row := range rows {
		if strings.TrimSpace(strings.Join(row, "")) != "" {
			lines = append(lines, line{number: i + 1, cells: row})
		}
	}
	return lines, err
}
