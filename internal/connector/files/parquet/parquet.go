// Package parquet reads Parquet files as rows in SAP's internal form, exactly or not at all.
package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

const pageRows = 2000

// pandasIndex is the name that pandas gives to a row index that has none.
var pandasIndex = regexp.MustCompile(`^__index_level_\d+__$`)

// File is a file whose schema has been read.
type File struct {
	name    string
	file    *parquet.File
	columns []column
}

// Open reads a file's schema. The name is for errors. All of them are permanent: read within
// folder.Read, which tells a file that could not be fetched from one that is damaged.
func Open(name string, content io.ReaderAt, size int64) (*File, error) {
	f := &File{name: name}
	err := guarded(func() (err error) {
		if f.file, err = parquet.OpenFile(content, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64<<10)); err != nil {
			return err
		}
		var rows int64
		for _, group := range f.file.RowGroups() {
			rows += group.NumRows()
		}
		if rows != f.file.NumRows() {
			return fmt.Errorf("its row groups hold %d of its %d rows", rows, f.file.NumRows())
		}
		for _, stored := range f.file.Root().Columns() {
			if !pandasIndex.MatchString(stored.Name()) {
				f.add(stored)
			}
		}
		return nil
	})
	if err != nil {
		return nil, fault.Permanentf("file %s is not Parquet, or is cut off or damaged: %w", name, err)
	}
	return f, nil
}

func (f *File) add(stored *parquet.Column) {
	c := columnOf(stored, f.file.Metadata().Schema)
	c.field.Name, c.label, c.index = strings.ToUpper(strings.TrimSpace(stored.Name())), stored.Name(), stored.Index()
	if at := f.find(c.field.Name); at >= 0 {
		f.columns[at].refusal = fmt.Sprintf("the columns %q and %q both have this name", f.columns[at].label, c.label)
		return
	}
	f.columns = append(f.columns, c)
}

func (f *File) find(name string) int {
	return slices.IndexFunc(f.columns, func(c column) bool { return c.field.Name == name })
}

// guarded returns an error where the library panics, as it does on some damaged files.
func guarded(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return do()
}

// Fields returns the columns, with their names in upper case.
func (f *File) Fields() []spec.Field {
	fields := make([]spec.Field, len(f.columns))
	for i, c := range f.columns {
		fields[i] = c.field
	}
	return fields
}

// Read hands the used fields of every row to visit, a page at a time and in the file's order. Other columns are not read.
func (f *File) Read(ctx context.Context, used []string, visit func([]system.Row) error) error {
	columns := make([]column, len(used))
	for i, name := range used {
		at := f.find(name)
		if at < 0 {
			return fault.Permanentf("file %s: there is no column %s", f.name, name)
		}
		columns[i] = f.columns[at]
		if columns[i].refusal != "" {
			return fault.Permanentf("file %s, column %s: %s. Leave the column out", f.name, name, columns[i].refusal)
		}
	}
	var before int64
	for _, group := range f.file.RowGroups() {
		if err := f.readGroup(ctx, group, before, columns, visit); err != nil {
			return err
		}
		before += group.NumRows()
	}
	return nil
}

func (f *File) readGroup(ctx context.Context, group parquet.RowGroup, before int64, columns []column, visit func([]system.Row) error) error {
	readers := make([]parquet.ColumnChunkValueReader, len(columns))
	err := guarded(func() error {
		for i, c := range columns {
			readers[i] = parquet.NewColumnChunkValueReader(group.ColumnChunks()[c.index])
		}
		return nil
	})
	if err != nil {
		return fault.Permanentf("file %s is damaged: %w", f.name, err)
	}
	defer func() {
		for _, reader := range readers {
			_ = reader.Close() // it only gives back buffers
		}
	}()
	values := make([]parquet.Value, pageRows)
	for done := int64(0); done < group.NumRows(); done += pageRows {
		if err := ctx.Err(); err != nil {
			return err
		}
		page := make([]system.Row, min(pageRows, group.NumRows()-done))
		for i := range page {
			page[i] = make(system.Row, len(columns))
		}
		for at, c := range columns {
			filled := 0
			err := guarded(func() error {
				for filled < len(page) {
					n, err := readers[at].ReadValues(values[:len(page)-filled])
					if errors.Is(err, io.EOF) {
						return errors.New("the column ends before the file's other rows do")
					} else if err != nil {
						return err
					}
					// The values point into a buffer that the next read takes over.
					for _, value := range values[:n] {
						if page[filled][at], err = c.internal(value); err != nil {
							return err
						}
						filled++
					}
				}
				return nil
			})
			if err != nil {
				return fault.Permanentf("file %s, row %d, column %s: %w", f.name, before+done+int64(filled)+1, c.field.Name, err)
			}
		}
		if err := visit(page); err != nil {
			return err
		}
	}
	return nil
}
