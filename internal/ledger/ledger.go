// Package ledger records what has happened to each object. It is the record on
// which "never twice, never lost" rests; docs/guarantees.md gives the protocol.
//
// Every write to an entry is conditional on the generation at which it was read
// and raises it, so of two attempts at one object only the later can go on.
package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/sapmigrate/sapmigrate/internal/fault"
)

// migrations lead from an empty database to the current format. Released ones never change.
var migrations = []string{`
CREATE TABLE books (
	id INTEGER PRIMARY KEY,
	system_id TEXT NOT NULL, client TEXT NOT NULL, cycle TEXT NOT NULL, migration TEXT NOT NULL,
	UNIQUE (system_id, client, cycle, migration)
);
CREATE TABLE runs (
	number INTEGER PRIMARY KEY AUTOINCREMENT,
	book INTEGER NOT NULL REFERENCES books,
	plan TEXT NOT NULL UNIQUE,
	approval TEXT NOT NULL,
	retired BOOLEAN NOT NULL
);
CREATE TABLE layouts (id TEXT PRIMARY KEY, layout TEXT NOT NULL);
CREATE TABLE objects (
	book INTEGER NOT NULL REFERENCES books,
	key TEXT NOT NULL,
	generation INTEGER NOT NULL,
	state TEXT NOT NULL,
	unsettled BOOLEAN NOT NULL,
	target_key TEXT,
	layout TEXT,
	entry TEXT NOT NULL,
	PRIMARY KEY (book, key)
);
CREATE INDEX objects_by_target_key ON objects (book, target_key) WHERE target_key IS NOT NULL;
CREATE INDEX objects_unsettled ON objects (book, key) WHERE unsettled;
`}

// Ledger is a SQLite database. Several processes on one machine may use it at once.
type Ledger struct {
	db   *sql.DB
	path string
}

// Open opens the ledger in a file, creating or upgrading it as needed.
func Open(ctx context.Context, file string) (*Ledger, error) {
	path, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	if err := createPrivately(path); err != nil {
		return nil, fault.Permanentf("ledger %s: %w", path, err)
	}
	// With synchronous=FULL, a write has reached the disk before the call that it announces.
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(30000)", "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(ON)"},
	}.Encode()}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	// One connection queues this process's writers, where SQLite would have them poll.
	db.SetMaxOpenConns(1)
	l := &Ledger{db: db, path: path}
	if err := l.transact(ctx, func(tx *sql.Tx) error { return upgrade(ctx, tx) }); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return l, nil
}

// createPrivately leaves an existing file unopened: closing it would drop this process's SQLite locks.
func createPrivately(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func upgrade(ctx context.Context, tx *sql.Tx) error {
	var version int
	if err := tx.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > len(migrations) {
		return fault.Permanentf("it has format %d, and this sapmigrate knows formats up to %d: use a newer one", version, len(migrations))
	}
	for ; version < len(migrations); version++ {
		if _, err := tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", migrations[version], version+1)); err != nil {
			return err
		}
	}
	return nil
}

// Location tells a person where the ledger is.
func (l *Ledger) Location() string { return l.path }

// Close closes the database.
func (l *Ledger) Close() error { return l.db.Close() }

func (l *Ledger) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := l.db.BeginTx(ctx, nil)
	if err != nil {
		return l.explain(err)
	}
	defer func() { _ = tx.Rollback() }() // fails only where the transaction has ended
	if err := work(tx); err != nil {
		return l.explain(err)
	}
	return l.explain(tx.Commit())
}

// unusable holds SQLite's codes for a file that waiting will not make a ledger.
var unusable = []int{sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY}

func (l *Ledger) explain(err error) error {
	if err == nil {
		return nil
	}
	if cause, found := errors.AsType[*sqlite.Error](err); found && slices.Contains(unusable, cause.Code()) {
		err = fault.Permanent(err)
	}
	return fmt.Errorf("ledger %s: %w", l.path, err)
}

// querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// collect reads all of a query's rows before it returns, which frees the one connection.
func collect[T any](ctx context.Context, db querier, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		value, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, rows.Err()
}
