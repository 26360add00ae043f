package sim

import (
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// Row holds a table row's values in internal form, with plain decimals, by field name.
type Row = ddic.Row

// Field describes a column for DefineTable. Name, Type and, for most types, Length are required.
type Field = ddic.Field

// DefineTable adds an empty table, in place of any of that name. Key fields come
// first. A table whose name starts with Z gets its function Z_LOAD_<name>.
func (s *Server) DefineTable(name string, fields ...Field) error {
	layout, err := ddic.NewStructure(name, ddic.Table, fields...)
	if err != nil {
		return err
	}
	if known := s.system.Dictionary.Type(name); known != nil && known.Class != ddic.Table {
		return fmt.Errorf("%s is already the name of a type that is not a table. Choose another name", name)
	}
	s.system.DB.Create(layout)
	s.system.Dictionary.Define(layout)
	return s.system.Install(loaders(name)...)
}

func (s *Server) checkTable(name string) error {
	if layout := s.system.Dictionary.Type(name); layout == nil || layout.Class != ddic.Table {
		return fmt.Errorf("there is no table %s", name)
	}
	return nil
}

// Rows returns a table's committed rows, of all clients, sorted by key. It panics
// if there is no such table, so that a misspelt name is not mistaken for an empty table.
func (s *Server) Rows(table string) []Row {
	if err := s.checkTable(table); err != nil {
		panic(err)
	}
	var rows []Row
	for _, record := range s.system.DB.All(table) {
		rows = append(rows, record.Row())
	}
	return rows
}

// Count is the number of Rows.
func (s *Server) Count(table string) int {
	if err := s.checkTable(table); err != nil {
		panic(err)
	}
	return s.system.DB.Count(table)
}

// Put inserts or replaces rows, and checks only that the values fit. Missing
// columns are initial, except that a missing client is the logon client.
func (s *Server) Put(table string, rows ...Row) error {
	if err := s.checkTable(table); err != nil {
		return err
	}
	records := make([]ddic.Record, len(rows))
	for i, row := range rows {
		var err error
		if records[i], err = s.newRecord(table, row); err != nil {
			return fmt.Errorf("row %d: %w", i+1, err)
		}
	}
	return s.system.DB.Apply(db.Changes(db.Modify, records...))
}

func (s *Server) newRecord(table string, row Row) (ddic.Record, error) {
	record := s.system.DB.NewRow(table)
	err := record.Fill(row)
	if record.ClientDependent() && record.Values[0] == "" {
		record.Values[0] = Client
	}
	return record, err
}

// Update changes the rows that have all the values of match, and returns their number.
func (s *Server) Update(table string, match, changes Row) (int, error) {
	before, err := s.matching(table, match)
	if err != nil {
		return 0, err
	}
	after := make([]ddic.Record, len(before))
	for i, record := range before {
		after[i] = record.Clone()
		if err := after[i].Fill(changes); err != nil {
			return 0, err
		}
	}
	// The changes may touch the key.
	if err := s.system.DB.Apply(append(db.Changes(db.Delete, before...), db.Changes(db.Insert, after...)...)); err != nil {
		return 0, err
	}
	return len(after), nil
}

// Delete removes the rows that have all the values of match, and returns their number.
func (s *Server) Delete(table string, match Row) (int, error) {
	records, err := s.matching(table, match)
	if err != nil {
		return 0, err
	}
	return len(records), s.system.DB.Apply(db.Changes(db.Delete, records...))
}

func (s *Server) matching(table string, match Row) ([]ddic.Record, error) {
	if err := s.checkTable(table); err != nil {
		return nil, err
	}
	wanted, err := s.newRecord(table, match)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(s.system.DB.All(table), func(record ddic.Record) bool {
		for name := range match {
			if record.Get(name) != wanted.Get(name) {
				return true
			}
		}
		return false
	}), nil
}
