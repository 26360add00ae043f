package snapshot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strconv"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	objectsPerPage = 1000
	// objectNumber is the column that ties a row to its object. No SAP field can have this name.
	objectNumber = `"#object"`
)

// Shaper turns a snapshot into objects. It serves one caller at a time.
type Shaper struct {
	*duck.Engine
	model      *Model
	selections []Selection
	// Kept describes the values of each part's rows.
	Kept []system.Schema
	// Objects is how many the definition selects.
	Objects int
	// readBy names the keys of each table that was not read whole.
	readBy map[int]string
	// nulls lists, for the rows of the current page that expressions read, which blank values are NULL.
	nulls map[rowRef][]int
	// pickedNulls is nulls for the objects that Pick has returned.
	pickedNulls map[rowRef][]int
}

type rowRef struct {
	part int
	key  system.Key
	id   string
}

func shapedTable(index int) string { return "shaped_" + strconv.Itoa(index) }

// Shape runs the definition's SQL on an extracted snapshot and joins children to their roots.
func (s Snapshot) Shape(ctx context.Context, m *Model, selections []Selection) (*Shaper, error) {
	return s.shape(ctx, m, selections, true)
}

// ShapeInAnyOrder is Shape for a caller that needs no order of keys. A root without SQL keeps the order in which it was read.
// One with SQL is still sorted, since its order could otherwise change from one call to the next.
func (s Snapshot) ShapeInAnyOrder(ctx context.Context, m *Model, selections []Selection) (*Shaper, error) {
	return s.shape(ctx, m, selections, m.parts[0].sql != "")
}

