package transform_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

var (
	accountField = spec.Field{Name: "HKONT", Type: spec.Char, Length: 10, DataElement: "HKONT", ConvExit: "ALPHA"}
	groupField   = spec.Field{Name: "MATKL", Type: spec.Char, Length: 9, DataElement: "MATKL"}
	sheetMap     = spec.Transform{Type: transform.Lookup, Config: spec.TransformConfig{Map: &spec.ValueMap{Name: "m", File: "maps.xlsx", Sheet: "m"}}}
)

func envWithSheet(source, target spec.Field, entries ...spec.MapEntry) transform.Env {
	return transform.Env{Source: source, Target: target, MapFile: func(spec.ValueMap) ([]spec.MapEntry, error) { return entries, nil }}
}

// translated returns the result, or the error's text.
func translated(t *testing.T, env transform.Env, text string, transforms ...spec.Transform) string {
	t.Helper()
	convert, err := transform.Compile(transforms, env)
	require.NoError(t, err)
	value, err := convert(transform.Value{Text: text})
	if err != nil {
		return err.Error()
	}
	return value.Text
}

func TestANamedMapMatchesNumbersAsPeopleWriteThem(t *testing.T) {
	const missing = "is not in the value map"
	entries := []spec.MapEntry{
		{Source: "100000", Target: "11000"}, {Source: "7", Target: "N", Number: true}, {Source: "8", Target: "E", Number: true}, {Source: "000000008", Open: true},
		{Source: "OPEN", Open: true}, {Source: "NONE"}, {Source: "0300", Target: "0000000004"},
	}
	computed, shown := spec.Field{Name: "ACCOUNT", Type: spec.Strg}, spec.Field{Name: "GLAccount", Type: spec.Char, Length: 10, External: true}
	for _, c := range []struct {
		source, target spec.Field
		from, to       string
	}{
		{accountField, accountField, "0000100000", "0000011000"},
		{computed, accountField, "0000100000", "0000011000"},
		{accountField, spec.Field{Type: spec.Char, Length: 40, ConvExit: "MATN1"}, "0000100000", "000000000000011000"},
		{accountField, shown, "0000000300", "4"},
		{accountField, accountField, "0000000008", "E"},
		{groupField, groupField, "100000", "11000"},
		{groupField, groupField, "000000007", "N"},
		{groupField, groupField, "007", missing},
		{computed, groupField, "00300", missing},
		{groupField, groupField, "NONE", ""},
		{groupField, groupField, "", ""},
		{groupField, groupField, "000100000", missing},
		{groupField, groupField, "300", missing},
		{groupField, groupField, "000000008", missing},
		{groupField, groupField, "OPEN", missing},
	} {
		result := translated(t, envWithSheet(c.source, c.target, entries...), c.from, sheetMap)
		if c.to == missing {
			assert.Contains(t, result, missing, c.from)
		} else {
			assert.Equal(t, c.to, result, c.from)
		}
	}
}

func TestTwoSpellingsOfANumberConflictOnlyWhereZerosDoNotCount(t *testing.T) {
	entries := []spec.MapEntry{{Source: "01", Target: "A", Row: 2}, {Source: "1", Target: "B", Row: 9}}
	_, err := transform.Compile([]spec.Transform{sheetMap}, envWithSheet(accountField, accountField, entries...))
	require.ErrorContains(t, err, `value map m (sheet "m" of maps.xlsx): rows 2 and 9 have different target values`)
	assert.Equal(t, "A", translated(t, envWithSheet(groupField, groupField, entries...), "01", sheetMap))
	entries[1].Source = "001"
	assert.Contains(t, translated(t, envWithSheet(spec.Field{}, groupField, entries...), "1", sheetMap), "may be any of rows 2 and 9")
}

func TestAUseOverridesTheEntriesAndTheRuleOfItsMap(t *testing.T) {
	m := &spec.ValueMap{Name: "m", Mapping: map[string]string{"1": "2", "3": "4"}, OnMissing: "default", Default: new("9")}
	env := envWithSheet(accountField, accountField)
	plain := spec.Transform{Type: transform.Lookup, Config: spec.TransformConfig{Map: m}}
	own := spec.Transform{Type: transform.Lookup, Config: spec.TransformConfig{Map: m, Mapping: map[string]string{"3": "5"}, OnMissing: "keep"}}
	assert.Equal(t, "0000000009", translated(t, env, "0000000007", plain))
	assert.Equal(t, "0000000007", translated(t, env, "0000000007", own))
	assert.Equal(t, "0000000005", translated(t, env, "0000000003", own))
	assert.Equal(t, `Looked up in the value map m (a list of 2 values). Any other value becomes "9".`, transform.InWords(plain))
	entries, err := transform.Entries(own.Config, env)
	require.NoError(t, err)
	assert.Equal(t, []spec.MapEntry{{Source: "3", Target: "5"}, {Source: "1", Target: "2"}}, entries)
}

func TestAMappedValueGetsTheFormThatTheNextTransformNeeds(t *testing.T) {
	env := envWithSheet(accountField, spec.Field{Type: spec.Char, Length: 8, ConvExit: "ALPHA"}, spec.MapEntry{Source: "1", Target: "2"})
	env.KeyMap = func(string, string) (map[string]string, error) { return map[string]string{"C0000000002": "77"}, nil }
	prefix := spec.Transform{Type: transform.Prefix, Config: spec.TransformConfig{Text: "C"}}
	xref := spec.Transform{Type: transform.Xref, Config: spec.TransformConfig{Migration: "partners"}}
	assert.Equal(t, "C2", translated(t, env, "0000000001", sheetMap, prefix))
	assert.Equal(t, "00000077", translated(t, env, "0000000001", sheetMap, prefix, xref))
}
