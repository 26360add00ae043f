package template

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/sapmigrate/sapmigrate/spec"
)

// Names and labels are translated, so everything is found by its position.
const (
	fieldListSheet = 1
	rootSheet      = 2

	structureRow = 4
	namesRow     = 5
	typesRow     = 6
	groupsRow    = 7
	labelsRow    = 8

	fieldListStructureColumn = 9
)

var (
	sheetStart       = regexp.MustCompile(`<Worksheet[\s>]`)
	sheetName        = regexp.MustCompile(`^<Worksheet[^>]*\sss:Name="([^"]*)"`)
	tableStart       = regexp.MustCompile(`<Table(\s[^>]*)?>`)
	rowCount         = regexp.MustCompile(`ExpandedRowCount\s*=\s*["'](\d*)["']`)
	declaredEncoding = regexp.MustCompile(`^\x{FEFF}?<\?xml[^>]*encoding\s*=\s*["']([^"']*)`)
)

// workbook is the spreadsheet form. Only the places that fill changes are known; all else is copied as bytes.
type workbook struct {
	content []byte
	sheets  []sheet
}

type sheet struct {
	*Structure
	// columns gives each field's column.
	columns []int
	// count holds the digits of ss:ExpandedRowCount, if there is one, and data the rows below the labels.
	count, data extent
}

type extent struct{ from, to int }

func parseWorkbook(content []byte) (*Template, error) {
	if declared := declaredEncoding.FindSubmatch(content); !utf8.Valid(content) || (declared != nil && !strings.EqualFold(string(declared[1]), "utf-8")) {
		return nil, errors.New("the file is not UTF-8 text. Use the file as it was downloaded, or save it as XML Spreadsheet 2003")
	}
	starts := sheetStart.FindAllIndex(content, -1)
	end := bytes.LastIndex(content, []byte("</Workbook>"))
	if len(starts) > 0 && end < starts[len(starts)-1][0] {
		return nil, errors.New("the file is cut off before </Workbook>")
	}
	if len(starts) <= rootSheet {
		return nil, fmt.Errorf("the file has %d sheets, which is too few. A template is an XML Spreadsheet 2003 with an introduction, a field list and a sheet for each structure", len(starts))
	}
	starts = append(starts, []int{end})
	w, t := &workbook{content: content}, &Template{}
	for i := rootSheet; i < len(starts)-1; i++ {
		s, err := parseSheet(content[:starts[i+1][0]], starts[i][0])
		if err != nil {
			place := fmt.Sprintf("sheet %d", i+1)
			if name := sheetName.FindSubmatch(content[starts[i][0]:]); name != nil {
				place += fmt.Sprintf(" (%s)", name[1])
			}
			return nil, fmt.Errorf("%s: %w", place, err)
		}
		w.sheets, t.Structures = append(w.sheets, s), append(t.Structures, s.Structure)
	}
	t.form, t.Structures[0].Mandatory = w, true
	t.markMandatory(content[starts[fieldListSheet][0]:starts[rootSheet][0]])
	return t, nil
}

// markMandatory goes by the style of a sheet's heading in the field list, since its wording is translated.
// The row below a heading names the structure.
func (t *Template) markMandatory(fieldList []byte) {
	for _, below := range bytes.Split(fieldList, []byte(`"FIELDHEADERMAND"`))[1:] {
		if first, _, err := readLabelRow(below, 0); err == nil {
			if s := t.Structure(first.text(fieldListStructureColumn)); s != nil {
				s.Mandatory = true
			}
		}
	}
}

// parseSheet reads the sheet that runs from start to the end of content.
func parseSheet(content []byte, start int) (sheet, error) {
	s := sheet{Structure: &Structure{}}
	table := tableStart.FindIndex(content[start:])
	s.data.to = bytes.LastIndex(content, []byte("</Table>"))
	if table == nil || s.data.to < start+table[1] {
		return s, errors.New("the sheet has no rows. If it was added to the template, remove it")
	}
	tag := start + table[0]
	s.data.from = start + table[1]
	if count := rowCount.FindSubmatchIndex(content[tag:s.data.from]); count != nil {
		s.count = extent{tag + count[2], tag + count[3]}
	}
	var header [labelsRow + 1]row
	for number := 0; number < labelsRow; {
		r, length, err := readLabelRow(content[s.data.from:s.data.to], number)
		if err != nil {
			return s, err
		}
		if r.number <= number || r.number > labelsRow {
			return s, fmt.Errorf("the sheet lacks some of the %d rows that a template's sheets begin with, of which rows %d to %d are hidden", labelsRow, structureRow, typesRow)
		}
		number, header[r.number], s.data.from = r.number, r, s.data.from+length
	}
	if err := s.describe(header); err != nil {
		return s, err
	}
	return s, s.read(content[s.data.from:s.data.to])
}

