package runpage

import (
	"fmt"
	"strings"
)

// longestPage is what Temporal allows for a run's details.
const longestPage = 20_000

// page is Markdown for the UI's half-width pane. What matters most comes first, and the rest may be cut.
type page struct{ text strings.Builder }

func (p *page) paragraph(format string, args ...any) {
	if paragraph := fmt.Sprintf(format, args...) + "\n\n"; p.text.Len()+len(paragraph) < longestPage {
		p.text.WriteString(paragraph)
	}
}

// table takes cells that are Markdown already.
func (p *page) table(title string, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	lines := []string{"| " + strings.Join(header, " | ") + " |", strings.Repeat("|---", len(header)) + "|"}
	for _, row := range rows {
		// A bar would end its cell, even within a code span.
		lines = append(lines, "| "+strings.ReplaceAll(strings.ReplaceAll(strings.Join(row, "\x00"), "|", "¦"), "\x00", " | ")+" |")
	}
	p.paragraph("**%s**\n\n%s", title, strings.Join(lines, "\n"))
}

// code keeps text from SAP or from a caller from being read as Markdown or HTML.
func code(text string) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' }), " ")
	if text == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + text + " " + fence
}

// render returns the page that write fills. Workflows call it, where a panic would stop the run, so a fault in a page is shown on the page.
func render(write func(*page)) (text string) {
	defer func() {
		if cause := recover(); cause != nil {
			text = "This page cannot be shown, because of a fault in sapmigrate: " + code(fmt.Sprint(cause)) + ". The run is not affected. Use the query `status`."
		}
	}()
	var p page
	write(&p)
	return p.text.String()
}
