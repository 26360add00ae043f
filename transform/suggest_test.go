package transform_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

func typed(t spec.DataType, length int) spec.Field {
	return spec.Field{Name: "FIELD", Type: t, Length: length}
}

func char(length int) spec.Field { return typed(spec.Char, length) }

func curr(length, decimals int) spec.Field {
	return spec.Field{Name: "FIELD", Type: spec.Curr, Length: length, Decimals: decimals}
}

var date, clock = typed(spec.Dats, 8), typed(spec.Tims, 6)

func TestSuggestTakesTheFirstRuleThatFits(t *testing.T) {
	for _, tc := range []struct {
		source, target spec.Field
		rule           int
		kind           string
		config         config
	}{
		{char(3), spec.Field{Name: "MANDT", Type: spec.Clnt, Length: 3}, 1, transform.MandtSet, config{TargetMandt: "200"}},
		{char(4), spec.Field{Name: "CLIENT", Type: spec.Numc, Length: 3}, 1, transform.MandtSet, config{TargetMandt: "200"}},
		{char(3), spec.Field{Name: "RCLNT", Type: spec.Clnt, Length: 3, Key: true}, 1, transform.MandtSet, config{TargetMandt: "200"}},
		{typed(spec.Numc, 4), typed(spec.Numc, 6), 2, transform.NumcPad, config{TargetLength: 6}},
		{date, typed(spec.Numc, 14), 2, transform.NumcPad, config{TargetLength: 14}},
		{char(10), date, 3, transform.DatsFormat, config{TargetFormat: "YYYYMMDD"}},
		{date, char(10), 3, transform.DatsFormat, config{SourceFormat: "YYYYMMDD", TargetFormat: "YYYY-MM-DD"}},
		{date, char(8), 3, transform.DatsFormat, config{SourceFormat: "YYYYMMDD", TargetFormat: "YYYYMMDD"}},
		{date, date, 3, transform.DatsFormat, config{SourceFormat: "YYYYMMDD", TargetFormat: "YYYYMMDD"}},
		{char(8), clock, 4, transform.TimsFormat, config{TargetFormat: "HHMMSS"}},
		{clock, char(8), 4, transform.TimsFormat, config{SourceFormat: "HHMMSS", TargetFormat: "HH:MM:SS"}},
		{curr(13, 2), curr(23, 2), 5, transform.CurrencyShift, config{Shift: new(0), Direction: "left"}},
		{curr(13, 2), curr(23, 4), 5, transform.CurrencyShift, config{Shift: new(2), Direction: "left"}},
		{curr(23, 4), curr(13, 2), 5, transform.CurrencyShift, config{Shift: new(2), Direction: "right"}},
		{char(3), typed(spec.Unit, 3), 6, transform.UomMap, config{}},
		{typed(spec.Unit, 3), char(10), 6, transform.UomMap, config{}},
		{char(40), char(18), 7, transform.Truncate, config{MaxLength: 18}},
		{char(0), char(18), 7, transform.Truncate, config{MaxLength: 18}},
		{char(18), char(40), 8, transform.CharPad, config{TargetLength: 40}},
		{char(6), typed(spec.Numc, 6), 9, transform.CustomExpression, config{}},
		{typed(spec.Dec, 13), curr(13, 2), 9, transform.CustomExpression, config{}},
	} {
		t.Run(tc.source.TypeText()+" to "+tc.target.TypeText(), func(t *testing.T) {
			got, found := transform.Suggest(tc.source, tc.target, "200")
			require.True(t, found)
			assert.Equal(t, tc.rule, got.Rule)
			assert.Equal(t, spec.Transform{Type: tc.kind, Config: tc.config}, got.Transform)
			assert.Equal(t, tc.rule >= 5 && tc.rule != 8, got.NeedsDecision)
			assert.Contains(t, got.Reason, tc.source.TypeText()+" to "+tc.target.TypeText())
		})
	}
}

func TestSuggestLeavesAgreeingFieldsAlone(t *testing.T) {
	for _, pair := range [][2]spec.Field{
		{char(18), char(18)},
		{char(18), char(0)},
		{typed(spec.Numc, 6), typed(spec.Numc, 6)},
		{typed(spec.Unit, 3), typed(spec.Unit, 3)},
		{curr(13, 2), curr(13, 2)},
		{typed(spec.Quan, 13), typed(spec.Quan, 15)},
	} {
		got, found := transform.Suggest(pair[0], pair[1], "200")
		assert.False(t, found, got.Reason)
	}
}
