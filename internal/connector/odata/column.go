package odata

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/spec"
)

// kind says how a value is written in JSON and in a URL.
type kind int

const (
	unreadable kind = iota
	text
	number
	float
	boolean
	date
	timestamp
	clock
	guid
	binary
)

const (
	// maxDigits is what a decimal in the snapshot holds.
	maxDigits = 38
	// A scale that varies gets the most decimals of any currency, or else of any packed number.
	currencyDecimals, packedDecimals = 5, 14
)

// column is a property, with the field that holds its values.
type column struct {
	field    spec.Field
	property string
	label    string
	edmType  string
	kind     kind

	isParameter, nullable, filterable, sortable bool
	creatable, updatable                        bool
	// upperCase means that the service turns a text into capitals.
	upperCase bool
}

// described returns the field as a target has it, under the service's own spelling.
func (c *column) described() spec.Field {
	field := c.field
	field.Name, field.External = c.property, c.kind == text && field.Type != spec.Numc
	return field
}

var plainTypes = map[string]struct {
	kind     kind
	dataType spec.DataType
	length   int
}{
	"Edm.Byte": {number, spec.Int1, 3}, "Edm.SByte": {number, spec.Int2, 5}, "Edm.Int16": {number, spec.Int2, 5},
	"Edm.Int32": {number, spec.Int4, 10}, "Edm.Int64": {number, spec.Int8, 19},
	"Edm.Single": {float, spec.Fltp, 16}, "Edm.Double": {float, spec.Fltp, 16},
	"Edm.Boolean": {boolean, spec.Char, 1}, "Edm.Guid": {guid, spec.Raw, 16},
	"Edm.Date": {date, spec.Dats, 8}, "Edm.Time": {clock, spec.Tims, 6}, "Edm.TimeOfDay": {clock, spec.Tims, 6},
}

// columnsOf returns the columns for a type's properties. The set's restrictions name them with a prefix.
func columnsOf(v version, t edmType, restrictions annotations, prefix string) []column {
	isKey, isCurrency := map[string]bool{}, map[string]bool{}
	for _, key := range t.Key {
		isKey[key.Name] = true
	}
	for _, p := range t.Properties {
		isCurrency[p.Annotations.term("ISOCurrency").path()] = true
		isCurrency[p.Name] = isCurrency[p.Name] || p.Semantics == "currency-code"
	}
	columns := make([]column, len(t.Properties))
	for i, p := range t.Properties {
		c := column{
			property: p.Name, label: p.description(), edmType: p.Type, nullable: p.Nullable != "false",
			filterable: p.Filterable != "false" && !restrictions.term("FilterRestrictions").forbids("Filterable", "NonFilterableProperties", prefix+p.Name),
			sortable:   p.Sortable != "false" && !restrictions.term("SortRestrictions").forbids("Sortable", "NonSortableProperties", prefix+p.Name),
		}
		computed := p.Annotations.term("Computed").holds()
		c.creatable = p.Creatable != "false" && !computed && !restrictions.term("InsertRestrictions").forbids("", "NonInsertableProperties", p.Name)
		c.updatable = p.Updatable != "false" && !computed && !p.Annotations.term("Immutable").holds() &&
			!restrictions.term("UpdateRestrictions").forbids("", "NonUpdatableProperties", p.Name)
		c.upperCase = p.DisplayFormat == "UpperCase" || p.Annotations.term("IsUpperCase").holds()
		unit := cmp.Or(p.Unit, p.Annotations.term("ISOCurrency").path(), p.Annotations.term("Unit").path())
		c.kind, c.field = typeOf(v, p)
		if p.Type == "Edm.Decimal" {
			c.field = decimalField(p, unit, unit != "" && isCurrency[unit])
		} else if isCurrency[p.Name] && c.field.Type == spec.Char {
			c.field.Type = spec.Cuky
		}
		c.field.Name, c.field.Key = strings.ToUpper(p.Name), isKey[p.Name]
		columns[i] = c
	}
	return columns
}

// facet reads a length, precision or scale. One that is absent, or a word such as "max", is zero.
func facet(attribute string) int {
	size, _ := strconv.ParseUint(attribute, 10, 30)
	return int(size)
}

func typeOf(v version, p edmProperty) (kind, spec.Field) {
	length := facet(p.MaxLength)
	isMoment := p.Type == "Edm.DateTime" || p.Type == "Edm.DateTimeOffset"
	switch plain, isPlain := plainTypes[p.Type]; {
	case isPlain:
		return plain.kind, spec.Field{Type: plain.dataType, Length: plain.length}
	case p.Type == "Edm.Decimal":
		return number, spec.Field{Type: spec.Dec}
	case p.Type == "Edm.String" && length == 0:
		return text, spec.Field{Type: spec.Strg}
	case p.Type == "Edm.String" && length <= 255 && (p.DisplayFormat == "NonNegative" || p.Annotations.term("IsDigitSequence").holds()):
		return text, spec.Field{Type: spec.Numc, Length: length}
	case p.Type == "Edm.String":
		return text, spec.Field{Type: spec.Char, Length: length}
	case p.Type == "Edm.Binary" && p.FixedLength == "true" && length > 0 && length <= 32000:
		return binary, spec.Field{Type: spec.Raw, Length: length}
	case p.Type == "Edm.Binary":
		return binary, spec.Field{Type: spec.Rstr}
	case isMoment && p.DisplayFormat == "Date":
		return date, spec.Field{Type: spec.Dats, Length: 8}
	case isMoment && (p.Precision == "0" || (p.Precision == "" && v == v4)):
		return timestamp, spec.Field{Type: spec.Dec, Length: 15, DataElement: "TIMESTAMP"}
	case isMoment:
		return timestamp, spec.Field{Type: spec.Dec, Length: 21, Decimals: 7, DataElement: "TIMESTAMPL"}
	}
	return unreadable, spec.Field{Type: spec.DataType(p.Type)}
}

// decimalField never gives CURR, which would say that the amount is as SAP's tables store it.
func decimalField(p edmProperty, unit string, isAmount bool) spec.Field {
	field := spec.Field{Type: spec.Dec, RefField: strings.ToUpper(unit), RealAmount: isAmount}
	if unit != "" && !isAmount {
		field.Type = spec.Quan
	}
	digits, decimals := cmp.Or(facet(p.Precision), maxDigits), facet(p.Scale)
	if p.Scale == "variable" || p.Scale == "floating" || p.VariableScale == "true" || p.Scale+p.Precision == "" {
		decimals = packedDecimals
		if isAmount {
			decimals = currencyDecimals
		}
		digits += decimals
	}
	field.Length = min(digits, maxDigits)
	field.Decimals = min(decimals, field.Length)
	return field
}
