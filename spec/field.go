package spec

import "fmt"

// DataType is a type of the ABAP dictionary, such as CHAR or CURR.
type DataType string

// The types that sapmigrate treats specially. A dictionary may report others.
const (
	Char DataType = "CHAR"
	Numc DataType = "NUMC"
	Clnt DataType = "CLNT"
	Cuky DataType = "CUKY"
	Unit DataType = "UNIT"
	Dats DataType = "DATS"
	Tims DataType = "TIMS"
	Dec  DataType = "DEC"
	Curr DataType = "CURR"
	Quan DataType = "QUAN"
	Int1 DataType = "INT1"
	Int2 DataType = "INT2"
	Int4 DataType = "INT4"
	Int8 DataType = "INT8"
	Fltp DataType = "FLTP"
	Strg DataType = "STRG"
	Sstr DataType = "SSTR"
	Raw  DataType = "RAW"
	Lraw DataType = "LRAW"
	Rstr DataType = "RSTR"
	// Cell is not an SAP type. It is text from a CSV file or a workbook, which a spreadsheet may have
	// reformatted. The target field decides how it is read.
	Cell DataType = "CELL"
)

// Field describes a column of a table or a field of a structure.
type Field struct {
	Name string   `json:"name"`
	Type DataType `json:"type"`
	// Length counts UTF-16 units for text, digits for numbers and bytes for RAW. Zero means unbounded.
	Length      int    `json:"length"`
	Decimals    int    `json:"decimals,omitempty"`
	Key         bool   `json:"key,omitempty"`
	DataElement string `json:"data_element,omitempty"`
	ConvExit    string `json:"conversion_exit,omitempty"`
	// RefTable and RefField say where an amount's currency or a quantity's unit is.
	RefTable string `json:"ref_table,omitempty"`
	RefField string `json:"ref_field,omitempty"`
	// RealAmount marks an amount that is as people write it, not as a CURR field stores it: 4500 JPY as 4500.
	RealAmount bool `json:"real_amount,omitempty"`
	// External marks a text that is as SAP shows it, after any conversion exit: 4711 for 0000004711, and EN for E.
	External bool `json:"external,omitempty"`
}

// TypeText is the type as people write it: "CHAR 18", "CURR 13,2".
func (f Field) TypeText() string {
	switch {
	case f.Decimals > 0:
		return fmt.Sprintf("%s %d,%d", f.Type, f.Length, f.Decimals)
	case f.Length > 0:
		return fmt.Sprintf("%s %d", f.Type, f.Length)
	}
	return string(f.Type)
}

// SameType reports whether both fields hold the same values in the same form.
func (f Field) SameType(other Field) bool {
	return f.Type == other.Type && f.Length == other.Length && f.Decimals == other.Decimals
}

// Identity is the system id and client that a system reports, with the name that definitions use for it.
type Identity struct {
	Name     string `json:"name"`
	SystemID string `json:"system_id"`
	Client   string `json:"client"`
}

// Same reports whether both are the same client of the same system, even if their names differ.
func (i Identity) Same(other Identity) bool {
	return i.SystemID == other.SystemID && i.Client == other.Client
}

func (i Identity) String() string {
	if i.Client == "" {
		return fmt.Sprintf("%s (%s)", i.Name, i.SystemID)
	}
	return fmt.Sprintf("%s (%s client %s)", i.Name, i.SystemID, i.Client)
}
