// Package stagingtest lays a real PostgreSQL database out like the Migration Cockpit's
// staging schema. A test that uses it is skipped unless TEST_BACKENDS names postgres.
package stagingtest

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
)

// SystemID is the system that AddStructure's projects belong to.
const SystemID = "S4H"

// Database is a test's own database, with a connection that bypasses the product. It serves one goroutine.
type Database struct {
	// URL names the schema staging, and takes further parameters after an &.
	URL            string
	User, Password string

	t      testing.TB
	conn   *pgx.Conn
	tables int
}

// Empty returns a database in which the schema staging is still to be created.
func Empty(t testing.TB) *Database {
	t.Helper()
	address, err := url.Parse(backendtest.Database(t))
	require.NoError(t, err)
	conn, err := pgx.Connect(t.Context(), address.String()+"&search_path=staging")
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) }) // the server is thrown away
	d := &Database{User: address.User.Username(), Password: backendtest.PostgresPassword, t: t, conn: conn}
	address.User, address.RawQuery = nil, "schema=staging"
	d.URL = address.String()
	return d
}

// New returns a database with the schema staging and the cockpit's directory, which lists nothing yet.
func New(t testing.TB) *Database {
	t.Helper()
	d := Empty(t)
	d.Exec(`CREATE SCHEMA staging;
		CREATE TABLE "/1LT/DS_MAPPING" ("SYS_ID" varchar(8), "MT_ID" varchar(3), "COBJ_IDENT" varchar(40), "STRUCT_IDENT" varchar(40), "STAGING_TAB" varchar(30))`)
	return d
}

// AddStructure creates a staging table with these column definitions, lists it in the directory, and returns its quoted name.
func (d *Database) AddStructure(project, object, structure, columns string) string {
	d.t.Helper()
	d.tables++
	table := fmt.Sprintf("/1LT/DS%s%06d", SystemID, d.tables)
	quoted := pgx.Identifier{table}.Sanitize()
	d.Exec("CREATE TABLE " + quoted + " (" + columns + ")")
	d.Exec(`INSERT INTO "/1LT/DS_MAPPING" VALUES ($1, $2, $3, $4, $5)`, SystemID, project, object, structure, table)
	return quoted
}

// Table returns the quoted name of a structure's table, which only one object may have.
func (d *Database) Table(structure string) string {
	d.t.Helper()
	tables := d.Rows(`SELECT "STAGING_TAB" FROM "/1LT/DS_MAPPING" WHERE "STRUCT_IDENT" = $1`, structure)
	require.Len(d.t, tables, 1, structure)
	return pgx.Identifier(tables).Sanitize()
}

// Variables returns the settings that make the database a system of this name.
func (d *Database) Variables(system string) map[string]string {
	prefix := "SAPMIGRATE_" + strings.ToUpper(system) + "_"
	return map[string]string{prefix + "URL": d.URL, prefix + "USER": d.User, prefix + "PASSWORD": d.Password}
}

// Exec runs a statement, or several if there are no arguments.
func (d *Database) Exec(statement string, args ...any) pgconn.CommandTag {
	d.t.Helper()
	tag, err := d.conn.Exec(d.t.Context(), statement, args...)
	require.NoError(d.t, err)
	return tag
}

// Rows returns a query's rows, sorted, as PostgreSQL writes them: values are joined by "|", and NULL is NULL.
func (d *Database) Rows(query string, args ...any) []string {
	d.t.Helper()
	rows, err := d.conn.Query(d.t.Context(), query, append([]any{pgx.QueryExecModeExec}, args...)...)
	require.NoError(d.t, err)
	lines, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) {
		cells := make([]string, len(row.RawValues()))
		for i, value := range row.RawValues() {
			cells[i] = string(value)
			if value == nil {
				cells[i] = "NULL"
			}
		}
		return strings.Join(cells, "|"), nil
	})
	require.NoError(d.t, err)
	slices.Sort(lines)
	return lines
}
