// Package terminal writes results for people to read at a terminal.
package terminal

import (
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/sapmigrate/sapmigrate/internal/present/printable"
	"github.com/sapmigrate/sapmigrate/spec"
)

const indent = "  "

// Printer writes to one stream. Text from SAP can hold anything, so control characters are spelt out.
type Printer struct{ Out io.Writer }

// Linef writes a line.
func (c Printer) Linef(format string, args ...any) {
	fmt.Fprintln(c.Out, printable.Text(fmt.Sprintf(format, args...)))
}

// detailf writes a line that belongs to the one before.
func (c Printer) detailf(format string, args ...any) { c.Linef(indent+format, args...) }

// Table writes rows under a header, in columns.
func (c Printer) Table(header []string, rows [][]string) { c.table("", header, rows) }

func (c Printer) table(prefix string, header []string, rows [][]string) {
	lines := make([][]string, 0, 1+len(rows))
	widths := make([]int, len(header))
	for _, row := range append([][]string{header}, rows...) {
		line := make([]string, len(row))
		for i, text := range row {
			line[i] = strings.ReplaceAll(printable.Text(text), "\n", `\n`)
			widths[i] = max(widths[i], runewidth.StringWidth(line[i]))
		}
		lines = append(lines, line)
	}
	for _, line := range lines {
		for i := range line {
			line[i] = runewidth.FillRight(line[i], widths[i])
		}
		fmt.Fprintln(c.Out, strings.TrimRight(prefix+strings.Join(line, "  "), " "))
	}
}

// keys writes a count with its examples, unless it is zero.
func (c Printer) keys(label string, keys spec.Keys) {
	if keys.Count > 0 {
		c.detailf("%s: %d (%s)", label, keys.Count, some(keys.Examples, keys.Count))
	}
}

// some lists the first of a number of things.
func some(first []string, of int) string {
	const most = 12
	first = first[:min(len(first), most)]
	if len(first) < of {
		return fmt.Sprintf("%s and %d more", strings.Join(first, ", "), of-len(first))
	}
	return strings.Join(first, ", ")
}
