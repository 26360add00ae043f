package database

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// ErrNoTable means that the schema has no table or view of some name.
var ErrNoTable = errors.New("no such table or view")

// Source implements system.Source. It remembers what it has read of the catalog.
type Source struct {
	db *DB
	// Alias, if set, is asked for a name that no table has. It returns a table's name, or "".
	Alias func(ctx context.Context, name string) (string, error)

	mu     sync.Mutex
	schema *schema
	tables map[string]*Table
}

type schema struct {
	name, id string
	// tables holds the catalog's names by their plain ones.
	tables map[string][]string
}

// Source returns the schema for one step.
func (db *DB) Source() *Source { return &Source{db: db, tables: map[string]*Table{}} }

// Table is a table or a view.
type Table struct {
	Columns []Column
	// Client names the field that holds SAP's client, if there is one.
	Client       string
	db           *DB
	name, quoted string
}

var notInPlainName = regexp.MustCompile(`[^A-Z0-9_/]`)

// plainName is a name as definitions, filters and the SQL step write it.
func plainName(name string) string {
	return notInPlainName.ReplaceAllString(strings.ToUpper(name), "_")
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// queryCatalog runs a query on the catalog, and calls each with every row in into.
func (db *DB) queryCatalog(ctx context.Context, query string, args, into []any, each func()) error {
	return db.failed("", scanAll(ctx, db.pool, query, args, into, func() error { each(); return nil }))
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func scanAll(ctx context.Context, on querier, query string, args, into []any, each func() error) error {
	// Closing a result early would first fetch the rest of it.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := on.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err = rows.Scan(into...); err == nil {
			err = each()
		}
		if err != nil {
			cancel()
			return err
		}
	}
	return rows.Err()
}

func (s *Source) readSchema(ctx context.Context) (*schema, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.schema != nil {
		return s.schema, nil
	}
	var alike []schema
	var name, database, mark string
	err := s.db.queryCatalog(ctx, s.db.dialect.schemas, nil, []any{&name, &database, &mark}, func() {
		if strings.EqualFold(name, s.db.schema) {
			alike = append(alike, schema{name: name, id: fmt.Sprintf("%s.%s@%.4x", database, name, sha256.Sum256([]byte(mark)))})
		}
	})
	if err != nil {
		return nil, err
	}
	if len(alike) > 1 {
		alike = slices.DeleteFunc(alike, func(other schema) bool { return other.name != s.db.schema })
	}
	if len(alike) == 0 {
		return nil, fault.Permanentf("system %s has no schema %s that its user can see", s.db.name, s.db.schema)
	}
	found := &alike[0]
	found.tables = map[string][]string{}
	err = s.db.queryCatalog(ctx, s.db.dialect.tables, []any{found.name}, []any{&name}, func() {
		found.tables[plainName(name)] = append(found.tables[plainName(name)], name)
	})
	if err != nil {
		return nil, err
	}
	s.schema = found
	return found, nil
}

// Identity implements system.Catalog. It is the same under any name or address of the server.
func (s *Source) Identity(ctx context.Context) (spec.Identity, error) {
	found, err := s.readSchema(ctx)
	if err != nil {
		return spec.Identity{}, err
	}
	return spec.Identity{Name: s.db.name, SystemID: found.id, Client: s.db.client}, nil
}

// Tables lists the tables and views, as definitions name them.
func (s *Source) Tables(ctx context.Context) ([]string, error) {
	found, err := s.readSchema(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(found.tables)), nil
}

// Table finds a table by its own name.
func (s *Source) Table(ctx context.Context, name string) (*Table, error) {
	found, err := s.readSchema(ctx)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	name = plainName(name)
	switch candidates := found.tables[name]; {
	case len(candidates) == 0:
		return nil, fault.Permanentf("system %s, schema %s: %w: %s", s.db.name, found.name, ErrNoTable, name)
	case len(candidates) > 1:
		return nil, fault.Permanentf("system %s: %s could be any of %q. Create a view with a name of its own, and read that", s.db.name, name, candidates)
	case s.tables[name] == nil:
		if s.tables[name], err = s.db.readTable(ctx, found.name, candidates[0]); err != nil {
			return nil, err
		}
	}
	return s.tables[name], nil
}

func (db *DB) readTable(ctx context.Context, schema, table string) (*Table, error) {
	t := &Table{db: db, name: table, quoted: quote(schema) + "." + quote(table)}
	var name, typeName string
	var length, scale, required, key int
	err := db.queryCatalog(ctx, db.dialect.columns, []any{schema, table}, []any{&name, &typeName, &length, &scale, &required, &key}, func() {
		column := db.dialect.column(name, typeName, length, scale)
		column.Required, column.Key = required == 1, key == 1
		t.Columns = append(t.Columns, column)
	})
	if err != nil {
		return nil, err
	}
	if len(t.Columns) == 0 {
		return nil, db.failed(table, fault.Permanentf("the table has no columns that the user can see"))
	}
	for _, column := range t.Columns {
		if first, _ := t.Column(column.Name); first.quoted != column.quoted {
			return nil, db.failed(table, fault.Permanentf("the columns %s and %s would both become the field %s. Create a view that renames one, and read that", first.quoted, column.quoted, column.Name))
		}
	}
	t.findClient()
	return t, nil
}

// Column returns a column by its field's name.
func (t *Table) Column(name string) (Column, bool) {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return t.Columns[i], true
	}
	return Column{}, false
}

// Schema describes the table under a name.
func (t *Table) Schema(name string) system.Schema {
	described := system.Schema{Table: name}
	for _, column := range t.Columns {
		described.Fields = append(described.Fields, column.Field)
	}
	return described
}
