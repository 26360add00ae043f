package spec

import (
	"regexp"
	"strings"
)

// What a dry run does with a value that the target lacks.
const (
	UnknownWarn   = "warn"
	UnknownReject = "reject"
	UnknownIgnore = "ignore"
)

// ValueCheck is the result of holding the mapped values against the target's check tables and fixed values.
type ValueCheck struct {
	// Checked names the fields that had a value, and whose values were all checked.
	Checked []string `json:"checked"`
	// Note says how far the check goes.
	Note    string          `json:"note"`
	Unknown []UnknownValues `json:"unknown,omitempty"`
	// NotChecked holds the fields that had a value, and for which the target could not be asked.
	NotChecked []NotChecked `json:"not_checked,omitempty"`
}

// UnknownValues lists the values of one field that the target lacks, most frequent first.
type UnknownValues struct {
	// Field is the source field, as FIELD or child.FIELD. It is empty for a constant or an expression.
	Field string `json:"field,omitempty"`
	// TargetField is TABLE-FIELD in the target's dictionary.
	TargetField string `json:"target_field"`
	// CheckTable is empty for a field with fixed values.
	CheckTable string `json:"check_table,omitempty"`
	// With names the check table's other key fields that each value was sought with.
	With []string `json:"with,omitempty"`
	// Rejects means that the objects are rejected. Otherwise these values do not keep them from being sent.
	Rejects bool `json:"rejects"`
	Objects int  `json:"objects"`
	// Distinct counts the values, also those that are not listed. If AtLeast is set, there were too many to count all.
	Distinct int            `json:"distinct"`
	AtLeast  bool           `json:"at_least,omitempty"`
	Values   []UnknownValue `json:"values,omitempty"`
}

// UnknownValue is a value as it was mapped, with the number of objects that have it.
type UnknownValue struct {
	Value string `json:"value"`
	// With has a value for each field of UnknownValues.With.
	With  []string `json:"with,omitempty"`
	Count int      `json:"count"`
}

// NotChecked names fields that could not be checked for one reason.
type NotChecked struct {
	Fields []string `json:"fields"`
	Reason string   `json:"reason"`
}

var dictionaryField = nameRule{regexp.MustCompile(`^[A-Z0-9_/]{1,30}-[A-Z0-9_/]{1,30}$`), "TABLE-FIELD, such as MARA-MATKL"}

// CheckedAsField splits CheckedAs. Both names are empty if it is not set.
func (m FieldMapping) CheckedAsField() (table, field string) {
	table, field, _ = strings.Cut(m.CheckedAs, "-")
	return table, field
}

func (c *checker) unknownValues(path, setting string) {
	c.oneOf(path, setting, UnknownWarn, UnknownReject, UnknownIgnore)
}

func (c *checker) valueCheck(d *Definition) {
	c.unknownValues("unknown_values", d.UnknownValues)
	c.optional("customizing_system", d.CustomizingSystem, labelName)
	c.failIf(d.CustomizingSystem != "" && d.TargetBAPI != "", "customizing_system",
		"cannot be used with target_bapi, because the values are checked in the system that loads them: remove it")
}
