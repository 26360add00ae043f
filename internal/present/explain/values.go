package explain

import (
	"fmt"
	"strings"

	"github.com/sapmigrate/sapmigrate/spec"
)

// UnknownField names a field whose values the target lacks, with the source field that fills it.
func UnknownField(u spec.UnknownValues) string {
	if u.Field == "" {
		return u.TargetField
	}
	return u.TargetField + " (from " + u.Field + ")"
}

// UnknownPlace says where the target lacks a field's values.
func UnknownPlace(u spec.UnknownValues) string {
	if u.CheckTable == "" {
		return "the fixed values"
	}
	return "table " + u.CheckTable
}

// UnknownEffect says how many objects have such values, and whether that rejects them.
func UnknownEffect(u spec.UnknownValues) string {
	if u.Rejects {
		return spec.Plural(u.Objects, "object") + ", rejected"
	}
	return spec.Plural(u.Objects, "object") + ", only a warning"
}

// UnknownValue quotes a value, with those that it was sought with.
func UnknownValue(u spec.UnknownValues, value spec.UnknownValue) string {
	text, joint := fmt.Sprintf("%q", value.Value), " for "
	for i, with := range value.With {
		text, joint = fmt.Sprintf("%s%s%s %q", text, joint, u.With[i], with), " and "
	}
	return text
}

// UnknownValues lists the values, each with its number of objects, and says how many more there are.
func UnknownValues(u spec.UnknownValues) string {
	values := make([]string, len(u.Values))
	for i, value := range u.Values {
		values[i] = fmt.Sprintf("%s (%d)", UnknownValue(u, value), value.Count)
	}
	list, more := strings.Join(values, ", "), u.Distinct-len(values)
	atLeast := ""
	if u.AtLeast {
		atLeast = "at least "
	}
	switch {
	case len(values) == 0:
		return atLeast + spec.Plural(more, "value")
	case more > 0:
		return fmt.Sprintf("%s and %s%d more", list, atLeast, more)
	}
	return list
}