func (s Snapshot) shape(ctx context.Context, m *Model, selections []Selection, sorted bool) (*Shaper, error) {
	e, err := s.open(ctx, m, m.allTables(), m.columns())
	if err != nil {
		return nil, err
	}
	shaper := &Shaper{Engine: e, model: m, selections: selections, Kept: m.Kept(selections), readBy: map[int]string{}}
	if err = shaper.shape(ctx, sorted); err == nil {
		err = shaper.checkKeysRead(ctx, s)
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return shaper, nil
}

// open returns an engine for work on so many columns. The model's tables are empty in it, but for those among filled.
func (s Snapshot) open(ctx context.Context, m *Model, filled []rowSet, columns int) (*duck.Engine, error) {
	e, err := duck.Open(ctx, s.Store.Scratch(s.Folder()))
	if err != nil {
		return nil, err
	}
	files, err := s.files(m, filled, e.Scratch)
	if err == nil && !isSmall(files) {
		if err = e.KeepOnDisk(ctx); err == nil && s.isTemporary {
			// Tables without compression need more memory, and DuckDB cannot use what the extraction has left in Go's heap.
			debug.FreeOSMemory()
			err = e.SkipCompression(ctx)
		}
	}
	if err == nil {
		err = e.SpareMemory(ctx, columns)
	}
	if err == nil {
		err = m.createTables(ctx, e, files)
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// isSmall reports whether a snapshot is too small to repay a database on disk.
func isSmall(files [][]string) bool {
	const mostBytes = 256 << 10
	var size int64
	for _, path := range slices.Concat(files...) {
		info, err := os.Stat(path)
		if err != nil {
			return false
		}
		size += info.Size()
	}
	return size <= mostBytes
}

// columns counts the columns of all tables and all parts.
func (m *Model) columns() (count int) {
	for _, table := range m.Tables {
		count += len(table.Query.Fields)
	}
	for _, schema := range m.Schemas {
		count += len(schema.Fields)
	}
	return count
}

func (s *Shaper) shape(ctx context.Context, sorted bool) (err error) {
	m := s.model
	for p, part := range m.parts {
		if part.sharesRootRow() {
			continue
		}
		var shaped string
		switch {
		case p > 0:
			on := duck.List(slices.Sorted(maps.Keys(part.join)), " AND ", func(field string) string { return m.joinCondition(p, field) })
			shaped = "SELECT parent." + objectNumber + ", own.* FROM " + partTable(p) + " own JOIN " + shapedTable(0) + " parent ON " + on + " ORDER BY 1"
		case sorted:
			shaped = "SELECT row_number() OVER (ORDER BY " + s.order(p) + ") AS " + objectNumber + ", own.* FROM " + partTable(0) + " own ORDER BY 1"
		default:
			shaped = "SELECT row_number() OVER () AS " + objectNumber + ", * FROM " + partTable(0)
		}
		if err := s.Exec(ctx, m.createPart(p)+"; CREATE TABLE "+shapedTable(p)+" AS "+shaped); err != nil {
			return fmt.Errorf("%ssql: %w", part.place, err)
		}
	}
	s.Objects, err = s.Count(ctx, "SELECT count(*) FROM "+shapedTable(0))
	return err
}

// Rows names the engine's table that has a part's rows, and the column that ties each to its object.
// A child that shares the root's row has no table.
func (s *Shaper) Rows(p int) (table, objectColumn string) {
	if s.model.parts[p].sharesRootRow() {
		return "", objectNumber
	}
	return shapedTable(p), objectNumber
}

// order is by every value, which makes the plan, and so its digest, the same for the same data.
func (s *Shaper) order(p int) string {
	fields := slices.Concat(s.model.rowID(p), slices.Sorted(maps.Keys(s.model.parts[p].join)), system.Names(s.Kept[p].Fields))
	return duck.List(fields, ", ", func(field string) string { return "own." + duck.Name(field) })
}

// Pages hands all objects to visit a page at a time. After Shape they are in the order of their keys.
// Two objects may have one key, if SQL or key_fields make it so.
func (s *Shaper) Pages(ctx context.Context, visit func([]system.SourceObject) error) error {
	return s.pagesOf(ctx, objectsPerPage, visit)
}

// LargePages is Pages for rows of few columns, on which a page's query would take much of the time. Objects of many rows get the usual pages.
func (s *Shaper) LargePages(ctx context.Context, visit func([]system.SourceObject) error) error {
	const rowsPerPage = 10_000
	rows := 0
	for p, part := range s.model.parts {
		if part.sharesRootRow() {
			continue
		}
		count, err := s.Count(ctx, "SELECT count(*) FROM "+shapedTable(p))
		if err != nil {
			return err
		}
		rows += count
	}
	return s.pagesOf(ctx, max(objectsPerPage, rowsPerPage*s.Objects/max(1, rows)), visit)
}

func (s *Shaper) pagesOf(ctx context.Context, size int, visit func([]system.SourceObject) error) error {
	for first := 1; first <= s.Objects; first += size {
		page := make([]system.SourceObject, min(size, s.Objects-first+1))
		s.nulls = map[rowRef][]int{}
		for i := range page {
			page[i].Rows = make([][]system.SourceRow, len(s.Kept))
		}
		for p, part := range s.model.parts {
			if part.sharesRootRow() {
				continue
			}
			if err := s.fill(ctx, p, first, page); err != nil {
				return err
			}
		}
		if err := visit(page); err != nil {
			return err
		}
	}
	return nil
}

func (s *Shaper) fill(ctx context.Context, p, first int, page []system.SourceObject) error {
	fields := s.Kept[p].Fields
	query := "SELECT " + objectNumber + "::VARCHAR" +
		duck.List(fields, "", func(f spec.Field) string { return ", " + duck.Name(f.Name) + "::VARCHAR" }) +
		duck.List(s.selections[p].computed(), "", func(expression string) string { return ", " + computed(expression) }) +
		fmt.Sprintf(" FROM %s own WHERE %s BETWEEN %d AND %d", shapedTable(p), objectNumber, first, first+len(page)-1)
	if p > 0 {
		query += " ORDER BY " + s.order(p)
	}
	var idColumns []int
	for _, field := range s.model.rowID(p) {
		idColumns = append(idColumns, s.Kept[p].Index(field))
	}
	type objectRow struct {
		number int
		id     string
	}
	taken := map[objectRow]int{}
	return s.Each(ctx, func(cells []*string) error {
		number, _ := strconv.Atoi(*cells[0]) // a row number
		row := system.SourceRow{Values: make(system.Row, len(fields)), Computed: cells[1+len(fields):]}
		var nulls []int
		for i, cell := range cells[1 : 1+len(fields)] {
			if cell != nil {
				row.Values[i] = *cell
			} else if len(row.Computed) > 0 {
				nulls = append(nulls, i)
			}
		}
		object, id := &page[number-first], keyOf(fields, row.Values, idColumns)
		if p == 0 {
			object.Key = id
		} else {
			// Rows with the same key, or without one, are numbered.
			row.ID = string(id)
			taken[objectRow{number, row.ID}]++
			if taken[objectRow{number, row.ID}] > 1 || id == "" {
				row.ID += "#" + strconv.Itoa(taken[objectRow{number, row.ID}])
			}
		}
		object.Rows[p] = append(object.Rows[p], row)
		if nulls != nil {
			s.nulls[rowRef{p, object.Key, row.ID}] = nulls
		}
		return nil
	}, query)
}
