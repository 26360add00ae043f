package template

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// A spreadsheet's limits.
const (
	maxColumns = 1 << 14
	maxRows    = 1 << 20
)

// row is a row of a sheet. Rows and columns count from 1.
type row struct {
	number int
	cells  []cell
}

type cell struct {
	column, span int
	kind, text   string
}

func (r row) text(column int) string {
	for _, c := range r.cells {
		if c.column == column {
			return strings.TrimSpace(c.text)
		}
	}
	return ""
}

// readRows reads a run of Row elements that follows the row numbered after. visit must not keep the cells.
func readRows(decoder *xml.Decoder, after int, visit func(row) error) error {
	current := row{number: after}
	// Cells lie at depth 2 and their Data at 3. A comment's Data lies deeper, and is not a value.
	depth, inData := 0, false
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		switch token := token.(type) {
		case xml.StartElement:
			switch depth++; {
			case depth == 1 && token.Name.Local == "Row":
				err = current.next(token)
			case depth == 1:
				err = fmt.Errorf("<%s> stands where a row should", token.Name.Local)
			case depth == 2:
				err = current.addCell(token)
			case depth == 3 && token.Name.Local == "Data":
				inData, current.cells[len(current.cells)-1].kind = true, attribute(token, "Type")
			}
		case xml.CharData:
			if inData {
				current.cells[len(current.cells)-1].text += string(token)
			}
		case xml.EndElement:
			depth--
			if depth == 0 {
				err = visit(current)
			}
			inData = inData && depth >= 3
		}
		if syntax, found := errors.AsType[*xml.SyntaxError](err); found {
			// Its line counts from where the decoder began, which would mislead.
			err = errors.New("the XML is damaged: " + syntax.Msg)
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", current.number, err)
		}
	}
}

func (r *row) next(element xml.StartElement) error {
	number, err := numberIn(element, "Index", r.number+1, maxRows)
	if err == nil {
		r.number, r.cells = number, r.cells[:0]
	}
	return err
}

func (r *row) addCell(element xml.StartElement) error {
	next := 1
	if n := len(r.cells); n > 0 {
		next = r.cells[n-1].column + r.cells[n-1].span
	}
	column, indexErr := numberIn(element, "Index", next, maxColumns)
	merged, mergeErr := numberIn(element, "MergeAcross", 0, maxColumns)
	r.cells = append(r.cells, cell{column: column, span: merged + 1})
	return errors.Join(indexErr, mergeErr)
}

// numberIn reads an attribute whose default is also its least value.
func numberIn(element xml.StartElement, name string, least, most int) (int, error) {
	text := strings.TrimSpace(attribute(element, name))
	if text == "" {
		return least, nil
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < least || number > most {
		return 0, fmt.Errorf("ss:%s is %q, but must be from %d to %d here", name, text, least, most)
	}
	return number, nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

var (
	rowStart   = regexp.MustCompile(`<Row(\s[^>]*)?/?>`)
	cellData   = regexp.MustCompile(`(?s)(<(?:ss:)?Data(?:\s[^>]*[^/>])?>)(.*?)(</(?:ss:)?Data>)`)
	tagsInText = regexp.MustCompile(`<[^<>]*>|<|]]>`)
)

// readLabelRow reads the first row in text, and returns where it ends, or 0 if there is none. SAP
// leaves < and & unescaped in help texts, so whatever looks like a tag inside a cell's text is dropped.
func readLabelRow(text []byte, after int) (found row, end int, err error) {
	start := rowStart.FindIndex(text)
	if start == nil {
		return row{}, 0, nil
	}
	end = start[1]
	if text[end-2] != '/' {
		const closing = "</Row>"
		length := bytes.Index(text[end:], []byte(closing))
		if length < 0 {
			return row{}, 0, fmt.Errorf("row %d has no end", after+1)
		}
		end += length + len(closing)
	}
	cleaned := cellData.ReplaceAllFunc(text[start[0]:end], func(data []byte) []byte {
		parts := cellData.FindSubmatch(data)
		return bytes.Join([][]byte{parts[1], tagsInText.ReplaceAll(parts[2], nil), parts[3]}, nil)
	})
	decoder := xml.NewDecoder(bytes.NewReader(cleaned))
	decoder.Strict = false
	err = readRows(decoder, after, func(r row) error {
		found = r
		return nil
	})
	return found, end, err
}
