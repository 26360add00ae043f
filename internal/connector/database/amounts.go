package database

import (
	"context"
	"errors"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// markAmounts asks ABAP's dictionary, if the schema has it, which decimals are amounts. SAP
// stores 100 JPY as 1.00, and the catalog cannot tell that from any other number.
func (s *Source) markAmounts(ctx context.Context, table *Table, described system.Schema) error {
	dictionary, err := s.Table(ctx, "DD03L")
	if errors.Is(err, ErrNoTable) {
		return nil
	} else if err != nil {
		return err
	}
	const active = "A"
	amounts, err := dictionary.Find(ctx, []string{"TABNAME", "AS4LOCAL", "DATATYPE", "FIELDNAME", "REFTABLE", "REFFIELD"},
		[]system.Row{{plainName(table.name), active, string(spec.Curr)}})
	for _, row := range amounts {
		if i := described.Index(row[3]); i >= 0 && described.Fields[i].Type == spec.Dec {
			field := &described.Fields[i]
			field.Type, field.RefTable, field.RefField = spec.Curr, row[4], row[5]
		}
	}
	return err
}
