package schema

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/mod/semver"
)

// versions says which server a database is for.
type versions struct {
	Server string
	// Tables is Temporal's version of the main tables.
	Tables string
}

func (v versions) String() string { return fmt.Sprintf("%s (tables %s)", v.Server, v.Tables) }

// firstRelease is the version of a database that has tables but does not record a version.
var firstRelease = versions{Server: "1.32.1", Tables: "0.11"}

const versionsTable = "sapmigrate_versions"

var errNoTables = errors.New("the database has no tables")

func compareVersions(a, b string) int { return semver.Compare("v"+a, "v"+b) }

func isNewer(a, b string) bool { return compareVersions(a, b) > 0 }

func readVersions(ctx context.Context, tx *sql.Tx) (versions, error) {
	tables, err := queryTexts(ctx, tx, "SELECT name FROM sqlite_schema WHERE type = 'table'")
	switch {
	case err != nil:
		return versions{}, err
	case len(tables) == 0:
		return versions{}, errNoTables
	case !slices.Contains(tables, versionsTable):
		return firstRelease, nil
	}
	var found versions
	if err := tx.QueryRowContext(ctx, "SELECT server, tables FROM "+versionsTable).Scan(&found.Server, &found.Tables); err != nil {
		return versions{}, fmt.Errorf("read the table %s: %w", versionsTable, err)
	}
	return found, nil
}

func writeVersions(ctx context.Context, tx *sql.Tx, v versions) error {
	_, err := tx.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS "+versionsTable+" (id INTEGER PRIMARY KEY, server TEXT NOT NULL, tables TEXT NOT NULL)")
	if err == nil {
		_, err = tx.ExecContext(ctx, "REPLACE INTO "+versionsTable+" VALUES (1, ?, ?)", v.Server, v.Tables)
	}
	return err
}
