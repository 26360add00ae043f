// Package template reads and fills the templates that the Migration Cockpit offers for
// download: an XML Spreadsheet 2003, or a zip of CSV files. A filled template is a template
// too, so the same parser reads upload files back.
package template

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// MaxBytes bounds a file, and what a zip unpacks to. It is well above what the cockpit takes.
const MaxBytes = 512 << 20

var technicalName = regexp.MustCompile(`^[A-Z0-9_/]{1,60}$`)

// Template is a parsed file. It is safe for concurrent use.
type Template struct {
	// Structures holds the root, then its children.
	Structures []*Structure
	form       form
}

// form is what differs between the spreadsheet and the CSV files.
type form interface {
	check(field spec.Field, value string) error
	// fill gets the rows of each structure that has any.
	fill(tables map[string]placed) (File, error)
}

// Structure is a sheet, or a CSV file.
type Structure struct {
	system.Schema
	// Mandatory means that every object needs a row here.
	Mandatory bool
	// MandatoryFields need a value in every row.
	MandatoryFields []string
	// Data holds the file's rows in internal form, with only the fields that some row fills.
	Data system.TableRows
}

// File is a filled template.
type File struct {
	Content []byte
	// Size is what counts towards the upload limit: a zip counts as unpacked.
	Size int64
}

var parsers = map[string]func([]byte) (*Template, error){".xml": parseWorkbook, ".zip": parseArchive}

// HasExtension reports whether a file's name ends as a template's does.
func HasExtension(name string) bool { return parsers[strings.ToLower(path.Ext(name))] != nil }

// Parse reads a template, empty or filled. The name's extension decides its form.
func Parse(name string, content []byte) (*Template, error) {
	if !HasExtension(name) {
		return nil, errors.New("a template's name must end in .xml or .zip")
	}
	t, err := parsers[strings.ToLower(path.Ext(name))](content)
	if err != nil {
		return nil, err
	}
	for _, s := range t.Structures {
		if err := t.checkStructure(s); err != nil {
			return nil, fmt.Errorf("structure %s: %w", s.Table, err)
		}
	}
	return t, nil
}

func (t *Template) checkStructure(s *Structure) error {
	if t.Structure(s.Table) != s {
		return errors.New("the template has it twice")
	}
	seen := map[string]bool{}
	for _, field := range s.Fields {
		if seen[field.Name] {
			return fmt.Errorf("two columns are named %s", field.Name)
		}
		seen[field.Name] = true
	}
	if root := t.Structures[0]; len(s.Key()) < max(1, len(root.Key())) {
		return fmt.Errorf("it has %d key fields, too few to say which object a row belongs to", len(s.Key()))
	}
	return nil
}

// Structure returns a structure by name, or nil.
func (t *Template) Structure(name string) *Structure {
	if at := slices.IndexFunc(t.Structures, func(s *Structure) bool { return s.Table == name }); at >= 0 {
		return t.Structures[at]
	}
	return nil
}

// Owner returns the fields of a structure that hold the root's key.
func (t *Template) Owner(s *Structure) []spec.Field { return s.Key()[:len(t.Structures[0].Key())] }

// Check returns an *abap.UnfitError for a value that would not be read back as it is.
func (t *Template) Check(field spec.Field, value string) error {
	if _, err := abap.Fit(field, value); err != nil {
		return err
	}
	return t.form.check(field, value)
}

// placed is a structure's rows, with the position in them of each of its fields, or -1.
type placed struct {
	rows      []system.Row
	positions []int
}

// Fill returns the template with these rows in place of its own. Their values must have passed Check.
func (t *Template) Fill(tables []system.TableRows) (File, error) {
	byName := map[string]placed{}
	for _, table := range tables {
		s := t.Structure(table.Table)
		if s == nil {
			return File{}, fmt.Errorf("the template has no structure %s", table.Table)
		}
		positions := slices.Repeat([]int{-1}, len(s.Fields))
		for i, name := range table.Fields {
			if s.Index(name) < 0 {
				return File{}, fmt.Errorf("structure %s has no field %s", s.Table, name)
			}
			positions[s.Index(name)] = i
		}
		if len(table.Rows) > 0 {
			byName[s.Table] = placed{table.Rows, positions}
		}
	}
	return t.form.fill(byName)
}

// collector gathers a structure's Data. Real structures have hundreds of fields, most of them empty.
type collector struct {
	structure *Structure
	// slots gives the position in Data of each field that has had a value.
	slots map[int]int
	row   system.Row
}

func collectInto(s *Structure) *collector {
	s.Data.Table = s.Table
	return &collector{structure: s, slots: map[int]int{}}
}

func (c *collector) set(field int, value string) {
	data := &c.structure.Data
	slot, known := c.slots[field]
	if !known {
		slot = len(data.Fields)
		c.slots[field], data.Fields = slot, append(data.Fields, c.structure.Fields[field].Name)
	}
	c.row = c.widened(c.row)
	c.row[slot] = value
}

func (c *collector) widened(row system.Row) system.Row {
	return append(row, make(system.Row, len(c.slots)-len(row))...)
}

// endRow drops a row without values.
func (c *collector) endRow() {
	if c.row != nil {
		c.structure.Data.Rows, c.row = append(c.structure.Data.Rows, c.row), nil
	}
}

func (c *collector) close() {
	for i, row := range c.structure.Data.Rows {
		c.structure.Data.Rows[i] = c.widened(row)
	}
}
