package dictionary

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Allowed implements system.Customizing.
func (d *Dictionary) Allowed(ctx context.Context, table, name string) (*system.Allowed, error) {
	field, err := d.field(ctx, table, name)
	if err != nil {
		return nil, err
	}
	if field.CheckTable != "" {
		if checked, err := d.isChecked(ctx, table, field); err != nil {
			return nil, err
		} else if checked {
			return d.foreignKey(ctx, table, field)
		}
	}
	// SAP holds input against fixed values only for these two types.
	if field.Type != spec.Char && field.Type != spec.Numc {
		return nil, nil
	}
	values, err := d.fixedValues(ctx, table, field)
	if len(values) == 0 {
		return nil, err
	}
	allowed := &system.Allowed{}
	for _, value := range values {
		allowed.Fixed = append(allowed.Fixed, system.FixedValue{Low: value.Low, High: value.High})
	}
	return allowed, nil
}

func (d *Dictionary) field(ctx context.Context, table, name string) (*sap.Detail, error) {
	details, err := d.tables.Details(ctx, table)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(details, func(f sap.Detail) bool { return strings.EqualFold(f.Name, name) }); i >= 0 {
		return &details[i], nil
	}
	return nil, fault.Permanentf("system %s, table %s: there is no field %s", d.tables.Name(), table, name)
}

// fixedValues returns them in internal form. The dictionary keeps them as they were typed, so 1 may stand for 01.
func (d *Dictionary) fixedValues(ctx context.Context, table string, field *sap.Detail) ([]sap.FixedValue, error) {
	if !field.HasFixedValues {
		return nil, nil
	}
	return d.fixed.Get(table+"-"+field.Name, func() ([]sap.FixedValue, error) {
		values, err := d.tables.FixedValues(ctx, table, field.Name)
		if err == nil && len(values) == 0 {
			err = fault.Permanentf("system %s: domain %s of %s-%s has fixed values, but DDIF_FIELDINFO_GET listed none", d.tables.Name(), field.Domain, table, field.Name)
		}
		for i, value := range values {
			values[i].Low = abap.Canonical(field.Field, value.Low)
			if value.High != "" {
				values[i].High = abap.Canonical(field.Field, value.High)
			}
		}
		return values, err
	})
}

// isChecked is false for a foreign key that only documents a relation or offers values, so that SAP takes others too.
func (d *Dictionary) isChecked(ctx context.Context, table string, field *sap.Detail) (bool, error) {
	rows, err := d.relations.Get(table, func() ([]system.Row, error) {
		return d.active(ctx, "DD08L", is("TABNAME", table), "FIELDNAME", "CHECKFLAG")
	})
	if err != nil {
		return false, fmt.Errorf("the foreign keys of %s cannot be read: %w", table, err)
	}
	// Despite its name, CHECKFLAG is set where there is no check.
	return !slices.ContainsFunc(rows, func(row system.Row) bool { return row[0] == field.Name && row[1] == "X" }), nil
}

// foreignKey pairs the key fields of a field's check table with what they must equal.
func (d *Dictionary) foreignKey(ctx context.Context, table string, field *sap.Detail) (*system.Allowed, error) {
	key, err := d.keyOf(ctx, field.CheckTable)
	if err != nil {
		return nil, fmt.Errorf("the check table of %s-%s: %w", table, field.Name, err)
	}
	allowed := &system.Allowed{Table: field.CheckTable}
	if own := slices.DeleteFunc(slices.Clone(key), isClient); len(own) == 1 && !isClient(*field) {
		allowed.Field = own[0].Name
		return allowed, nil
	}
	parts, err := d.partsOf(ctx, table, field)
	if err != nil {
		return nil, err
	}
	// The parts follow the key's order. A key field that was added later has none, and takes any value.
	for i, part := range parts[:min(len(parts), len(key))] {
		switch constant, isConstant := strings.CutPrefix(part.table, "'"); {
		case part.table == table && part.field == field.Name:
			allowed.Field = key[i].Name
		case isClient(key[i]):
		case isConstant:
			constant = strings.ReplaceAll(strings.TrimSuffix(constant, "'"), "''", "'")
			allowed.With = append(allowed.With, system.CheckedWith{Field: key[i].Name, Constant: abap.Canonical(key[i].Field, constant)})
		// * takes any value. So does a field of the session, such as its language, which no object has.
		case part.field != "" && part.table != "*" && part.table != "SY" && part.table != "SYST":
			allowed.With = append(allowed.With, system.CheckedWith{Field: key[i].Name, FromTable: part.table, FromField: part.field})
		}
	}
	if allowed.Field == "" {
		// A view's field has the check table of the table below it, and no foreign key of its own.
		allowed.Field, allowed.With = counterpart(key, field), nil
	}
	if allowed.Field == "" {
		return nil, fault.Permanentf("system %s: the dictionary does not say which key field of check table %s holds the values of %s-%s",
			d.tables.Name(), field.CheckTable, table, field.Name)
	}
	return allowed, nil
}

// keyPart is a row of DD05S. Its table may also be * or a constant in quotes.
type keyPart struct{ table, field string }

func (d *Dictionary) partsOf(ctx context.Context, table string, field *sap.Detail) ([]keyPart, error) {
	rows, err := d.keyParts.Get(table, func() ([]system.Row, error) {
		return d.active(ctx, "DD05S", is("TABNAME", table), "FIELDNAME", "FORTABLE", "FORKEY")
	})
	if err != nil {
		return nil, fmt.Errorf("the foreign keys of %s cannot be read: %w", table, err)
	}
	var parts []keyPart
	for _, row := range rows {
		if row[0] != field.Name {
			continue
		}
		part := keyPart{row[1], row[2]}
		if part.table != "" && part.table == field.Include {
			part.table = table
		}
		parts = append(parts, part)
	}
	return parts, nil
}

func (d *Dictionary) keyOf(ctx context.Context, table string) ([]sap.Detail, error) {
	details, err := d.tables.Details(ctx, table)
	return slices.DeleteFunc(slices.Clone(details), func(f sap.Detail) bool { return !f.Key }), err
}

func isClient(field sap.Detail) bool { return field.Type == spec.Clnt }

// counterpart names the key field that has a field's name, or else the only one that has its domain.
func counterpart(key []sap.Detail, field *sap.Detail) string {
	if slices.ContainsFunc(key, func(f sap.Detail) bool { return f.Name == field.Name }) {
		return field.Name
	}
	alike := slices.DeleteFunc(slices.Clone(key), func(f sap.Detail) bool { return f.Domain == "" || f.Domain != field.Domain })
	if len(alike) != 1 {
		return ""
	}
	return alike[0].Name
}
