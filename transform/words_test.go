package transform

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/spec"
)

func TestEveryConverterHasWords(t *testing.T) {
	assert.Equal(t, slices.Sorted(maps.Keys(kinds)), slices.Sorted(maps.Keys(wordings)))
}

func TestWordsNameWhatChangesAValue(t *testing.T) {
	table := &spec.ValueTable{System: "ecc", Table: "ZMAP", Key: "OLD", Value: "NEW", Filters: []string{"KIND = 'A'"}}
	for want, rule := range map[string]spec.Transform{
		"Divided by 100.":                       {Type: CurrencyShift, Config: spec.TransformConfig{Shift: new(2), Direction: "left"}},
		"Multiplied by 10.":                     {Type: CurrencyShift, Config: spec.TransformConfig{Shift: new(1), Direction: "right"}},
		"Cut after 20 characters.":              {Type: Truncate, Config: spec.TransformConfig{MaxLength: 20}},
		`A blank becomes "1000".`:               {Type: DefaultValue, Config: spec.TransformConfig{Value: new("1000")}},
		`The sign is reversed if SHKZG is "H".`: {Type: Sign, Config: spec.TransformConfig{Field: "SHKZG", Negative: "H"}},
		"Read as a date in the form DD.MM.YYYY, and written as YYYYMMDD.": {Type: DatsFormat, Config: spec.TransformConfig{SourceFormat: "dd.mm.yyyy"}},
		`Looked up in the definition's list ("A" to "B"), or else in table ZMAP of system ecc, from OLD to NEW, where KIND = 'A'. Any other value becomes "Z".`: {
			Type: Lookup, Config: spec.TransformConfig{Mapping: map[string]string{"A": "B"}, From: table, Default: new("Z")},
		},
	} {
		assert.Equal(t, want, InWords(rule))
	}
}
