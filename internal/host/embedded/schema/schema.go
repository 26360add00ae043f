// Package schema creates and upgrades the tables of the embedded Temporal server in SQLite,
// which the server does not do by itself. It does not link the server, so its tests are fast.
package schema

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"

	"go.temporal.io/server/common/headers"
	temporalschema "go.temporal.io/server/schema"
	_ "modernc.org/sqlite" // the driver
)

// The files that the server's module has for SQLite.
const (
	mainTables       = "sqlite/v3/temporal/schema.sql"
	mainUpgrades     = "sqlite/v3/temporal/versioned"
	visibilityTables = "sqlite/v3/visibility/schema.sql"
)

// server is a version of the Temporal server, with the files of its module's folder "schema".
type server struct {
	version string
	files   fs.FS
}

func linkedServer() server { return server{headers.ServerVersion, temporalschema.Assets()} }

// Prepare gives the database at an absolute path the tables that the linked server needs. It makes all
// changes or none, and it refuses a database of a newer server. No server may be using the database.
func Prepare(ctx context.Context, path string) error { return linkedServer().prepare(ctx, path) }

func (s server) prepare(ctx context.Context, path string) error {
	db, err := open(path)
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it fails only if the transaction has ended
	if err := s.createOrUpgrade(ctx, tx); err != nil {
		return err
	}
	return tx.Commit()
}

func open(path string) (*sql.DB, error) {
	return sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?_pragma=busy_timeout(10000)")
}

func (s server) createOrUpgrade(ctx context.Context, tx *sql.Tx) error {
	upgrades, err := s.upgrades()
	if err != nil {
		return err
	}
	wanted := versions{Server: s.version, Tables: upgrades[len(upgrades)-1].Version}
	found, err := readVersions(ctx, tx)
	switch {
	case errors.Is(err, errNoTables):
		if err := s.run(ctx, tx, mainTables, visibilityTables); err != nil {
			return fmt.Errorf("create the tables: %w", err)
		}
	case err != nil:
		return err
	case found == wanted:
		return nil
	case isNewer(found.Server, wanted.Server) || isNewer(found.Tables, wanted.Tables):
		return fmt.Errorf("a newer sapmigrate has used this database, with Temporal server %s. This sapmigrate has server %s and cannot open it. "+
			"Use the newer sapmigrate, or set SAPMIGRATE_HOME to another folder", found, wanted)
	default:
		if err := s.upgrade(ctx, tx, found, upgrades); err != nil {
			return fmt.Errorf("the database cannot be upgraded from Temporal server %s to %s. "+
				"Nothing was changed, so you can go on with the sapmigrate that you used before. The cause: %w", found, wanted, err)
		}
	}
	return writeVersions(ctx, tx, wanted)
}

// run executes SQL files of the server.
func (s server) run(ctx context.Context, tx *sql.Tx, names ...string) error {
	for _, name := range names {
		statements, err := fs.ReadFile(s.files, name)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, string(statements)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// queryTexts returns the only column of a query's rows.
func queryTexts(ctx context.Context, tx *sql.Tx, query string, args ...any) ([]string, error) {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var texts []string
	for rows.Next() {
		var text string
		if err := rows.Scan(&text); err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, rows.Err()
}
