package rejects

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// guard marks a CSV cell as text. A spreadsheet shows it and saves it again, and reading takes it off.
const guard = "'"

const month = `^(jan|feb|m[aä]r|mrz|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}`

var (
	// reinterpreted matches what a spreadsheet would open as a formula, a number, a date or a truth value.
	reinterpreted = regexp.MustCompile(`(?i)^[\s'=+@(#$.,\d-]|^(true|false|wahr|falsch)$|` + month + `[ ./-]?\d{1,4}$`)
	// survives matches the numbers that it would write back as they were.
	survives = regexp.MustCompile(`^(0|[1-9]\d{0,10})$`)
)

// guarded returns text as a CSV cell that a spreadsheet leaves alone.
func guarded(text string) string {
	if reinterpreted.MatchString(text) && !survives.MatchString(text) {
		return guard + text
	}
	return text
}

type csvSheet struct{ *csv.Writer }

func newCSV(out io.Writer) (sheet, error) {
	// Without a byte order mark, Excel reads UTF-8 as a local code page.
	_, err := io.WriteString(out, "\uFEFF")
	return csvSheet{csv.NewWriter(out)}, err
}

func (s csvSheet) add(line []cell) error {
	record := make([]string, len(line))
	for i, value := range line {
		record[i] = guarded(value.text)
	}
	return s.Write(record)
}

func (s csvSheet) finish() error {
	s.Flush()
	return s.Error()
}

// readCSV returns the lines and their separator.
func readCSV(content []byte) ([]line, rune, error) {
	// Bytes that are not text become U+FFFD, which no edited cell may hold.
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	if err != nil {
		return nil, 0, err
	}
	// Excel's "CSV (Macintosh)" ends lines with CR alone. No value that was written has one.
	reader := csv.NewReader(strings.NewReader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))))
	reader.FieldsPerRecord = -1
	// A spreadsheet saves with its country's separator. No column's name has one, so the header shows which.
	if at := bytes.IndexAny(text, ",;\t"); at >= 0 {
		reader.Comma = rune(text[at])
	}
	var lines []line
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return lines, reader.Comma, nil
		} else if err != nil {
			return nil, 0, err
		}
		number, _ := reader.FieldPos(0)
		if strings.TrimSpace(strings.Join(record, "")) != "" {
			lines = append(lines, line{number: number, cells: record})
		}
	}
}
