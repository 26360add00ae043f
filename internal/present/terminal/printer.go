// Package terminal writes results for people to read at a terminal.
package terminal

import (
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/present/printable"
	"github.com/sapmigrate/sapmigrate/spec"
)

const indent = "  "

// Printer writes to one stream. Text from SAP can hold anything, so control characters are escaped.
type Printer struct{ Out io.Writer }

// Linef writes a line.
func (out Printer) Linef(format string, args ...any) {
	fmt.Fprintln(out.Out, printable.Text(fmt.Sprintf(format, args...)))
}

// detailf writes a line that belongs to the one before.
func (out Printer) detailf(format string, args ...any) { out.Linef(indent+format, args...) }

// Table writes rows under a header, in columns.
func (out Printer) Table(header []string, rows [][]string) { out.table("", header, rows) }

func (out Printer) table(prefix string, header []string, rows [][]string) {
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
		fmt.Fprintln(out.Out, strings.TrimRight(prefix+strings.Join(line, "  "), " "))
	}
}

// keys writes a count with its examples, unless it is zero.
func (out Printer) keys(label string, keys spec.Keys) {
	if keys.Count > 0 && len(keys.Examples) == 0 {
		out.detailf("%s: %d", label, keys.Count)
	} else if keys.Count > 0 {
		out.detailf("%s: %d (%s)", label, keys.Count, listFirst(system.ShowKeys(keys), keys.Count))
	}
}

// listFirst lists the first few of total items, and says how many more there are.
func listFirst(first []string, total int) string {
	const maxListed = 12
	first = first[:min(len(first), maxListed)]
	if len(first) < total {
		return fmt.Sprintf("%s and %d more", strings.Join(first, ", "), total-len(first))
	}
	return strings.Join(first, ", ")
}
