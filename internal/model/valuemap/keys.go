package valuemap

import (
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/cell"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// KeyFields holds the fields of a source key. It says which object a key in the map of a merge names.
type KeyFields []spec.Field

// KeyFieldsOf picks the key's fields from the root's.
func KeyFieldsOf(root system.Schema, names []string) KeyFields {
	fields := make(KeyFields, len(names))
	for i, name := range names {
		fields[i], _ = root.Field(name)
		fields[i].Name = name
	}
	return fields
}

// Alike is equal for all keys that differ only in leading zeros, whether or not these count.
func (f KeyFields) Alike(key system.Key) system.Key { return key.Shortest(len(f)) }

// Names reports whether a key, as a person has written it, is that of an object. Zeros may differ
// only in a field that cannot have two such values: a filter may hide the other one, so it is not enough that none is selected.
func (f KeyFields) Names(written, key system.Key) bool {
	return f.Alike(written) == f.Alike(key) && f.ToldApartBy(written, key) == ""
}

// ToldApartBy names the field whose leading zeros tell two keys apart that are alike. It is empty if they are the same key.
func (f KeyFields) ToldApartBy(written, key system.Key) string {
	values, pieces := key.Values(len(f)), f.pieces(written)
	for i, value := range values {
		own := []string{value}
		if len(f) > 1 {
			own = strings.Split(value, "/")
		}
		// If a / within a value is not escaped, it is not known which field has which piece.
		field, aligned := f[min(i, len(f)-1)], len(values) == len(f) && len(own) == 1
		// The key of an object has lost the zeros of a cell already.
		ignoresZeros := aligned && (IgnoresZeros(field) || field.Type == spec.Cell)
		if !ignoresZeros && !slices.EqualFunc(own, pieces[:len(own)], func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }) {
			return field.Name
		}
		pieces = pieces[len(own):]
	}
	return ""
}

// pieces splits a key at each /, escaped or not.
func (f KeyFields) pieces(key system.Key) []string {
	if len(f) == 1 {
		return []string{string(key)}
	}
	return strings.Split(strings.Join(key.Values(len(f)), "/"), "/")
}

// MayHaveLostZeros reports whether a spreadsheet would save some key with leading zeros like this.
func (f KeyFields) MayHaveLostZeros(written system.Key) bool {
	text := strings.TrimSuffix(strings.TrimSpace(string(written)), ".0")
	return len(f) == 1 && cell.Key("0"+text) == text
}
