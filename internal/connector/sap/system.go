package sap

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// System is a pool with a view of its dictionary. It asks for each description
// once, so it lives as long as one step: a transport may change the dictionary between steps.
type System struct {
	*Pool
	types     Cache[dictionaryType]
	functions Cache[Function]
}

// NewSystem returns a view that knows nothing yet.
func NewSystem(pool *Pool) *System { return &System{Pool: pool} }

// Connector is how the system is reached.
func (s *System) Connector() Connector { return s.connector }

// Info returns the system's structure RFCSI.
func (s *System) Info(ctx context.Context) (Record, error) {
	out, err := s.Call(ctx, systemInfo, Params{})
	return out.Structures["RFCSI_EXPORT"], err
}

// Identity asks the system for its id.
func (s *System) Identity(ctx context.Context) (spec.Identity, error) {
	info, err := s.Info(ctx)
	if err != nil {
		return spec.Identity{}, err
	}
	id := info["RFCSYSID"]
	if id == "" {
		return spec.Identity{}, fault.Permanentf("system %s: %s gave no system id", s.Name(), systemInfo.Name)
	}
	return spec.Identity{Name: s.Name(), SystemID: id, Client: s.connector.Client()}, nil
}

// Describe describes a table, a view or a structure.
func (s *System) Describe(ctx context.Context, table string) (system.Schema, error) {
	known, err := s.typeNamed(ctx, table)
	return system.Schema{Table: table, Fields: known.fields}, err
}

// dictionaryType has a detail for each field, in the same order.
type dictionaryType struct {
	fields  []spec.Field
	details []Detail
}

func (s *System) typeNamed(ctx context.Context, name string) (dictionaryType, error) {
	return s.types.Get(name, func() (read dictionaryType, err error) {
		rows, err := s.fieldRows(ctx, name, Record{})
		if err != nil {
			return read, err
		}
		for _, row := range rows {
			field, err := fieldOf(row)
			if err != nil {
				return dictionaryType{}, fault.Permanentf("system %s, table %s, field %s: %w", s.Name(), name, row["FIELDNAME"], err)
			}
			read.fields, read.details = append(read.fields, field), append(read.details, detailOf(field, row))
		}
		return read, nil
	})
}

// fieldRows returns a row of structure DFIES for each field of a type. It adds the type's name to the inputs.
func (s *System) fieldRows(ctx context.Context, name string, inputs Record) ([]Record, error) {
	if err := s.checkName(name); err != nil {
		return nil, err
	}
	inputs["TABNAME"], inputs["ALL_TYPES"] = name, "X"
	out, err := s.Call(ctx, fieldInfo, Params{Values: inputs, Tables: map[string][]Record{"DFIES_TAB": nil}})
	if Raised(err, "NOT_FOUND") {
		return nil, fault.Permanent(&NotFoundError{System: s.Name(), Kind: "table", Name: name})
	} else if err != nil {
		return nil, err
	}
	rows := out.Tables["DFIES_TAB"]
	if element := out.Structures["DFIES_WA"]; len(rows) == 0 && element["DATATYPE"] != "" {
		rows = []Record{element}
	}
	// Includes and a CDS view's associations are listed, but hold no value.
	rows = slices.DeleteFunc(rows, func(row Record) bool { return strings.HasPrefix(row["FIELDNAME"], ".") || row["DATATYPE"] == "NODE" })
	if len(rows) == 0 {
		return nil, fault.Permanentf("system %s: the dictionary lists no fields for %s", s.Name(), name)
	}
	return rows, nil
}

func fieldOf(row Record) (spec.Field, error) {
	length, lengthErr := strconv.Atoi(row["LENG"])
	decimals, decimalsErr := strconv.Atoi(row["DECIMALS"])
	if lengthErr != nil || decimalsErr != nil {
		return spec.Field{}, fmt.Errorf("the dictionary gives length %q and decimals %q", row["LENG"], row["DECIMALS"])
	}
	return spec.Field{
		Name: row["FIELDNAME"], Type: spec.DataType(row["DATATYPE"]), Length: length, Decimals: decimals,
		Key: row["KEYFLAG"] == "X", DataElement: row["ROLLNAME"], ConvExit: row["CONVEXIT"],
		RefTable: row["REFTABLE"], RefField: row["REFFIELD"],
	}, nil
}

// Function describes a function, with the fields of the parameters that wanted
// selects. A BAPI has dozens of structures, and each costs a call.
func (s *System) Function(ctx context.Context, name string, wanted func(Param) bool) (*Function, error) {
	return s.FunctionOn(ctx, 1, name, wanted)
}

