package bapi

import (
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// flagElement is the usual data element of a change flag.
const flagElement = "BAPIUPDATE"

// flagNames returns the names that a parameter's flag structure may have.
func flagNames(param string) []string { return []string{param + "X", param + "_X"} }

// FlagStructure returns the parameter that says which of another's fields are meant, or nil.
func FlagStructure(function *sap.Function, data *sap.Param) *sap.Param {
	for _, name := range flagNames(data.Name) {
		flags := function.Param(name)
		if flags == nil || !flags.IsInput() || flags.Shape != data.Shape || flags.Shape == sap.Scalar {
			continue
		}
		// The name alone proves nothing: TAX is not the flag structure of TA.
		if slices.ContainsFunc(flags.Fields, func(candidate spec.Field) bool {
			field, found := data.Field(candidate.Name)
			return found && isFlag(candidate, field)
		}) {
			return flags
		}
	}
	return nil
}

// isFlag tells the flag for a field from a copy of that field, which a flag structure has of each key field.
func isFlag(candidate, field spec.Field) bool {
	isOneCharacter := func(f spec.Field) bool { return f.Type == spec.Char && f.Length == 1 }
	return candidate.DataElement == flagElement || (isOneCharacter(candidate) && !isOneCharacter(field) && candidate.DataElement != field.DataElement)
}

// withFlags adds what the flag structures need: SAP ignores a value whose flag
// is not set. Those fields come first, so that a mapped value overrides them.
func withFlags(function *sap.Function, inputs []input) []input {
	var added []input
	for _, in := range inputs {
		flags := FlagStructure(function, in.param)
		if flags == nil {
			continue
		}
		field, found := flags.Field(in.field.Name)
		if !found {
			continue
		}
		twin := input{place: place{flags, field}, column: in.column, isFlag: isFlag(field, in.field)}
		if twin.isFlag && in.derived {
			twin.unlessInitial = &in.field
		}
		added = append(added, twin)
		// A key field may have its flag beside it, as PO_ITEM has PO_ITEMX.
		if flag, found := flags.Field(in.field.Name + "X"); found && !twin.isFlag && flag.DataElement == flagElement {
			added = append(added, input{place: place{flags, flag}, isFlag: true})
		}
	}
	return append(added, inputs...)
}

// value returns what a row puts into the input's place.
func (in input) value(row system.Row) string {
	switch {
	case !in.isFlag:
		return row[in.column]
	case in.unlessInitial != nil && abap.IsInitial(*in.unlessInitial, row[in.column]):
		return ""
	}
	return "X"
}
