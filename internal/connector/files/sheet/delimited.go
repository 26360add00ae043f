package sheet

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

// maxRowBytes stops a quote that is never closed from swallowing a large file.
const maxRowBytes = 1 << 20

var (
	statedSeparator = regexp.MustCompile(`(?i)^"?sep=([^"\w])"?[,;\t ]*$`)
	// textFormula is how exports keep a spreadsheet from dropping leading zeros: ="0001".
	textFormula = regexp.MustCompile(`^="([^"]*)"$`)
)

// delimited is a text file with a separator between cells.
type delimited struct {
	content   *io.SectionReader
	separator string
	// stated means that the first line names the separator.
	stated bool
}

func openDelimited(ctx context.Context, content *io.SectionReader) (format, error) {
	const sampleLines = 200
	d := &delimited{content: content}
	var sample strings.Builder
	for text := d.lines(); text.number < sampleLines && sample.Len() < maxRowBytes; {
		line, err := text.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if match := statedSeparator.FindStringSubmatch(line); match != nil && text.number == 1 {
			d.separator, d.stated = match[1], true
			return d, nil
		}
		sample.WriteString(line + "\n")
	}
	var err error
	d.separator, err = sniffSeparator(ctx, sample.String())
	return d, err
}

func (*delimited) Close() error { return nil }

func (*delimited) place(number int) string { return fmt.Sprint("line ", number) }

func (d *delimited) records() iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		for text := d.lines(); ; {
			r, err := text.record(d.separator)
			if err == nil && d.stated && r.number == 1 {
				continue
			}
			if errors.Is(err, io.EOF) || !yield(r, err) || err != nil {
				return
			}
		}
	}
}

// lines reads a file's text, whose lines end in LF, CR or both.
type lines struct {
	scanner *bufio.Scanner
	number  int
	// open is set once a last line has turned out to have no end.
	open bool
}

func (d *delimited) lines() *lines {
	text := transform.NewReader(io.NewSectionReader(d.content, 0, d.content.Size()), unicode.BOMOverride(transform.Nop))
	l := &lines{scanner: bufio.NewScanner(text)}
	l.scanner.Buffer(nil, maxRowBytes)
	l.scanner.Split(l.split)
	return l
}

func (l *lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	switch end := bytes.IndexAny(data, "\r\n"); {
	case end >= 0 && bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	case end >= 0 && (atEOF || end+1 < len(data)):
		return end + 1, data[:end], nil
	case atEOF && len(data) > 0:
		l.open = true
		return len(data), data, nil
	}
	return 0, nil, nil
}

func (l *lines) next() (string, error) {
	l.number++
	// A failed read hands over half a line, which must not be judged.
	switch found, err := l.scanner.Scan(), l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", fault.Permanentf("line %d is longer than %d MiB", l.number, maxRowBytes>>20)
	case err != nil:
		return "", err
	case !found:
		return "", io.EOF
	}
	line := l.scanner.Text()
	// RuneError finds both bytes that are no UTF-8 and the mark that a decoder leaves for them.
	if strings.ContainsRune(line, utf8.RuneError) || strings.ContainsRune(line, 0) {
		return "", fault.Permanentf("line %d has bytes that are not valid text: save the file as CSV UTF-8 or as .xlsx", l.number)
	}
	return line, nil
}