// FunctionOn is Function with up to parallel calls at once.
func (s *System) FunctionOn(ctx context.Context, parallel int, name string, wanted func(Param) bool) (*Function, error) {
	function, err := s.functions.Get(name, func() (Function, error) { return s.readFunction(ctx, name) })
	if err != nil {
		return nil, err
	}
	function.Params = slices.Clone(function.Params)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(1, parallel))
	for i, param := range function.Params {
		if wanted(param) {
			group.Go(func() (err error) {
				if function.Params[i].Fields, err = s.fieldsOf(ctx, param); err != nil {
					return fmt.Errorf("parameter %s of %s: %w", param.Name, name, err)
				}
				return nil
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return &function, nil
}

func (s *System) fieldsOf(ctx context.Context, param Param) ([]spec.Field, error) {
	if param.TypeName == "" {
		return nil, fault.Permanentf("system %s: the parameter's type is not in the dictionary", s.Name())
	}
	schema, err := s.Describe(ctx, param.TypeName)
	if err != nil || param.Shape != Scalar {
		return schema.Fields, err
	}
	field := schema.Fields[0]
	if param.TypeField != "" {
		var found bool
		if field, found = schema.Field(param.TypeField); !found {
			return nil, fault.Permanentf("system %s: %s has no field %s", s.Name(), param.TypeName, param.TypeField)
		}
	}
	field.Name, field.Key = param.Name, false
	return []spec.Field{field}, nil
}

func (s *System) readFunction(ctx context.Context, name string) (Function, error) {
	if err := s.checkName(name); err != nil {
		return Function{}, err
	}
	out, err := s.Call(ctx, functionInterface, Params{
		Values: Record{"FUNCNAME": name},
		Tables: map[string][]Record{"PARAMS": nil},
	})
	if Raised(err, "FU_NOT_FOUND") {
		return Function{}, fault.Permanent(&NotFoundError{System: s.Name(), Kind: "function", Name: name})
	} else if err != nil {
		return Function{}, err
	}
	if remote, answered := out.Values["REMOTE_CALL"]; answered && remote == "" {
		return Function{}, fault.Permanentf("system %s: function %s is not remote-enabled, so every call of it would end in a dump. "+
			"Use another function, or a remote-enabled one of your own that calls it", s.Name(), name)
	}
	function := Function{Name: name}
	for _, row := range out.Tables["PARAMS"] {
		if row["PARAMCLASS"] == "X" {
			function.Exceptions = append(function.Exceptions, row["PARAMETER"])
			continue
		}
		param := Param{
			Name: row["PARAMETER"], Class: Class(row["PARAMCLASS"]), Optional: row["OPTIONAL"] == "X",
			TypeName: row["TABNAME"], TypeField: row["FIELDNAME"], Default: row["DEFAULT"], Description: row["PARAMTEXT"],
		}
		switch abapType := row["EXID"]; {
		case param.Class == Tables || abapType == "h":
			param.Shape = Table
		case abapType == "u" || abapType == "v":
			param.Shape = Structure
		}
		function.Params = append(function.Params, param)
	}
	return function, nil
}

// checkName refuses a name that SAP would cut, and then confuse with another name.
func (s *System) checkName(name string) error {
	const longestName = 30
	if len(name) > longestName {
		return fault.Permanentf("system %s: %s is longer than the %d characters of an SAP name", s.Name(), name, longestName)
	}
	return nil
}

// NotFoundError says that a system has no table or function of some name.
type NotFoundError struct{ System, Kind, Name string }

func (e *NotFoundError) Error() string {
	return fmt.Sprintf("system %s has no %s %s. Check the name, and that this is the right system", e.System, e.Kind, e.Name)
}

// Cache remembers successful look-ups. Those of different names run side by side.
type Cache[T any] struct {
	mu      sync.Mutex
	entries map[string]*cacheEntry[T]
}

type cacheEntry[T any] struct {
	mu    sync.Mutex
	value T
	known bool
}

// Get returns what read has returned for this name, or calls it.
func (m *Cache[T]) Get(name string, read func() (T, error)) (value T, err error) {
	m.mu.Lock()
	if m.entries == nil {
		m.entries = map[string]*cacheEntry[T]{}
	}
	if m.entries[name] == nil {
		m.entries[name] = &cacheEntry[T]{}
	}
	entry := m.entries[name]
	m.mu.Unlock()

	entry.mu.Lock()
	defer entry.mu.Unlock()
	if !entry.known {
		entry.value, err = read()
		entry.known = err == nil
	}
	return entry.value, err
}
