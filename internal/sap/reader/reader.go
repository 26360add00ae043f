// Package reader reads SAP tables through RFC_READ_TABLE, exactly or not at all.
//
// The function has no stable order, no snapshot, a row of 512 characters, and
// slots too narrow for some numbers. So the reader never pages by position: it
// splits the key space into ranges (ranges.go), reads each range in column
// groups that it joins by key (rows.go), and asks the database about numbers
// that came back cut (numbers.go).
package reader

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/sapmigrate/sapmigrate/internal/fault"
	"github.com/sapmigrate/sapmigrate/internal/filter"
	"github.com/sapmigrate/sapmigrate/internal/sap"
	"github.com/sapmigrate/sapmigrate/internal/system"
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
}

// ErrNotAuthorized is SAP's refusal to show a table.
var ErrNotAuthorized = errors.New("the user may not read it: grant S_TABU_NAM or S_TABU_DIS with activity 03")

// New returns a reader with the default page size.
func New(s *sap.System) *Reader { return &Reader{System: s, PageSize: DefaultPageSize} }

// table is a table as one query sees it.
type table struct {
	system   *sap.System
	function readFunction
	name     string
	key      []spec.Field
	fields   []spec.Field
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
	t := &table{system: r.System, function: function, name: schema.Table, key: schema.Key()}
	for _, name := range query.Fields {
		field, found := schema.Field(name)
		if !found {
			return nil, t.errorf("there is no field %s", name)
		}
		t.fields = append(t.fields, field)
	}
	return t, t.checkReadable()
}

func (t *table) errorf(format string, args ...any) error {
	return fault.Permanentf("system %s, table %s: %w", t.system.Name(), t.name, fmt.Errorf(format, args...))
}

// HasRows implements system.Source.
func (r *Reader) HasRows(ctx context.Context, query system.Query) (bool, error) {
	t, err := r.open(ctx, query)
	if err != nil {
		return false, err
	}
	rows, err := t.fetch(ctx, t.columnGroups()[0], query.Where, 1)
	return len(rows) > 0, err
}

// Partitions implements system.Source. It reads the keys alone to find ranges that fit a page.
func (r *Reader) Partitions(ctx context.Context, query system.Query, parallel int) ([]system.Partition, error) {
	t, err := r.open(ctx, query)
	if err != nil {
		return nil, err
	}
	ranges, err := newScan(t, query.Where, r.PageSize, parallel).ranges(ctx)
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

// Read implements system.Source. Rows come sorted by key.
func (r *Reader) Read(ctx context.Context, query system.Query, partition system.Partition) ([]system.Row, error) {
	t, err := r.open(ctx, query)
	if err != nil {
		return nil, err
	}
	var keys keyRange
	if err := json.Unmarshal(partition, &keys); err != nil {
		return nil, t.errorf("unreadable partition: %w", err)
	}
	return t.rows(ctx, filter.AllOf(query.Where, keys.condition(t.key)))
}
