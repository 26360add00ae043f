package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// ErrOvertaken means that another attempt has written an entry since it was read.
var ErrOvertaken = errors.New("another attempt has taken over these objects")

// Scope is one migration into one client in one cycle.
type Scope struct {
	SystemID  string `json:"system_id"`
	Client    string `json:"client"`
	Cycle     string `json:"cycle"`
	Migration string `json:"migration"`
}

// Section is the part of a ledger that belongs to one scope.
type Section struct {
	*Ledger
	Scope Scope
	id    int64
}

// Section returns the section for a scope.
func (l *Ledger) Section(ctx context.Context, scope Scope) (*Section, error) {
	section := &Section{Ledger: l, Scope: scope}
	names := []any{scope.SystemID, scope.Client, scope.Cycle, scope.Migration}
	err := l.db.QueryRowContext(ctx,
		`SELECT id FROM books WHERE system_id = $1 AND client = $2 AND cycle = $3 AND migration = $4`, names...).Scan(&section.id)
	if errors.Is(err, sql.ErrNoRows) {
		err = l.db.QueryRowContext(ctx, `INSERT INTO books (system_id, client, cycle, migration) VALUES ($1, $2, $3, $4)
			ON CONFLICT (system_id, client, cycle, migration) DO UPDATE SET cycle = excluded.cycle RETURNING id`, names...).Scan(&section.id)
	}
	return section, l.explain(err)
}

// Siblings returns the other sections of the same system and client.
func (s *Section) Siblings(ctx context.Context) ([]*Section, error) {
	siblings, err := collect(ctx, s.db, func(rows *sql.Rows) (*Section, error) {
		sibling := &Section{Ledger: s.Ledger, Scope: s.Scope}
		return sibling, rows.Scan(&sibling.id, &sibling.Scope.Cycle, &sibling.Scope.Migration)
	}, `SELECT id, cycle, migration FROM books WHERE system_id = $1 AND client = $2 AND id <> $3 ORDER BY id`, s.Scope.SystemID, s.Scope.Client, s.id)
	return siblings, s.explain(err)
}

// SectionsOf returns the sections in which a migration has objects in a cycle: one for each target.
func (l *Ledger) SectionsOf(ctx context.Context, migration, cycle string) ([]*Section, error) {
	sections, err := collect(ctx, l.db, func(rows *sql.Rows) (*Section, error) {
		section := &Section{Ledger: l, Scope: Scope{Cycle: cycle, Migration: migration}}
		return section, rows.Scan(&section.id, &section.Scope.SystemID, &section.Scope.Client)
	}, `SELECT id, system_id, client FROM books WHERE migration = $1 AND cycle = $2 AND EXISTS (SELECT 1 FROM objects WHERE book = books.id) ORDER BY id`, migration, cycle)
	return sections, l.explain(err)
}

// IsEmpty reports whether no run has ever claimed an object.
func (s *Section) IsEmpty(ctx context.Context) (bool, error) {
	var empty bool
	err := s.db.QueryRowContext(ctx, `SELECT NOT EXISTS (SELECT 1 FROM objects WHERE book = $1)`, s.id).Scan(&empty)
	return empty, s.explain(err)
}

const selectEntries = `SELECT key, generation, state, entry FROM `

type storedEntry struct {
	Entry
	encoded []byte
}

func scanEntry(rows *sql.Rows) (*storedEntry, error) {
	var s storedEntry
	return &s, rows.Scan((*storedKey)(&s.Key), &s.Generation, &s.State, &s.encoded)
}

// readEntries decodes after it has given the connection back, since SQLite has only one.
func readEntries(ctx context.Context, db querier, query string, args ...any) ([]*Entry, error) {
	rows, err := collect(ctx, db, scanEntry, query, args...)
	entries := make([]*Entry, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		entries[i] = new(rows[i].Entry)
		err = json.Unmarshal(rows[i].encoded, entries[i])
	}
	return entries, err
}

// Entries returns an entry for each key, in order.
func (s *Section) Entries(ctx context.Context, keys []system.Key) ([]*Entry, error) {
	entries, err := s.entries(ctx, s.db, keys)
	return entries, s.explain(err)
}

func (s *Section) entries(ctx context.Context, db querier, keys []system.Key) ([]*Entry, error) {
	known, err := readEntries(ctx, db, selectEntries+fmt.Sprintf(s.dialect.among, "key"), s.id, storedKeys(keys))
	if err != nil {
		return nil, err
	}
	byKey := make(map[system.Key]*Entry, len(known))
	for _, entry := range known {
		byKey[entry.Key] = entry
	}
	entries := make([]*Entry, len(keys))
	for i, key := range keys {
		entries[i] = byKey[key]
		if entries[i] == nil {
			entries[i] = &Entry{Key: key, State: Pending}
		}
	}
	return entries, nil
}

// Unsettled returns the entries for which Entry.Unsettled holds. Those in doubt are among them.
func (s *Section) Unsettled(ctx context.Context) ([]*Entry, error) {
	entries, err := readEntries(ctx, s.db, selectEntries+`objects WHERE book = $1 AND unsettled ORDER BY key`, s.id)
	return entries, s.explain(err)
}

// LoadedWithOpenCommits returns the loaded objects of which a further commit may be saved late. It reads the whole section.
func (s *Section) LoadedWithOpenCommits(ctx context.Context) ([]*Entry, error) {
	entries, err := readEntries(ctx, s.db, selectEntries+`objects WHERE book = $1 AND NOT unsettled AND entry LIKE '%"open":%' ORDER BY key`, s.id)
	return entries, s.explain(err)
}

// Claim returns the entries of some objects and stops every earlier attempt from writing them.
func (s *Section) Claim(ctx context.Context, run RunNumber, keys []system.Key) ([]*Entry, error) {
	var entries []*Entry
	err := s.transact(ctx, func(tx *sql.Tx) error {
		if err := s.checkActive(ctx, tx, run); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO objects (book, key, generation, state, unsettled, entry)
			SELECT CAST($1 AS BIGINT), value, 1, 'pending', FALSE, '{}' FROM `+s.dialect.elements+` WHERE TRUE
			ON CONFLICT (book, key) DO UPDATE SET generation = objects.generation + 1`, s.id, storedKeys(keys))
		if err == nil {
			entries, err = s.entries(ctx, tx, keys)
		}
		return err
	})
	return entries, err
}

func asJSON[T any](value T) string {
	encoded, _ := json.Marshal(value) // the ledger's types hold only strings, numbers and current times
	return string(encoded)
}
