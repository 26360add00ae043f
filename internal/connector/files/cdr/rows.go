package cdr

import (
	"context"
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// A page ends at either limit.
const (
	pageRows  = 2000
	pageBytes = 4 << 20
)

// column is a field as the rows are read.
type column struct {
	// element is the name that the field last had in the file.
	element string
	// lastRow is the last row that had the field.
	lastRow int
	// convert is nil for a field that is not used.
	convert converter
	// from and to are where the current row's value is.
	from, to int
}

type rowReader struct {
	*File
	columns []column
	byName  map[string]int
	// element is the name that a row last had in the file.
	element string
	number  int
	// values holds the current row's values end to end, so that a row takes two allocations.
	values []byte
}

// Read hands the used fields of every row to visit, a page at a time. It can be called once.
func (f *File) Read(ctx context.Context, used []string, visit func([]system.Row) error) error {
	r := &rowReader{File: f, columns: make([]column, len(f.fields)), byName: map[string]int{}}
	for i, field := range f.fields {
		r.byName[field.Name] = i
	}
	positions := make([]int, len(used))
	for i, name := range used {
		at, found := r.byName[name]
		if !found {
			return fault.Permanentf("file %s: there is no field %s", f.name, name)
		}
		positions[i], r.columns[at].convert = at, converterOf(f.fields[at])
	}
	for more := true; more; {
		if err := ctx.Err(); err != nil {
			return err
		}
		var page []system.Row
		for size := 0; len(page) < pageRows && size < pageBytes; size += len(r.values) {
			var err error
			if more, err = r.next(); err != nil {
				return fmt.Errorf("file %s, %w", f.name, err)
			} else if !more {
				break
			}
			page = append(page, r.row(positions))
		}
		if len(page) > 0 {
			if err := visit(page); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *rowReader) row(positions []int) system.Row {
	values, row := string(r.values), make(system.Row, len(positions))
	for i, at := range positions {
		row[i] = values[r.columns[at].from:r.columns[at].to]
	}
	return row
}

func (r *rowReader) next() (bool, error) {
	found, err := r.child()
	if err == nil && !found {
		err = r.finish()
	}
	if err != nil {
		return false, fmt.Errorf("after row %d: %w", r.number, err)
	} else if !found {
		return false, nil
	}
	r.number++
	if string(r.xml.Name) != r.element {
		// ABAP calls a row "item" if its type has no name.
		if name := abapName(r.xml.Name); name != r.Table && name != "ITEM" {
			return false, fault.Permanentf("row %d: it belongs to table %s, but the file's header describes %s", r.number, name, r.Table)
		}
		r.element = string(r.xml.Name)
	}
	return true, r.readRow()
}

func (r *rowReader) readRow() error {
	r.values = r.values[:0]
	for at := 0; ; at++ {
		found, err := r.child()
		if err != nil {
			return fmt.Errorf("row %d: %w", r.number, err)
		} else if !found {
			break
		}
		if at, err = r.find(at); err != nil {
			return fmt.Errorf("row %d: %w", r.number, err)
		}
		text, err := r.value()
		if err == nil {
			err = r.set(at, text)
		}
		if err != nil {
			return fmt.Errorf("row %d, field %s: %w", r.number, r.fields[at].Name, err)
		}
	}
	// ABAP may leave out a field that is initial.
	for at := range r.columns {
		if r.columns[at].lastRow != r.number {
			if err := r.set(at, nil); err != nil {
				return fmt.Errorf("row %d, field %s: %w", r.number, r.fields[at].Name, err)
			}
		}
	}
	return nil
}

// find returns the column of the open element, which is nearly always the expected one or soon after it.
func (r *rowReader) find(expected int) (int, error) {
	if i := slices.IndexFunc(r.columns[expected:], func(c column) bool { return c.element == string(r.xml.Name) }); i >= 0 {
		return expected + i, nil
	}
	name := abapName(r.xml.Name)
	at, found := r.byName[name]
	if !found {
		return 0, fault.Permanentf("it has a field %s, which NAMETAB does not list", name)
	}
	r.columns[at].element = string(r.xml.Name)
	return at, nil
}

func (r *rowReader) set(at int, text []byte) (err error) {
	c := &r.columns[at]
	if c.lastRow == r.number {
		return fault.Permanentf("the row has this field twice")
	}
	c.lastRow = r.number
	if c.convert == nil {
		return nil
	}
	c.from = len(r.values)
	r.values, err = c.convert(r.values, text)
	c.to = len(r.values)
	return fault.Permanent(err)
}
