package sap

import (
	"slices"

	"github.com/sapmigrate/sapmigrate/spec"
)

// Class is the direction of a parameter, as RFC_GET_FUNCTION_INTERFACE gives it.
type Class string

// The classes of parameters.
const (
	Import   Class = "I"
	Export   Class = "E"
	Changing Class = "C"
	Tables   Class = "T"
)

// Shape says whether a parameter is one value, one record or many.
type Shape int

// The shapes of parameters.
const (
	Scalar Shape = iota
	Structure
	Table
)

// Function is a function module's interface.
type Function struct {
	Name       string
	Params     []Param
	Exceptions []string
}

// Param is a parameter of a function.
type Param struct {
	Name     string
	Class    Class
	Shape    Shape
	Optional bool
	// Description is in the logon language.
	Description string
	// Default is what the function takes if the parameter is left out, as ABAP source.
	Default string
	// TypeName and TypeField name its type in the dictionary.
	TypeName, TypeField string
	// Fields holds a record's fields or, for a scalar, the one field named as the
	// parameter. It is nil until System.Function is asked for it; values of
	// fields that are not listed travel as text.
	Fields []spec.Field
}

// Param returns a parameter by name, or nil.
func (f *Function) Param(name string) *Param {
	if i := slices.IndexFunc(f.Params, func(p Param) bool { return p.Name == name }); i >= 0 {
		return &f.Params[i]
	}
	return nil
}

// Field returns one of the parameter's fields by name.
func (p *Param) Field(name string) (spec.Field, bool) {
	for i := range p.Fields {
		if p.Fields[i].Name == name {
			return p.Fields[i], true
		}
	}
	return spec.Field{}, false
}

// IsInput reports whether a caller can fill the parameter.
func (p *Param) IsInput() bool { return p.Class != Export }

// IsOutput reports whether the function can fill the parameter.
func (p *Param) IsOutput() bool { return p.Class != Import }

// The functions that are called before, or without, asking the dictionary about them.
var (
	systemInfo = &Function{Name: "RFC_SYSTEM_INFO", Params: []Param{
		{Name: "RFCSI_EXPORT", Class: Export, Shape: Structure},
	}}
	fieldInfo = &Function{Name: "DDIF_FIELDINFO_GET", Params: []Param{
		{Name: "TABNAME", Class: Import},
		{Name: "FIELDNAME", Class: Import},
		{Name: "LFIELDNAME", Class: Import},
		{Name: "LANGU", Class: Import},
		{Name: "ALL_TYPES", Class: Import},
		{Name: "DFIES_WA", Class: Export, Shape: Structure},
		{Name: "DFIES_TAB", Class: Tables, Shape: Table},
		{Name: "FIXED_VALUES", Class: Tables, Shape: Table},
	}}
	functionInterface = &Function{Name: "RFC_GET_FUNCTION_INTERFACE", Params: []Param{
		{Name: "FUNCNAME", Class: Import},
		{Name: "LANGUAGE", Class: Import},
		{Name: "REMOTE_CALL", Class: Export},
		{Name: "PARAMS", Class: Tables, Shape: Table},
	}}

	// Commit is BAPI_TRANSACTION_COMMIT.
	Commit = &Function{Name: "BAPI_TRANSACTION_COMMIT", Params: []Param{
		{Name: "WAIT", Class: Import},
		{Name: "RETURN", Class: Export, Shape: Structure},
	}}
	// Rollback is BAPI_TRANSACTION_ROLLBACK.
	Rollback = &Function{Name: "BAPI_TRANSACTION_ROLLBACK"}
)
