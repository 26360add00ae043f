package reader

import (
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	// maxRawBytes is what fits the 255 hex digits that ET_DATA gives a RAW value.
	maxRawBytes = 127
	// groupWidth keeps a page of RFC_READ_TABLE2 out of its widest tables, whose rows take their full width in SAP's memory.
	groupWidth = 2048
)

// textTypes are the types that come back whole in a fixed slot.
var textTypes = []spec.DataType{spec.Char, spec.Numc, spec.Clnt, spec.Cuky, spec.Unit, spec.Dats, spec.Tims, "LANG", "ACCP"}

// group is the columns of one call. It begins with the key.
type group struct {
	fields []spec.Field
	// delimited says that the rows come through ET_DATA, not in fixed slots.
	delimited bool
}

// width is the most that any generation gives the fields, with the delimiters between them.
func width(fields ...spec.Field) int {
	const pointAndSign = 2
	total := len(fields) - 1
	for _, field := range fields {
		total += field.Length
		if abap.IsNumber(field.Type) {
			total += pointAndSign
		}
	}
	return total
}

func isString(t spec.DataType) bool { return t == spec.Strg || t == spec.Sstr || t == spec.Rstr }

// needsDelimited reports whether a slot cuts or drops every value of a type.
func needsDelimited(t spec.DataType) bool { return t == spec.Raw || isString(t) }

// obstacle says why no value of a field can be read, or is empty.
func (f readFunction) obstacle(field spec.Field) string {
	switch t := field.Type; {
	case abap.IsNumber(t) || slices.Contains(textTypes, t) || (t == spec.Fltp && !field.Key):
		return ""
	case !needsDelimited(t):
		return fmt.Sprintf("which %s is not known to return whole", f.Name)
	case !f.strings:
		return fmt.Sprintf("which %s cuts or drops, as it has no ET_DATA (SAP note 2246160)", f.Name)
	case t == spec.Raw && field.Length > maxRawBytes:
		return fmt.Sprintf("and %s cuts it after %d bytes", f.Name, maxRawBytes)
	}
	return ""
}

// plan decides which calls read the fields, or names the field that none can.
func (t *table) plan(key []spec.Field) error {
	for _, field := range t.fields {
		if obstacle := t.function.obstacle(field); obstacle != "" {
			return t.errorf("field %s is %s, %s. Leave the field out", field.Name, field.TypeText(), obstacle)
		}
	}
	unreadable := func(field spec.Field) bool { return t.function.obstacle(field) != "" }
	t.key = slices.DeleteFunc(slices.Clone(key), unreadable)
	t.partialKey = len(t.key) < len(key)
	t.keys = group{fields: slices.Clip(t.key), delimited: width(t.key...) > t.function.rowWidth ||
		slices.ContainsFunc(t.key, func(field spec.Field) bool { return needsDelimited(field.Type) })}
	if t.keys.delimited && !t.function.strings {
		return t.errorf("the key, up to field %s, is wider than the %d characters of a row", t.key[len(t.key)-1].Name, t.function.rowWidth)
	}
	if err := t.spread(); err != nil {
		return err
	}
	if t.partialKey && len(t.groups) > 1 {
		i := slices.IndexFunc(key, unreadable)
		return t.errorf("field %s is %s, %s. Without the whole key, the columns of several calls cannot be joined. Read fewer fields",
			key[i].Name, key[i].TypeText(), t.function.obstacle(key[i]))
	}
	return nil
}

// spread puts the fields into as many groups as they need. Slots are preferred, since their
// numbers do not depend on the user's settings. A key that no slot holds leaves no choice.
func (t *table) spread() error {
	slotted := []group{t.keys}
	delimited := group{fields: t.keys.fields, delimited: true}
	for i, field := range t.fields {
		if slices.Contains(t.key, field) || slices.Index(t.fields, field) < i {
			continue
		}
		tooWide := width(append(t.keys.fields, field)...) > t.function.rowWidth
		// A number with decimals alone has no room for the zero before its point.
		mayBeCut := field.Type == spec.Fltp || (abap.IsPacked(field.Type) && field.Decimals == field.Length)
		last := &slotted[len(slotted)-1]
		switch {
		case t.function.strings && (t.keys.delimited || needsDelimited(field.Type) || tooWide || mayBeCut):
			delimited.fields = append(delimited.fields, field)
		case tooWide:
			return t.errorf("field %s and the key are wider than the %d characters of a row. Leave the field out, or read with RFC_READ_TABLE2",
				field.Name, t.function.rowWidth)
		case len(last.fields) > len(t.key) && width(last.fields...)+1+width(field) > min(groupWidth, t.function.rowWidth):
			slotted = append(slotted, group{fields: append(t.keys.fields, field)})
		default:
			last.fields = append(last.fields, field)
		}
	}
	switch {
	case len(delimited.fields) == len(t.key):
		t.groups = slotted
	case t.keys.delimited || len(slotted[0].fields) == 0:
		t.groups = []group{delimited}
	default:
		t.groups = slices.Concat(slotted, []group{delimited})
	}
	return nil
}
