package snapshot

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/sapmigrate/sapmigrate/internal/abap"
	"github.com/sapmigrate/sapmigrate/internal/fault"
	"github.com/sapmigrate/sapmigrate/spec"
)

// memoryLimit is per engine. DuckDB spills what exceeds it to the engine's scratch folder.
const memoryLimit = "1GB"

// engine is a private DuckDB database on one connection.
type engine struct {
	db      *sql.DB
	conn    *sql.Conn
	scratch string
}

// openEngine keeps the database in a new folder below parent or, without one, in memory.
func openEngine(ctx context.Context, parent string) (*engine, error) {
	e, file := &engine{}, ""
	var err error
	if parent != "" {
		if e.scratch, err = os.MkdirTemp(parent, "scratch-"); err != nil {
			return nil, err
		}
		file = filepath.Join(e.scratch, "snapshot.duckdb")
	}
	// Extensions would be fetched from the network.
	connector, err := duckdb.NewConnector("?autoinstall_known_extensions=false&autoload_known_extensions=false&memory_limit="+memoryLimit, nil)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(e.scratch))
	}
	e.db = sql.OpenDB(connector)
	if e.conn, err = e.db.Conn(ctx); err == nil {
		// That optimizer lifts a repeated term out of TRY, so that one bad row fails the whole query.
		err = e.exec(ctx, "SET disabled_optimizers = 'common_subexpressions'; SET temp_directory = "+text(e.scratch))
	}
	if err == nil && file != "" {
		// The database dies with the engine, so it needs no log.
		err = e.exec(ctx, "ATTACH "+text(file)+" AS snapshot (RECOVERY_MODE no_wal_writes); USE snapshot")
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *engine) Close() error {
	var err error
	if e.conn != nil {
		err = e.conn.Close()
	}
	return errors.Join(err, e.db.Close(), os.RemoveAll(e.scratch))
}

// confine cuts the engine off from all files and from its own settings. It comes before any SQL of a user.
func (e *engine) confine(ctx context.Context) error {
	return e.exec(ctx, "SET enable_external_access = false; SET lock_configuration = true")
}

func (e *engine) exec(ctx context.Context, statement string) error {
	_, err := e.conn.ExecContext(ctx, statement)
	return explain(ctx, err)
}

// each hands a query's rows to visit as text. NULL is nil.
func (e *engine) each(ctx context.Context, visit func([]*string), query string, args ...any) error {
	rows, err := e.conn.QueryContext(ctx, query, args...)
	if err != nil {
		return explain(ctx, err)
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	targets := make([]any, len(columns))
	for rows.Next() {
		values := make([]*string, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		visit(values)
	}
	return explain(ctx, rows.Err())
}

func (e *engine) count(ctx context.Context, query string) (int, error) {
	var count int
	err := e.conn.QueryRowContext(ctx, query).Scan(&count)
	return count, explain(ctx, err)
}

// explain makes DuckDB's errors permanent, and drops their quotation of a query that the user never wrote.
func explain(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	cause, _, _ := strings.Cut(err.Error(), "\n\nLINE ")
	if err = errors.New(strings.Join(strings.Fields(cause), " ")); strings.Contains(cause, "No space left on device") {
		return err // someone may make room
	}
	return fault.Permanent(err)
}

func name(identifier string) string { return `"` + strings.ReplaceAll(identifier, `"`, `""`) + `"` }

func text(literal string) string { return "'" + strings.ReplaceAll(literal, "'", "''") + "'" }

// list renders each item and joins the results.
func list[T any](items []T, separator string, render func(T) string) string {
	rendered := make([]string, len(items))
	for i, item := range items {
		rendered[i] = render(item)
	}
	return strings.Join(rendered, separator)
}

// typeOf is the DuckDB type of a field. All but numbers are text in SAP's internal form.
func typeOf(field spec.Field) string {
	switch {
	case abap.IsPacked(field.Type):
		return fmt.Sprintf("DECIMAL(%d,%d)", field.Length, field.Decimals)
	case abap.IsInteger(field.Type):
		return "BIGINT"
	}
	return "VARCHAR"
}
