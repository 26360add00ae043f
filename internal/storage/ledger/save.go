package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
)

// anyRun stands in where a write needs no active run. Runs count from 1.
const anyRun RunNumber = 0

// Save writes all of the entries or, with ErrOvertaken, none.
func (s *Section) Save(ctx context.Context, entries ...*Entry) error {
	return s.save(ctx, anyRun, entries)
}

// Announce is Save for entries that announce a call to the target. It fails once the run is retired.
func (s *Section) Announce(ctx context.Context, run RunNumber, entries ...*Entry) error {
	if run == anyRun {
		return s.explain(ErrRetired)
	}
	return s.save(ctx, run, entries)
}

// columns holds the rows of one write, column by column.
type columns struct {
	keys, states, entries []string
	generations           []int64
	unsettled             []bool
	targetKeys, layouts   []*string
}

func (c *columns) add(entry *Entry) {
	var targetKey, layout *string
	if saved := entry.Saved; saved != nil {
		targetKey, layout = new(asJSON(saved.TargetKey)), &saved.Layout
	}
	c.keys, c.generations = append(c.keys, stored(entry.Key)), append(c.generations, entry.Generation)
	c.states, c.unsettled = append(c.states, string(entry.State)), append(c.unsettled, entry.Unsettled())
	c.targetKeys, c.layouts, c.entries = append(c.targetKeys, targetKey), append(c.layouts, layout), append(c.entries, asJSON(entry))
}

func (s *Section) save(ctx context.Context, run RunNumber, entries []*Entry) error {
	if len(entries) == 0 {
		return nil
	}
	// Encoding comes first, so that it delays no other writer.
	var rows columns
	for _, entry := range entries {
		rows.add(entry)
	}
	if err := s.dialect.update(s, ctx, run, rows); err != nil {
		return err
	}
	for _, entry := range entries {
		entry.Generation++
	}
	return nil
}

const updateOneEntry = `UPDATE objects
	SET generation = generation + 1, state = $4, unsettled = $5, target_key = $6, layout = $7, entry = $8
	WHERE book = $1 AND key = $2 AND generation = $3`

// updateEach suits SQLite, where a statement is cheap and a flush is expensive.
func (s *Section) updateEach(ctx context.Context, run RunNumber, rows columns) error {
	return s.transactShared(ctx, func(ctx context.Context, tx *sql.Tx) error {
		if run != anyRun {
			if err := s.checkActive(ctx, tx, run); err != nil {
				return err
			}
		}
		update := tx.StmtContext(ctx, s.updateEntries)
		defer update.Close()
		for i, key := range rows.keys {
			result, err := update.ExecContext(ctx, s.id, key, rows.generations[i], rows.states[i], rows.unsettled[i], rows.targetKeys[i], rows.layouts[i], rows.entries[i])
			if err := wroteAll(1, result, err); err != nil {
				return err
			}
		}
		return nil
	})
}

// updateAllEntries looks each row up by itself, for the reason that dialect.among does.
// It holds the run's row as checkActive does.
const updateAllEntries = `UPDATE objects
	SET generation = objects.generation + 1, state = given.state, unsettled = given.unsettled,
		target_key = given.target_key, layout = given.layout, entry = given.entry
	FROM unnest($2::TEXT[], $3::BIGINT[], $4::TEXT[], $5::BOOLEAN[], $6::TEXT[], $7::TEXT[], $8::TEXT[])
		AS given (key, generation, state, unsettled, target_key, layout, entry),
		LATERAL (SELECT ctid FROM objects WHERE book = $1 AND key = given.key OFFSET 0) AS found
	WHERE objects.ctid = found.ctid AND objects.generation = given.generation
		AND ($9::BIGINT = 0 OR EXISTS (SELECT FROM runs WHERE runs.book = $1 AND number = $9 AND NOT retired FOR SHARE))`

// updateAtOnce suits PostgreSQL, where each statement is a round trip for which a session of SAP waits.
func (s *Section) updateAtOnce(ctx context.Context, run RunNumber, rows columns) (err error) {
	write := func(update *sql.Stmt) error {
		result, err := update.ExecContext(ctx, s.id, rows.keys, rows.generations, rows.states, rows.unsettled, rows.targetKeys, rows.layouts, rows.entries, int64(run))
		return wroteAll(len(rows.keys), result, err)
	}
	if len(rows.keys) == 1 {
		// One row is all or nothing by itself.
		err = s.explain(write(s.updateEntries))
	} else {
		err = s.transact(ctx, func(tx *sql.Tx) error {
			update := tx.StmtContext(ctx, s.updateEntries)
			defer update.Close()
			return write(update)
		})
	}
	if run != anyRun && errors.Is(err, ErrOvertaken) {
		return cmp.Or(s.transact(ctx, func(tx *sql.Tx) error { return s.checkActive(ctx, tx, run) }), err)
	}
	return err
}

func wroteAll(rows int, result sql.Result, err error) error {
	if err != nil {
		return err
	}
	if written, err := result.RowsAffected(); err != nil || written != int64(rows) {
		return errors.Join(ErrOvertaken, err)
	}
	return nil
}
