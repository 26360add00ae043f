package template

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

var (
	// A file is named STRUCTURE#free text.csv, and may lie in a folder. A structure's name may hold a namespace.
	memberName = regexp.MustCompile(`(?:^|/)((?:S_/\w+/)?\w+)#([^/]*)\.(?i:csv)$`)
	// A heading is a field's name with (k) for a key, (*) for mandatory, or (k/*).
	heading = regexp.MustCompile(`^([A-Z0-9_/]{1,60})\s*(?:\((k|\*|k/\*)\))?$`)
)

// archive is the CSV form. It has no types and no lengths, so every field is text.
type archive struct{ members []member }

type member struct {
	*Structure
	name string
	// header is the first line as it was, without its end.
	header    []byte
	separator rune
}

func parseArchive(content []byte) (*Template, error) {
	files, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, fmt.Errorf("the file is not a complete zip file: %w", err)
	}
	a, room := &archive{}, uint64(MaxBytes)
	for _, file := range files.File {
		if !strings.EqualFold(path.Ext(file.Name), ".csv") || strings.HasPrefix(path.Base(file.Name), ".") {
			continue
		}
		if file.UncompressedSize64 > room {
			return nil, fmt.Errorf("the zip file unpacks to more than %d MiB", MaxBytes>>20)
		}
		room -= file.UncompressedSize64
		m, err := parseMember(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		a.members = append(a.members, m)
	}
	if len(a.members) == 0 {
		return nil, errors.New("the zip file holds no CSV file")
	}
	t := &Template{form: a}
	separator := ','
	for _, m := range a.members {
		t.Structures, separator = append(t.Structures, m.Structure), cmp.Or(m.separator, separator)
	}
	for i := range a.members {
		// A header of one field shows no separator.
		a.members[i].separator = cmp.Or(a.members[i].separator, separator)
	}
	// Nothing names the root, but no structure has a shorter key.
	slices.SortStableFunc(t.Structures, func(a, b *Structure) int { return len(a.Key()) - len(b.Key()) })
	return t, nil
}

func parseMember(file *zip.File) (member, error) {
	name := memberName.FindStringSubmatch(file.Name)
	if name == nil {
		return member{}, errors.New("the file's name is not like STRUCTURE#FreeText.csv")
	}
	m := member{name: file.Name, Structure: &Structure{Mandatory: strings.HasSuffix(name[2], "_Mandatory")}}
	m.Table = strings.ToUpper(name[1])
	packed, err := file.Open()
	if err != nil {
		return m, err
	}
	defer packed.Close()
	content, err := io.ReadAll(packed)
	if err != nil {
		return m, err
	}
	if !utf8.Valid(content) {
		return m, errors.New("the file is not UTF-8 text. Use the file as it was downloaded")
	}
	first, _, _ := bytes.Cut(content, []byte("\n"))
	m.header = bytes.Clone(bytes.TrimSuffix(first, []byte("\r")))
	records := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(content, []byte("\uFEFF"))))
	// The separator is a setting of the cockpit, and no heading holds one.
	if at := bytes.IndexAny(m.header, ",;\t|"); at >= 0 {
		m.separator = rune(m.header[at])
		records.Comma = m.separator
	}
	headings, err := records.Read()
	if err != nil || len(bytes.TrimSpace(m.header)) == 0 || bytes.Count(m.header, []byte(`"`))%2 != 0 {
		return m, errors.New("the first line is not a header. Download the template with a header row")
	}
	if err := m.describe(headings); err != nil {
		return m, err
	}
	return m, m.read(records)
}

func (m member) describe(headings []string) error {
	for i, text := range headings {
		match := heading.FindStringSubmatch(strings.TrimSpace(text))
		if match == nil {
			return fmt.Errorf("column %d has the heading %q, which is not like FIELD, FIELD(*) or FIELD(k/*)", i+1, spec.Excerpt(text))
		}
		m.Fields = append(m.Fields, spec.Field{Name: match[1], Type: spec.Char, Key: strings.Contains(match[2], "k")})
		if strings.Contains(match[2], "*") {
			m.MandatoryFields = append(m.MandatoryFields, match[1])
		}
	}
	return nil
}

func (m member) read(records *csv.Reader) error {
	rows := collectInto(m.Structure)
	defer rows.close()
	for records.ReuseRecord = true; ; rows.endRow() {
		record, err := records.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for field, value := range record {
			if value != "" {
				rows.set(field, value)
			}
		}
	}
}

func (*archive) check(_ spec.Field, value string) error {
	if strings.Contains(value, "\r") {
		return abap.Unfitf(abap.CodeNotText, "%q holds a carriage return, which would be read as the end of a line in a CSV file", spec.Excerpt(value))
	}
	return nil
}

// fill leaves out the files that would have no rows.
func (a *archive) fill(tables map[string]placed) (File, error) {
	var out bytes.Buffer
	files, unpacked := zip.NewWriter(&out), 0
	for _, m := range a.members {
		table, hasRows := tables[m.Table]
		if !hasRows {
			continue
		}
		text, err := m.text(table)
		if err != nil {
			return File{}, err
		}
		file, err := files.Create(m.name)
		if err == nil {
			_, err = file.Write(text)
		}
		unpacked += len(text)
		if err != nil {
			return File{}, err
		}
	}
	err := files.Close()
	return File{Content: out.Bytes(), Size: int64(max(out.Len(), unpacked))}, err
}

func (m member) text(table placed) ([]byte, error) {
	out := bytes.NewBuffer(slices.Concat(m.header, []byte(lineEnd)))
	records := csv.NewWriter(out)
	records.Comma = m.separator
	record := make([]string, len(m.Fields))
	for _, values := range table.rows {
		for i, at := range table.positions {
			if at >= 0 {
				record[i] = values[at]
			}
		}
		if err := records.WriteAll([][]string{record}); err != nil {
			return nil, err
		}
		// UseCRLF would change the line feeds inside values too.
		out.Truncate(out.Len() - len("\n"))
		out.WriteString(lineEnd)
	}
	return out.Bytes(), nil
}
