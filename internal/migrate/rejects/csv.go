package rejects

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/storage/spreadsheet"
)

// textMark marks a CSV cell as text. A spreadsheet shows it and saves it again, and reading takes it off.
const textMark = "'"

const month = `^(jan|feb|m[aä]r|mrz|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}`

var (
	// reinterpreted matches what a spreadsheet would open as a formula, a number, a date or a truth value.
	reinterpreted = regexp.MustCompile(`(?i)^[\s'=+@(#$.,\d-]|^(true|false|wahr|falsch)$|` + month + `[ ./-]?\d{1,4}$`)
	// survives matches the numbers that it would write back as they were.
	survives = regexp.MustCompile(`^(0|[1-9]\d{0,10})$`)
)

// markedAsText returns text as a CSV cell that a spreadsheet leaves alone.
func markedAsText(text string) string {
	if reinterpreted.MatchString(text) && !survives.MatchString(text) {
		return textMark + text
	}
	return text
}

func (t table) writeCSV(ctx context.Context, out io.Writer, section *ledger.Section) (count int, err error) {
	// Without a byte order mark, Excel reads UTF-8 as a local code page.
	if _, err := io.WriteString(out, "\uFEFF"); err != nil {
		return 0, err
	}
	file, record := csv.NewWriter(out), t.header()
	for i, name := range record {
		record[i] = markedAsText(name)
	}
	if err := file.Write(record); err != nil {
		return 0, err
	}
	err = Each(ctx, t.frozen, section, func(item plan.Item) error {
		count++
		for _, line := range t.lines(item) {
			for i, value := range line {
				record[i] = markedAsText(value.text)
			}
			if err := file.Write(record); err != nil {
				return err
			}
		}
		return nil
	})
	file.Flush()
	return count, cmp.Or(err, file.Error())
}

// readCSV returns the lines and their separator. They may hold bytes that are not text, which newValue refuses in an edited cell.
func readCSV(content []byte) (lines []line, separator string, err error) {
	separator = separatorOf(content)
	for reader := spreadsheet.NewCSVReader(bytes.NewReader(content), spreadsheet.Verbatim); ; {
		row, err := reader.Row(separator)
		if errors.Is(err, io.EOF) {
			return lines, separator, nil
		} else if err != nil {
			return nil, "", err
		}
		lines = appendUnlessBlank(lines, row.Line, row.Cells)
	}
}

// separatorOf finds the separator, which depends on the spreadsheet's country. No column's name holds one, so it is the file's first.
func separatorOf(content []byte) string {
	for reader := spreadsheet.NewCSVReader(bytes.NewReader(content), spreadsheet.Verbatim); ; {
		text, err := reader.Line()
		if err != nil {
			return ","
		}
		if at := strings.IndexAny(text, ",;\t"); at >= 0 {
			return text[at : at+1]
		}
	}
}