func (s *sheet) describe(header [labelsRow + 1]row) error {
	s.Table = header[structureRow].text(1)
	if !technicalName.MatchString(s.Table) {
		return fmt.Errorf("the hidden row %d should name the structure, but has %q", structureRow, spec.Excerpt(s.Table))
	}
	keyColumns := 1
	if groups := header[groupsRow].cells; len(groups) > 0 && groups[0].column == 1 {
		keyColumns = groups[0].span
	}
	for _, c := range header[namesRow].cells {
		name := strings.TrimSpace(c.text)
		if name == "" {
			continue
		}
		if !technicalName.MatchString(name) {
			return fmt.Errorf("the hidden row %d should name the fields, but has %q in column %d", namesRow, spec.Excerpt(name), c.column)
		}
		field, err := parseType(header[typesRow].text(c.column))
		if err != nil {
			return fmt.Errorf("row %d, field %s: %w", typesRow, name, err)
		}
		field.Name, field.Key = name, c.column <= keyColumns
		s.Fields, s.columns = append(s.Fields, field), append(s.columns, c.column)
		if label, _, _ := strings.Cut(header[labelsRow].text(c.column), "\n"); strings.HasSuffix(strings.TrimSpace(label), "*") {
			s.MandatoryFields = append(s.MandatoryFields, name)
		}
	}
	return nil
}

// read collects the data rows, which unlike the labels must be well-formed.
func (s *sheet) read(data []byte) error {
	fields := make(map[int]int, len(s.columns))
	for field, column := range s.columns {
		fields[column] = field
	}
	rows := collectInto(s.Structure)
	defer rows.close()
	return readRows(xml.NewDecoder(bytes.NewReader(data)), labelsRow, func(r row) error {
		for _, c := range r.cells {
			if field, named := fields[c.column]; named && c.text != "" {
				rows.set(field, valueOf(s.Fields[field], c))
			} else if c.text != "" {
				return fmt.Errorf("column %d has a value, but no field name in row %d", c.column, namesRow)
			}
		}
		rows.endRow()
		return nil
	})
}

func (w *workbook) fill(tables map[string]placed) (File, error) {
	var out bytes.Buffer
	copied := 0
	skip := func(e extent) {
		out.Write(w.content[copied:e.from])
		copied = e.to
	}
	for _, s := range w.sheets {
		table := tables[s.Table]
		if labelsRow+len(table.rows) > maxRows {
			return File{}, fmt.Errorf("structure %s would have %d rows, more than a sheet holds", s.Table, len(table.rows))
		}
		if s.count != (extent{}) {
			skip(s.count)
			fmt.Fprint(&out, labelsRow+len(table.rows))
		}
		skip(s.data)
		out.WriteString(lineEnd)
		for _, values := range table.rows {
			s.writeRow(&out, values, table.positions)
		}
	}
	out.Write(w.content[copied:])
	return File{Content: out.Bytes(), Size: int64(out.Len())}, nil
}

// writeRow gives each cell a line and omits no key cell, which is how SAP's file splitter expects them.
func (s *sheet) writeRow(out *bytes.Buffer, values []string, positions []int) {
	out.WriteString("<Row>" + lineEnd)
	next := 1
	for i, field := range s.Fields {
		var kind, text string
		if at := positions[i]; at >= 0 {
			kind, text = cellOf(field, values[at])
		}
		if text == "" && !field.Key {
			continue
		}
		out.WriteString("<Cell")
		if s.columns[i] != next {
			fmt.Fprintf(out, ` ss:Index="%d"`, s.columns[i])
		}
		next = s.columns[i] + 1
		if text == "" {
			out.WriteString("/>" + lineEnd)
			continue
		}
		out.WriteString(`><Data ss:Type="` + kind + `">`)
		_ = xml.EscapeText(out, []byte(text)) // a buffer takes everything
		out.WriteString("</Data></Cell>" + lineEnd)
	}
	out.WriteString("</Row>" + lineEnd)
}
