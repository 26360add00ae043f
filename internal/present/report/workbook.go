package report

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/present/explain"
	"github.com/sapmigrate/sapmigrate/internal/present/printable"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	aboutSheet, totalsSheet, groupsSheet = "Report", "Totals", "Groups"
	// textFormat is Excel's number format "@".
	textFormat = 49
	// excelDigits is how many digits of a number Excel keeps. A longer number is written as text.
	excelDigits = 15
)

var decimalNumber = regexp.MustCompile(`^-?(\d+)(?:\.(\d+))?$`)

// parts returns the report and, for a wave, those of its migrations.
func (r *Report) parts() []*Report { return append([]*Report{r}, r.Migrations...) }

// Controls returns those of the reconciliation. For a wave, these are its own.
func (r *Report) Controls() []spec.ControlResult {
	if r.Reconciliation == nil {
		return nil
	}
	return explain.OwnControls(*r.Reconciliation)
}

// HasBridges reports whether any control was checked.
func (r *Report) HasBridges() bool {
	return slices.ContainsFunc(r.parts(), func(m *Report) bool { return len(m.Controls()) > 0 })
}

func (r *Report) hasMergedRows() bool {
	hasMerged := func(b spec.Bridge) bool { return b.Merged != "" }
	return slices.ContainsFunc(r.Bridges, hasMerged) || slices.ContainsFunc(r.Controls(), func(c spec.ControlResult) bool { return slices.ContainsFunc(c.Totals, hasMerged) })
}

// WriteWorkbook writes the bridges as an Excel workbook: the totals on one sheet, and all groups on another.
func (r *Report) WriteWorkbook(out io.Writer) error {
	checksum, err := r.checksum()
	if err != nil {
		return err
	}
	w := newWorkbook(slices.ContainsFunc(r.parts(), (*Report).hasMergedRows))
	w.about(r, checksum)
	for _, m := range r.parts() {
		for _, control := range m.Controls() {
			for _, total := range control.Totals {
				w.bridge(totalsSheet, m.Name, total)
			}
		}
		for _, group := range m.Bridges {
			w.bridge(groupsSheet, m.Name, group)
		}
	}
	if w.err == nil {
		w.keep(w.file.Write(out))
	}
	return errors.Join(w.err, w.file.Close())
}

type workbook struct {
	file *excelize.File
	// rows counts the rows of each sheet, and numberStyles holds a style for each number of decimals.
	rows         map[string]int
	numberStyles map[int]int
	plain, bold  int
	// steps names the figures that have a column.
	steps []string
	// err is the first error.
	err error
}

