// Package reader reads SAP tables through RFC_READ_TABLE, exactly or not at all.
//
// The function has no stable order, no snapshot, a row of 512 characters, and
// slots too narrow for some numbers. So the reader never pages by position: it
// splits the key space into ranges (ranges.go, bounds.go) and reads each range in
// groups of columns (columns.go) that it joins by key (rows.go). A group comes in
// fixed slots (slots.go) or through ET_DATA (delimited.go), and the database is
// asked about numbers that came back cut (numbers.go, floats.go). A list of keys
// can stand in for the ranges (keys.go).
package reader

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// DefaultPageSize is the most rows in a partition.
const DefaultPageSize = 10_000

// Reader implements system.Source and system.Finder.
type Reader struct {
	*sap.System
	PageSize int
	// FunctionName names the function that reads. Empty means RFC_READ_TABLE.
	FunctionName string
	// Pace, if set, holds reads back while the system is slow.
	Pace *sessions.Pace
}

// ErrNotAuthorized is SAP's refusal to show a table.
var ErrNotAuthorized = errors.New("the user may not read it. Grant S_TABU_NAM or S_TABU_DIS with activity 03")

// New returns a reader with the default page size.
func New(s *sap.System) *Reader { return &Reader{System: s, PageSize: DefaultPageSize} }

// table is a table as one query sees it.
type table struct {
	system   *sap.System
	pace     *sessions.Pace
	function readFunction
	name     string
	// all is the table's fields, and fields those that are asked for.
	all, fields []spec.Field
	// key lacks the key fields that cannot be read, so it may not be unique.
	key        []spec.Field
	partialKey bool
	// keys reads the key alone, and groups read the fields.
	keys   group
	groups []group
}

func (r *Reader) open(ctx context.Context, query system.Query) (*table, error) {
	schema, err := r.Describe(ctx, query.Schema.Table)
	if err != nil {
		return nil, err
	}
	function, err := r.readFunction(ctx)
	if err != nil {
		return nil, err
	}
	t := &table{system: r.System, pace: r.Pace, function: function, name: schema.Table, all: schema.Fields}
	for _, name := range query.Fields {
		field, found := schema.Field(name)
		if !found {
			return nil, t.errorf("there is no field %s", name)
		}
		t.fields = append(t.fields, field)
	}
	if err := t.checkComparable(query.Where); err != nil {
		return nil, err
	}
	return t, t.plan(schema.Key())
}

func (t *table) errorf(format string, args ...any) error {
	return fault.Permanentf("system %s, table %s: %w", t.system.Name(), t.name, fmt.Errorf(format, args...))
}

func (t *table) unreadable(row system.Row, field spec.Field, shown string) error {
	return t.errorf("row %s: field %s came back as %.80q, and its whole value could not be determined",
		t.rowName(row), field.Name, strings.TrimSpace(shown))
}

// rowName is a row's key or, if that is blank or cannot be read, the beginning of its values.
func (t *table) rowName(row system.Row) string {
	if t.partialKey || t.keyOf(row) == "" {
		return fmt.Sprintf("with the values %.120q", strings.Join(row, ", "))
	}
	return string(t.keyOf(row))
}

// checkComparable refuses a condition on a long string, on which SAP would dump.
func (t *table) checkComparable(where filter.Expr) error {
	for _, field := range t.all {
		if field.Name == where.Field && where.Op != filter.IsNull && (field.Type == spec.Strg || field.Type == spec.Rstr) {
			return t.errorf("field %s is %s, which SAP cannot compare. Select by another field", field.Name, field.TypeText())
		}
	}
	for _, operand := range where.Operands {
		if err := t.checkComparable(operand); err != nil {
			return err
		}
	}
	return nil
}

// HasRows implements system.Source.
func (r *Reader) HasRows(ctx context.Context, query system.Query) (bool, error) {
	t, err := r.open(ctx, query)
	if err != nil {
		return false, err
	}
	p, err := t.fetch(ctx, request{group: t.groups[0], where: query.Where, limit: 1})
	return len(p.rows) > 0, err
}

// ReadUpTo returns a query's rows sorted by key, in one call for each group of columns. It returns none, and false, if there are more than most.
func (r *Reader) ReadUpTo(ctx context.Context, query system.Query, most int) (rows []system.Row, all bool, err error) {
	t, err := r.open(ctx, query)
	if err != nil {
		return nil, false, err
	}
	rows, err = t.rowsUpTo(ctx, query.Where, max(1, most))
	if errors.Is(err, errTooManyRows) {
		return nil, false, nil
	}
	return rows, err == nil, err
}

// Partitions implements system.Source. It reads the keys alone to find ranges that fit a page.
func (r *Reader) Partitions(ctx context.Context, query system.Query, parallel int) ([]system.Partition, error) {
	t, err := r.open(ctx, query)
	if err != nil {
		return nil, err
	}
	ranges, err := newScan(t, query.Where, cmp.Or(query.PageSize, r.PageSize), parallel).ranges(ctx)
	if err != nil {
		return nil, err
	}
	partitions := make([]system.Partition, len(ranges))
	for i, keys := range ranges {
		if partitions[i], err = json.Marshal(keys); err != nil {
			return nil, err
		}
	}
	return partitions, nil
}

// Read implements system.Source. Rows come sorted by key, text by its bytes.
func (r *Reader) Read(ctx context.Context, query system.Query, partition system.Partition, visit func([]system.Row) error) error {
	t, err := r.open(ctx, query)
	if err != nil {
		return err
	}
	var keys keyRange
	if err := json.Unmarshal(partition, &keys); err != nil {
		return t.errorf("unreadable partition: %w", err)
	}
	rows, err := t.rows(ctx, filter.AllOf(query.Where, keys.condition(t.key)))
	if err != nil {
		return err
	}
	return visit(rows)
}
