package database

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// valuesPerStatement stays below what either database takes.
const valuesPerStatement = 30000

// Tx is a transaction on one connection. It lasts until Commit or Rollback, whatever becomes of the context that began it.
type Tx struct {
	db   *DB
	tx   *sql.Tx
	drop context.CancelFunc
}

// Begin begins a transaction.
func (db *DB) Begin(ctx context.Context) (*Tx, error) {
	life, drop := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, drop)()
	tx, err := db.pool.BeginTx(life, nil)
	if err != nil {
		drop()
		return nil, db.failed("", err)
	}
	if _, err = tx.ExecContext(ctx, db.dialect.limitWaits); err != nil {
		drop()
		return nil, db.failed("", err)
	}
	return &Tx{db: db, tx: tx, drop: drop}, nil
}

// Lock keeps all other writers from a table until the transaction ends. Readers go on.
func (t *Tx) Lock(ctx context.Context, table *Table) error {
	return t.exec(ctx, &statement{Table: table}, "LOCK TABLE "+table.quoted+" IN EXCLUSIVE MODE")
}

// Find is Table.Find within the transaction.
func (t *Tx) Find(ctx context.Context, table *Table, fields []string, tuples []system.Row) ([]system.Row, error) {
	return table.find(ctx, t.tx, fields, tuples)
}

// Insert adds rows, in the URL's client if the table has one.
func (t *Tx) Insert(ctx context.Context, table *Table, fields []string, rows []system.Row) error {
	for chunk := range slices.Chunk(rows, valuesPerStatement/(len(fields)+1)) {
		st := &statement{Table: table}
		if err := t.exec(ctx, st, st.insert(fields, chunk)); err != nil {
			return err
		}
	}
	return nil
}

func (s *statement) insert(fields []string, rows []system.Row) string {
	var ending system.Row
	if client := s.client(); client != "" {
		fields, ending = slices.Concat(fields, []string{s.Client}), system.Row{client}
	}
	columns, names := make([]Column, len(fields)), make([]string, len(fields))
	for i, name := range fields {
		columns[i] = s.column(name)
		names[i] = columns[i].quoted
	}
	lists, values := make([]string, len(rows)), make([]string, len(fields))
	for r, row := range rows {
		for i, value := range slices.Concat(row, ending) {
			values[i] = s.stored(columns[i], value)
		}
		lists[r] = "(" + strings.Join(values, ", ") + ")"
	}
	if s.db.dialect.bulk {
		lists = lists[:1]
	}
	return "INSERT INTO " + s.quoted + " (" + strings.Join(names, ", ") + ") VALUES " + strings.Join(lists, ", ")
}

// Delete removes the rows whose fields equal one of the tuples.
func (t *Tx) Delete(ctx context.Context, table *Table, fields []string, tuples []system.Row) error {
	for _, chunk := range chunks(tuples) {
		st := &statement{Table: table}
		if err := t.exec(ctx, st, "DELETE FROM "+table.quoted+st.where(st.anyOf(fields, chunk))); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) exec(ctx context.Context, st *statement, text string) error {
	err := st.err
	if err == nil {
		_, err = t.tx.ExecContext(ctx, text, st.args...)
	}
	return t.db.failed(st.name, err)
}

// Commit waits for the answer until the context ends.
func (t *Tx) Commit(ctx context.Context) error { return t.db.failed("", t.end(ctx, t.tx.Commit)) }

// Rollback does nothing after Commit. A connection that does not answer is given up.
func (t *Tx) Rollback(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	_ = t.end(ctx, t.tx.Rollback) // either way nothing is saved
}

// end bounds a call for which database/sql takes no context.
func (t *Tx) end(ctx context.Context, call func() error) error {
	defer t.drop()
	if err := ctx.Err(); err != nil {
		return err
	}
	answered := make(chan error, 1)
	go func() { answered <- call() }()
	select {
	case err := <-answered:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Answer turns an error by which the database has refused the data into an answer. Others stay errors.
// So does a lock: it is a whole batch's or table's, so halving the batch would only wait for it again.
func (db *DB) Answer(err error) (system.Answer, error) {
	if err == nil {
		return system.Answer{}, nil
	}
	if class, message := db.dialect.classify(err); class == badData {
		return system.Answer{Refusals: []spec.Message{message}}, nil
	}
	return system.Answer{}, err
}
