// Package cdr reads the XML files of S/4HANA Cloud's Customer Data Return, each a
// share of one table with that table's dictionary in front. It streams them.
package cdr

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sapmigrate/sapmigrate/internal/connector/xmlscan"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/spec"
)

const bufferSize = 256 << 10

// File is a file whose header has been read.
type File struct {
	// Table is the file's STRUCTNAME.
	Table string

	name   string
	fields []spec.Field
	xml    *xmlscan.Scanner
}

// Open reads a file up to its first row. The name is for errors.
func Open(name string, content io.Reader) (*File, error) {
	text := transform.NewReader(bufio.NewReaderSize(content, bufferSize), unicode.BOMOverride(transform.Nop))
	f := &File{name: name, xml: xmlscan.New(text, bufferSize)}
	if err := f.readHeader(); err != nil {
		return nil, fmt.Errorf("file %s: %w", name, err)
	}
	return f, nil
}

// Fields returns the table's fields. They name no currency or unit field, and may mark no key.
func (f *File) Fields() []spec.Field { return f.fields }

func (f *File) readHeader() (err error) {
	if err := f.enter("abap", "values", "STRUCTNAME"); err != nil {
		return err
	}
	if f.Table, err = f.word(); err != nil {
		return err
	}
	if err := f.enter("NAMETAB"); err != nil {
		return err
	}
	positions := map[string]int{}
	err = f.children(func() error {
		field, position, err := f.readField()
		// Entries such as .INCLUDE are not fields.
		if err != nil || strings.HasPrefix(field.Name, ".") {
			return err
		}
		if _, twice := positions[field.Name]; twice {
			return fault.Permanentf("NAMETAB lists field %s twice", field.Name)
		}
		f.fields, positions[field.Name] = append(f.fields, field), position
		return nil
	})
	if err != nil {
		return err
	}
	if len(f.fields) == 0 {
		return fault.Permanentf("NAMETAB lists no fields")
	}
	slices.SortStableFunc(f.fields, func(a, b spec.Field) int { return cmp.Compare(positions[a.Name], positions[b.Name]) })
	return f.enter("DATA")
}

// sameAs gives the types whose values are those of another.
var sameAs = map[string]spec.DataType{"DATN": spec.Dats, "TIMN": spec.Tims, "STRING": spec.Strg, "SSTRING": spec.Sstr, "RAWSTRING": spec.Rstr}

func (f *File) readField() (field spec.Field, position int, err error) {
	given := map[string]string{}
	err = f.children(func() (err error) {
		name := string(f.xml.Name)
		given[name], err = f.word()
		return err
	})
	if err != nil {
		return field, 0, err
	}
	number := func(name string) int {
		parsed, bad := strconv.ParseUint(cmp.Or(given[name], "0"), 10, 16)
		if bad != nil {
			err = fault.Permanentf("NAMETAB, field %s: %s is %.20q, which is not a number up to 65535", given["FIELDNAME"], name, given[name])
		}
		return int(parsed)
	}
	field = spec.Field{
		Name: given["FIELDNAME"], Type: cmp.Or(sameAs[given["DATATYPE"]], spec.DataType(given["DATATYPE"])),
		Length: number("LENG"), Decimals: number("DECIMALS"), Key: given["KEYFLAG"] == "X",
	}
	position = number("POSITION")
	if field.Name == "" || (field.Type == "" && field.Name[0] != '.') {
		err = f.xml.Errorf("an entry of NAMETAB lacks its FIELDNAME or DATATYPE")
	}
	return field, position, err
}

func (f *File) nextTag() error {
	err := f.xml.Next()
	if errors.Is(err, xmlscan.ErrCutOff) {
		return fault.Permanentf("%w. Download or copy the file again", err)
	}
	return err
}

// child moves to the next child of the open element, or past that element's end.
func (f *File) child() (found bool, err error) {
	if err := f.nextTag(); err != nil {
		return false, err
	}
	if !xmlscan.IsSpace(f.xml.Text) {
		return false, f.xml.Errorf("the text %.40q stands outside of any field", f.xml.Text)
	}
	return !f.xml.Closing, nil
}

// children has read take each child of the open element to its end.
func (f *File) children(read func() error) error {
	for {
		found, err := f.child()
		if !found {
			return err
		}
		if err := read(); err != nil {
			return err
		}
	}
}

// enter opens the elements that must come next.
func (f *File) enter(names ...string) error {
	for _, name := range names {
		found, err := f.child()
		if err != nil {
			return err
		}
		if !found || string(f.xml.Name) != name {
			return f.xml.Errorf("the file does not come from Customer Data Return: the element %s is not where it belongs", name)
		}
	}
	return nil
}

// value reads the open element's text, which holds until more is read.
func (f *File) value() ([]byte, error) {
	if f.xml.Attributed {
		return nil, f.xml.Errorf("the element has attributes, which may change what its value means")
	}
	if err := f.nextTag(); err != nil {
		return nil, err
	}
	if !f.xml.Closing {
		return nil, f.xml.Errorf("there is an element %s in place of a value", f.xml.Name)
	}
	return f.xml.Text, nil
}

func (f *File) word() (string, error) {
	text, err := f.value()
	return strings.ToUpper(strings.TrimSpace(string(text))), err
}

// finish reads to the very end, which is also when a zip file's checksum is compared.
func (f *File) finish() error {
	for {
		switch found, err := f.child(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case found:
			return f.xml.Errorf("an element %s follows DATA, and may hold rows that would be lost", f.xml.Name)
		}
	}
}