func newWorkbook(withMerged bool) *workbook {
	w := &workbook{file: excelize.NewFile(), rows: map[string]int{}, numberStyles: map[int]int{}}
	w.steps = slices.DeleteFunc(explain.Steps(), func(step string) bool { return step == explain.MergedStep && !withMerged })
	w.plain, w.bold = w.style(excelize.Style{NumFmt: textFormat}), w.style(excelize.Style{NumFmt: textFormat, Font: &excelize.Font{Bold: true}})
	w.keep(w.file.SetSheetName(w.file.GetSheetName(0), aboutSheet))
	w.keep(w.file.SetColWidth(aboutSheet, "A", "C", 32))
	for _, sheet := range []string{totalsSheet, groupsSheet} {
		_, err := w.file.NewSheet(sheet)
		w.keep(err)
		w.keep(w.file.SetColWidth(sheet, "A", "Q", 18))
		w.keep(w.file.SetColWidth(sheet, "C", "C", 44))
		w.keep(w.file.SetPanes(sheet, &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
		w.addRow(sheet, w.bold, slices.Concat([]string{"Migration", "Control", "Group", "Measure", "Unit"}, w.steps, []string{"Check (must be 0)", "Objects"})...)
	}
	return w
}

func (w *workbook) keep(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *workbook) style(style excelize.Style) int {
	id, err := w.file.NewStyle(&style)
	w.keep(err)
	return id
}

func (w *workbook) about(r *Report, checksum string) {
	w.addRow(aboutSheet, w.bold, r.ID, r.Result())
	w.addRow(aboutSheet, w.plain, "Run", r.RunID)
	w.addRow(aboutSheet, w.plain, "Reconciled at", timestamp(r.ReconciledAt))
	w.addRow(aboutSheet, w.plain, "SHA-256 of the JSON", checksum)
	w.addRow(aboutSheet, w.plain, "Amounts", fmt.Sprintf("Real amounts, not as SAP stores them. A number of more than %d digits is text, because Excel would round it.", excelDigits))
	w.addRow(aboutSheet, w.plain)
	w.addRow(aboutSheet, w.bold, "Migration", "Control", "Result")
	for _, m := range r.parts() {
		if len(m.Controls()) == 0 && !m.IsWave() {
			w.addRow(aboutSheet, w.plain, m.Name, "", "completeness not checked")
		}
		for _, control := range m.Controls() {
			w.addRow(aboutSheet, w.plain, m.Name, control.Name, explain.Control(control))
		}
		for _, notice := range m.Notices {
			w.addRow(aboutSheet, w.plain, m.Name, "", notice)
		}
	}
}

// addRow begins a row with cells of text, which Excel never reads as a number or a formula.
func (w *workbook) addRow(sheet string, style int, texts ...string) {
	w.rows[sheet]++
	if w.rows[sheet] > excelize.TotalRows {
		w.keep(fmt.Errorf("the bridges need more than the %d lines that a sheet holds. Read them from the report's JSON", excelize.TotalRows))
	}
	for column, text := range texts {
		w.text(sheet, column, style, text)
	}
}

// cell names a cell of a sheet's last row. Columns count from zero, and end before Z.
func (w *workbook) cell(sheet string, column int) string {
	return fmt.Sprintf("%c%d", 'A'+column, w.rows[sheet])
}

func (w *workbook) text(sheet string, column, style int, text string) {
	cell := w.cell(sheet, column)
	w.keep(w.file.SetCellStr(sheet, cell, printable.Text(text)))
	w.keep(w.file.SetCellStyle(sheet, cell, cell, style))
}

func (w *workbook) showDecimals(sheet string, column, decimals int) {
	if _, known := w.numberStyles[decimals]; !known {
		w.numberStyles[decimals] = w.style(excelize.Style{CustomNumFmt: new(strings.TrimSuffix("#,##0."+strings.Repeat("0", decimals), "."))})
	}
	cell := w.cell(sheet, column)
	w.keep(w.file.SetCellStyle(sheet, cell, cell, w.numberStyles[decimals]))
}

func (w *workbook) bridge(sheet, migration string, b spec.Bridge) {
	if w.err != nil {
		return
	}
	labels := []string{migration, b.Control, b.Group, b.Measure, b.Unit}
	w.addRow(sheet, w.plain, labels...)
	figures, decimals, allNumbers, sum := explain.Figures(b), 0, true, ""
	for i, step := range w.steps {
		figure := figures[slices.Index(explain.Steps(), step)]
		if i > 0 && step[0] == '+' {
			sum += "+"
		} else if i > 0 {
			sum += "-"
		}
		sum += w.cell(sheet, len(labels)+i)
		parts := decimalNumber.FindStringSubmatch(figure)
		if parts == nil || len(parts[1]+strings.TrimRight(parts[2], "0")) > excelDigits {
			w.text(sheet, len(labels)+i, w.plain, figure)
			allNumbers = false
			continue
		}
		// This writes the digits as they are.
		w.keep(w.file.SetCellDefault(sheet, w.cell(sheet, len(labels)+i), figure))
		w.showDecimals(sheet, len(labels)+i, len(parts[2]))
		decimals = max(decimals, len(parts[2]))
	}
	check := len(labels) + len(w.steps)
	if allNumbers {
		w.keep(w.file.SetCellFormula(sheet, w.cell(sheet, check), fmt.Sprintf("ROUND(%s,%d)", sum, decimals)))
		w.showDecimals(sheet, check, decimals)
	}
	objects := strings.Join(system.ShowKeys(b.Objects), ", ")
	if more := b.Objects.Count - len(b.Objects.Examples); more > 0 {
		objects += fmt.Sprintf(" and %d more", more)
	}
	w.text(sheet, check+1, w.plain, objects)
}
