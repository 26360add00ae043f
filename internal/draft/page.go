package draft

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

const pageWidth = 120

// page is the text of a draft. YAML's own writers cannot keep an entry in a comment, ready to be used.
type page struct {
	text strings.Builder
	// indent begins each line. It has a # in it while a proposal is written.
	indent    string
	questions []string
	pairs     int
}

// oneLine keeps a system's text inside its comment. YAML ends a line at several characters, and refuses others.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }), " ")
}

// scalar writes a name as a value of YAML.
func scalar(name string) string {
	if plainName.MatchString(strings.NewReplacer("-", "", ".", "").Replace(name)) && name[0] != '-' && !strings.EqualFold(name, "null") {
		return name
	}
	return strconv.Quote(name)
}

// line writes a line of YAML, with an optional remark behind it.
func (p *page) line(code string, remark ...string) {
	if text := oneLine(strings.Join(remark, " ")); text != "" {
		code += " # " + text
	}
	p.text.WriteString(strings.TrimRight(p.indent+code, " ") + "\n")
}

func (p *page) gap() { p.text.WriteString("\n") }

func (p *page) commentf(format string, args ...any) {
	line := "#"
	for _, word := range strings.Fields(oneLine(fmt.Sprintf(format, args...))) {
		if len(p.indent)+len(line)+len(word) >= pageWidth && line != "#" {
			p.line(line)
			line = "#"
		}
		line += " " + word
	}
	p.line(line)
}

// askf numbers a question. Inside a proposal it is a remark, since the proposal is the question.
func (p *page) askf(format string, args ...any) {
	text := oneLine(fmt.Sprintf(format, args...))
	if p.isProposing() {
		p.commentf("%s", text)
		return
	}
	p.questions = append(p.questions, text)
	p.commentf("QUESTION %d: %s", len(p.questions), text)
}

var questionLine = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*QUESTION \d+:`)

// OpenQuestions counts the questions of a draft that are still in a definition's text.
func OpenQuestions(text []byte) int { return len(questionLine.FindAllIndex(text, -1)) }

func (p *page) isProposing() bool { return strings.Contains(p.indent, "#") }

func (p *page) within(prefix string, write func()) {
	outer := p.indent
	p.indent += prefix
	write()
	p.indent = outer
}

func (p *page) nested(write func()) { p.within("  ", write) }

// proposed writes lines that take effect when the # before them is removed.
func (p *page) proposed(write func()) { p.within("# ", write) }

func (p *page) propose(code string, remark ...string) {
	p.proposed(func() { p.line(code, remark...) })
}

// list joins names for a sentence.
func list[T any](items []T) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = fmt.Sprint(item)
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

// sameNames writes a join of fields that have the same name on both sides.
func sameNames(names []string) string {
	pairs := make([]string, len(names))
	for i, name := range names {
		pairs[i] = scalar(name) + ": " + scalar(name)
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}
