package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/profile"
	"github.com/sapmigrate/sapmigrate/spec"
)

// FieldValue writes a value of a profile: a date as YYYY-MM-DD, a time as HH:MM:SS, and all else as it is stored.
func FieldValue(field profile.Field, value string) string {
	switch {
	case field.Masked && field.Filled > 0:
		return mask.Hidden
	case field.Type == spec.Dats && len(value) == len(abap.NoDate) && abap.IsDigits(value):
		return value[:4] + "-" + value[4:6] + "-" + value[6:]
	case field.Type == spec.Tims && len(value) == len(abap.Midnight) && abap.IsDigits(value):
		return value[:2] + ":" + value[2:4] + ":" + value[4:]
	}
	return value
}

// FrequentValues lists the first of a field's most frequent values with their counts. show may shorten each.
func FrequentValues(field profile.Field, most int, show func(profile.Value) string) string {
	switch {
	case field.Filled == 0:
		return ""
	case field.Masked:
		return mask.Hidden
	case field.Distinct == field.Filled && field.Distinct > most:
		return "(each value occurs once)"
	}
	var listed []string
	for _, value := range field.Frequent[:min(most, len(field.Frequent))] {
		value.Value = FieldValue(field, value.Value)
		listed = append(listed, fmt.Sprintf("%s (%d)", show(value), value.Rows))
	}
	return strings.Join(listed, ", ")
}

// DeletionFlags says how a table's rows that are flagged for deletion were recognised.
func DeletionFlags(flagged *profile.Flagged) string {
	if flagged == nil {
		return "no field is known to be a deletion flag"
	}
	conditions := make([]string, len(flagged.Flags))
	for i, flag := range flagged.Flags {
		conditions[i] = flag.Field + " is set"
		if flag.Value != "" {
			conditions[i] = flag.Field + " is " + flag.Value
		}
	}
	return strings.Join(conditions, " or ")
}

// Untraced says what the figures of a table cover whose rows in scope are not known.
const Untraced = "the rows cannot be followed through the SQL, so all that pass the filters are profiled"

// Scope says which rows the figures of a definition's table cover, unless they cover just those in its objects.
func Scope(scope profile.Scope) string {
	var remarks []string
	if scope.LookedUp {
		remarks = append(remarks, "only looked up, so its fields are not profiled")
	} else if !scope.Traced {
		remarks = append(remarks, Untraced)
	}
	if scope.ReadBy != "" {
		remarks = append(remarks, "read by "+scope.ReadBy)
	}
	return strings.Join(remarks, "; ")
}

// FieldUse says what a definition does with a field.
func FieldUse(field profile.Field) string {
	use := map[profile.Use]string{profile.Mapped: "mapped", profile.InCondition: "only used in a filter, a join or a rule", profile.Unused: "not used"}[field.Use]
	if len(field.MappedIn) > 0 {
		use += "; mapped in " + strings.Join(field.MappedIn, ", ")
	}
	return use
}

// Duplicates sums up the search for likely duplicates.
func Duplicates(found profile.Duplicates) string {
	if len(found.Compared) == 0 {
		return "not looked for, because the objects have no name"
	}
	result := "none found"
	if found.Count > 0 {
		result = spec.Plural(found.Objects, "object") + " in " + spec.Plural(found.Count, "group")
	}
	return result + ", by comparing " + strings.Join(found.Compared, ", ")
}

// LackingValues sums up the check against the target's customizing. It says "none" only of fields that were checked.
func LackingValues(check *spec.ValueCheck) string {
	switch {
	case check == nil || len(check.Checked)+len(check.Unknown) == 0:
		return "not checked"
	case len(check.Unknown) > 0:
		return "in " + spec.Plural(len(check.Unknown), "field")
	case len(check.NotChecked) > 0:
		return "none found, but some fields could not be checked"
	}
	return "none in the " + spec.Plural(len(check.Checked), "field") + " that could be checked"
}

// ProfileNotes lists all that the profile of a migration could not find out.
func ProfileNotes(m profile.Migration) []string {
	notes := slices.Clone(m.Notes)
	if m.Values != nil {
		for _, group := range m.Values.NotChecked {
			notes = append(notes, fmt.Sprintf("The values of %s were NOT checked against the target: %s", strings.Join(group.Fields, ", "), group.Reason))
		}
	}
	for _, value := range m.Duplicates.Ignored {
		notes = append(notes, fmt.Sprintf("%s have %s %q, so it is not taken as a sign of duplicates", spec.Plural(value.Objects, "object"), value.Field, value.Value))
	}
	for _, table := range m.Tables {
		for _, note := range table.Notes {
			note = table.Name + ": " + note
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}
