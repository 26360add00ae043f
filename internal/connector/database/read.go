package database

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

const pageRows = 2000

func (s *Source) resolve(ctx context.Context, name string) (*Table, error) {
	table, err := s.Table(ctx, name)
	if !errors.Is(err, ErrNoTable) || s.Alias == nil {
		return table, err
	}
	switch other, aliasErr := s.Alias(ctx, name); {
	case aliasErr != nil:
		return nil, aliasErr
	case other != "":
		return s.Table(ctx, other)
	}
	return nil, err
}

// Describe implements system.Catalog.
func (s *Source) Describe(ctx context.Context, name string) (system.Schema, error) {
	table, err := s.resolve(ctx, name)
	if err != nil {
		return system.Schema{}, err
	}
	described := table.Schema(name)
	return described, s.markAmounts(ctx, table, described)
}

// HasRows implements system.Source.
func (s *Source) HasRows(ctx context.Context, query system.Query) (found bool, err error) {
	err = s.read(ctx, query, " LIMIT 1", func([]system.Row) error {
		found = true
		return nil
	})
	return found, err
}

// Partitions implements system.Source. There is one, since only a single statement sees a single state of the table.
func (s *Source) Partitions(context.Context, system.Query, int) ([]system.Partition, error) {
	return []system.Partition{system.Partition("{}")}, nil
}

// Read implements system.Source.
func (s *Source) Read(ctx context.Context, query system.Query, _ system.Partition, visit func([]system.Row) error) error {
	return s.read(ctx, query, "", visit)
}

func (s *Source) read(ctx context.Context, query system.Query, limit string, visit func([]system.Row) error) error {
	table, err := s.resolve(ctx, query.Schema.Table)
	if err != nil {
		return err
	}
	tx, err := s.db.pool.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return s.db.failed(table.name, err)
	}
	defer func() { _ = tx.Rollback() }() // it has changed nothing

	var page []system.Row
	var visitErr error
	st := &statement{Table: table}
	err = st.selectRows(ctx, tx, query.Fields, st.where(st.filter(query.Where))+limit, func(row system.Row) error {
		page = append(page, row)
		if len(page) == pageRows {
			visitErr, page = visit(page), nil
		}
		return visitErr
	})
	switch {
	case visitErr != nil:
		return visitErr
	case err != nil || len(page) == 0:
		return s.db.failed(table.name, err)
	}
	return visit(page)
}

func (s *statement) selectRows(ctx context.Context, on querier, fields []string, ending string, each func(system.Row) error) error {
	columns, cells := make([]Column, len(fields)), make([]cell, len(fields))
	into, list := make([]any, len(fields)), make([]string, len(fields))
	for i, name := range fields {
		columns[i] = s.column(name)
		into[i], list[i] = &cells[i], columns[i].read()
	}
	if s.err != nil {
		return s.err
	}
	return scanAll(ctx, on, "SELECT "+strings.Join(list, ", ")+" FROM "+s.quoted+ending, s.args, into, func() (err error) {
		row := make(system.Row, len(cells))
		for i, column := range columns {
			if row[i], err = column.internal(string(cells[i])); err != nil {
				return fault.Permanentf("field %s%s is read as %s, but %w. Create a view that converts it, and read that", column.Name, rowName(columns, cells), column.TypeText(), err)
			}
		}
		return each(row)
	})
}

// rowName names a row by its key, if that has been read.
func rowName(columns []Column, cells []cell) string {
	var key system.Row
	for i, column := range columns {
		if column.Key {
			key = append(key, string(cells[i]))
		}
	}
	if key == nil {
		return ""
	}
	return " of row " + system.KeyOf(key).String()
}

// Find returns these fields of the rows in which the first of them equal one of the tuples.
func (t *Table) Find(ctx context.Context, fields []string, tuples []system.Row) ([]system.Row, error) {
	return t.find(ctx, t.db.pool, fields, tuples)
}

func (t *Table) find(ctx context.Context, on querier, fields []string, tuples []system.Row) ([]system.Row, error) {
	var found []system.Row
	for _, chunk := range chunks(tuples) {
		st := &statement{Table: t}
		err := st.selectRows(ctx, on, fields, st.where(st.anyOf(fields, chunk)), func(row system.Row) error {
			found = append(found, row)
			return nil
		})
		if err != nil {
			return nil, t.db.failed(t.name, err)
		}
	}
	return found, nil
}
