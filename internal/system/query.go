package system

import (
	"context"
	"errors"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/fault"
	"github.com/sapmigrate/sapmigrate/internal/filter"
	"github.com/sapmigrate/sapmigrate/internal/macro"
	"github.com/sapmigrate/sapmigrate/spec"
)

// NewQuery describes a table and checks field names and filters against it. No fields means all.
func NewQuery(ctx context.Context, catalog Catalog, table spec.Source, fields []string) (Query, error) {
	schema, err := catalog.Describe(ctx, table.Table)
	if err != nil {
		return Query{}, err
	}
	if len(fields) == 0 {
		fields = Names(schema.Fields)
	}
	for _, name := range fields {
		if schema.Index(name) < 0 {
			return Query{}, fault.Permanentf("system %s, table %s: there is no field %s; `sapmigrate describe %[1]s %[2]s` lists them", table.System, table.Table, name)
		}
	}
	// A run has fixed its dates already. A command has not.
	where, err := filter.Compile(macro.ExpandAll(table.Filters, time.Now()), schema.Fields)
	if err != nil {
		return Query{}, fault.Permanentf("system %s, table %s: %w", table.System, table.Table, err)
	}
	return Query{Schema: schema, Fields: fields, Where: where}, nil
}

// ReadAll reads a table that is small enough to hold, such as one of customizing.
func ReadAll(ctx context.Context, systems Directory, table spec.Source, fields ...string) ([]Row, error) {
	source, err := systems.Source(table.System)
	if err != nil {
		return nil, err
	}
	query, err := NewQuery(ctx, source, table, fields)
	if err != nil {
		return nil, err
	}
	return Collect(ctx, source, query)
}

// Probe is HasRows for a source that has no cheaper way: it reads up to the first row.
func Probe(ctx context.Context, source Source, query Query) (bool, error) {
	found := errors.New("found")
	err := Scan(ctx, source, query, func([]Row) error { return found })
	if errors.Is(err, found) {
		return true, nil
	}
	return false, err
}

// Collect returns all rows of a query.
func Collect(ctx context.Context, source Source, query Query) ([]Row, error) {
	var all []Row
	err := Scan(ctx, source, query, func(rows []Row) error {
		all = append(all, rows...)
		return nil
	})
	return all, err
}
