package rejects

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/storage/spreadsheet"
)

// noteMark begins the name of a column or a sheet with notes, and a line that has only a note.
const noteMark = "#"

// line is a line of an edited file that is neither blank nor a note.
type line struct {
	number int
	cells  []string
}

func appendUnlessBlank(lines []line, number int, cells []string) []line {
	if text := strings.TrimSpace(strings.Join(cells, "")); text == "" || (strings.HasPrefix(text, noteMark) && text == strings.TrimSpace(cells[0])) {
		return lines
	}
	return append(lines, line{number: number, cells: cells})
}

// edited is a rejects file, or a sheet of one, as it has come back.
type edited struct {
	name    string
	headers []string
	lines   []line
	// workbook is set for an xlsx file, and separator for a CSV file.
	workbook  *savedWorkbook
	separator string
	// isOneOfSeveral means that a message must name the sheet.
	isOneOfSeveral bool
}

// eachSheet calls visit for a CSV file, or for each sheet of a workbook that has rejects. It returns the lines that name earlier corrections.
func eachSheet(name string, visit func(*edited) error) (notes []string, err error) {
	format, err := FormatOf(name)
	if err != nil {
		return nil, err
	}
	content, err := readFile(name)
	if err != nil {
		return nil, err
	}
	sheets := []*edited{{name: name}}
	if format == CSV {
		if sheets[0].lines, sheets[0].separator, err = readCSV(content); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	} else {
		file, err := spreadsheet.OpenWorkbook(content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		defer file.Close()
		if sheets, notes, err = readSheets(name, file); err != nil {
			return nil, err
		}
	}
	for _, e := range sheets {
		if err := e.takeHeader(); err != nil {
			return nil, err
		}
		if err := visit(e); err != nil {
			return nil, err
		}
	}
	return notes, nil
}

func readFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, spreadsheet.MaxFileBytes+1))
	if len(content) > spreadsheet.MaxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB. Delete the lines that are not corrected", name, spreadsheet.MaxFileBytes>>20)
	}
	return content, err
}

func (e *edited) takeHeader() error {
	if len(e.lines) == 0 {
		return fmt.Errorf("%s is empty", e.name)
	}
	first := e.lines[0]
	e.lines = e.lines[1:]
	for _, header := range first.cells {
		header = strings.TrimPrefix(strings.TrimSpace(header), textMark)
		if at := e.column(header); header != "" && at >= 0 {
			return e.errorf(first, "columns %d and %d are both named %s", at+1, len(e.headers)+1, header)
		}
		e.headers = append(e.headers, header)
	}
	advice := ""
	if e.isOneOfSeveral {
		advice = ". If the sheet holds notes, begin its name with " + noteMark
	}
	for _, needed := range []string{columnKey, columnPart, columnRow, columnPlan} {
		if e.column(needed) < 0 {
			return e.errorf(first, "there is no column %q. The first line must be the header that `sapmigrate rejects` wrote%s", needed, advice)
		}
	}
	return nil
}

func (e *edited) errorf(l line, format string, args ...any) error {
	if e.isOneOfSeveral {
		return fmt.Errorf("%s, %s: %w", e.name, e.lineName(l), fmt.Errorf(format, args...))
	}
	return fmt.Errorf("%s:%d: %w", e.name, l.number, fmt.Errorf(format, args...))
}

func (e *edited) lineName(l line) string {
	if e.isOneOfSeveral {
		return fmt.Sprintf("sheet %s, line %d", e.workbook.sheet, l.number)
	}
	return fmt.Sprint("line ", l.number)
}

func (e *edited) column(header string) int { return slices.Index(e.headers, header) }

// raw returns a cell as the file has it. A workbook leaves out a line's empty last cells.
func (l line) raw(column int) string {
	if column >= len(l.cells) {
		return ""
	}
	return strings.TrimRight(l.cells[column], " ")
}

func (e *edited) text(l line, column int) string {
	if e.workbook == nil {
		return strings.TrimPrefix(l.raw(column), textMark)
	}
	return l.raw(column)
}

func (e *edited) own(l line, header string) string { return e.text(l, e.column(header)) }
