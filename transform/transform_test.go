package transform_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

type (
	config  = spec.TransformConfig
	entries = map[string]string
)

var (
	plants = spec.ValueTable{System: "ecc", Table: "ZPLANTS", Key: "OLD", Value: "NEW"}

	env = transform.Env{
		Target:       spec.Field{Type: spec.Char, Length: 10},
		TargetClient: "200",
		Currencies:   func() (map[string]int, error) { return map[string]int{"HUF": 0, "KWD": 3}, nil },
		Units:        func() (entries, error) { return entries{"ST": "PC", "KG": "KG"}, nil },
		ValueTable:   func(spec.ValueTable) (entries, error) { return entries{"1000": "DE01", "2000": "DE02"}, nil },
		KeyMap:       func(migration, field string) (entries, error) { return entries{"4711": migration + " " + field}, nil },
	}
)

func mustCompile(t require.TestingT, kind string, c config, env transform.Env) transform.Converter {
	convert, err := transform.Compile([]spec.Transform{{Type: kind, Config: c}}, env)
	require.NoError(t, err)
	return convert
}

func mustConvert(t require.TestingT, convert transform.Converter, text string) transform.Value {
	value, err := convert(transform.Value{Text: text})
	require.NoError(t, err, "converting %q", text)
	return value
}

//nolint:gocritic // the blanks in keys are under test
func TestConverters(t *testing.T) {
	for _, tc := range []struct {
		kind   string
		config config
		// whole and lossy map inputs to results; lossy ones must be flagged.
		whole, lossy entries
		rejected     []string
	}{
		{kind: transform.NumcPad, config: config{TargetLength: 6},
			whole:    entries{"10": "000010", " 10 ": "000010", "": "000000", "0000123456": "123456"},
			lossy:    entries{"A-12": "000012", "-5": "000005", "1.5": "000015"},
			rejected: []string{"1234567"}},
		{kind: transform.DatsFormat,
			whole: entries{
				"2024-03-15": "20240315", "15.03.2024": "20240315", "2024/03/15": "20240315", "99991231": "99991231",
				"00000000": abap.NoDate, "        ": abap.NoDate, "0000-00-00": abap.NoDate,
			},
			rejected: []string{"01/02/2024", "2023-02-29", "2024-3-15", "2024-03-", "2024-03/15", "2024-03-15T10:00:00", "    -  -  "}},
		{kind: transform.DatsFormat, config: config{SourceFormat: "mm/dd/yyyy"},
			whole: entries{"01/02/2024": "20240102"}, rejected: []string{"15/03/2024", "20240315"}},
		{kind: transform.DatsFormat, config: config{SourceFormat: "YYYYMMDD", TargetFormat: "YYYY-MM-DD"},
			whole: entries{"20240315": "2024-03-15", "00000000": "", "": ""}},
		{kind: transform.TimsFormat,
			whole:    entries{"13:05:09": "130509", "240000": "240000", "24:00:00": "240000", "": "000000"},
			rejected: []string{"24:00:01", "13:05", "1:05:09", "136000"}},
		{kind: transform.TimsFormat, config: config{TargetFormat: "HH:MM:SS"},
			whole: entries{"000000": "00:00:00", "240000": "24:00:00"}},
		{kind: transform.CurrencyShift, config: config{Shift: new(2), Direction: "right"},
			whole:    entries{"45.00": "4500", "7": "700", "0.001-": "-0.1", "": "0", "123456789012345678.91": "12345678901234567891"},
			rejected: []string{"*765432109.00", "1,5"}},
		{kind: transform.CurrencyShift, config: config{Shift: new(3), Direction: "left"},
			whole: entries{"45": "0.045", "-1234.50": "-1.23450"}},
		{kind: transform.UomMap, config: config{Mapping: entries{"EA": "ST", `"3`: "IN3"}},
			whole: entries{"EA": "ST", "EA ": "ST", `"3`: "IN3", "": ""}, rejected: []string{"KG", "ea"}},
		{kind: transform.Lookup, config: config{Table: entries{"010": "NO"}, OnMissing: "keep"},
			whole: entries{"010": "NO", "10": "10"}},
		{kind: transform.Lookup, config: config{Table: entries{"A": "1"}, Default: new("9")},
			whole: entries{"A": "1", "B": "9", "": ""}},
		{kind: transform.Lookup, config: config{Table: entries{" ": "N", "X ": "Y"}},
			whole: entries{"": "N", "X": "Y"}},
		{kind: transform.Lookup, config: config{From: &plants, Mapping: entries{"2000": "AT01"}},
			whole: entries{"1000": "DE01", "2000": "AT01"}, rejected: []string{"3000"}},
		{kind: transform.Unit, config: config{Mapping: entries{"KAR": "CAR"}},
			whole: entries{"ST": "PC", "KAR": "CAR"}, rejected: []string{"PAL"}},
		{kind: transform.Xref, config: config{Migration: "customers", Field: "PARTNER"},
			whole: entries{"4711": "customers PARTNER", "": ""}, rejected: []string{"4712"}},
		{kind: transform.Truncate, config: config{MaxLength: 4},
			whole: entries{"ABCD": "ABCD", "ABCD  ": "ABCD", "钢钢钢钢": "钢钢钢钢"},
			lossy: entries{"ABCDE": "ABCD", "钢钢钢钢钢": "钢钢钢钢", "ABC😀": "ABC"}},
		{kind: transform.Truncate, config: config{MaxLength: 40},
			whole: entries{strings.Repeat("钢", 20): strings.Repeat("钢", 20)}},
		{kind: transform.CharPad, config: config{TargetLength: 4},
			whole: entries{"A": "A   ", "钢": "钢   ", "😀": "😀  ", "ABCDE": "ABCDE"}},
		{kind: transform.Uppercase, whole: entries{"Müller": "MÜLLER", "Straße": "STRAßE"}},
		{kind: transform.DefaultValue, config: config{Value: new("X")},
			whole: entries{"": "X", "  ": "X", "0.00": "0.00", "00000000": "00000000"}},
		{kind: transform.MandtSet, whole: entries{"100": "200"}},
		{kind: transform.MandtSet, config: config{TargetMandt: "001"}, whole: entries{"100": "001", "": "001"}},
		{kind: transform.Alpha,
			whole: entries{"4711": "0000004711", "AB12": "AB12", "": "", "0": "0000000000", "000000004711": "0000004711", "12345678901": "12345678901"}},
		{kind: transform.Matn1, whole: entries{"42": "000000000000000042", "42-A": "42-A"}},
		{kind: transform.CustomExpression, whole: entries{" as it is ": " as it is "}},
	} {
		t.Run(tc.kind, func(t *testing.T) {
			convert := mustCompile(t, tc.kind, tc.config, env)
			for text, want := range tc.whole {
				assert.Equal(t, transform.Value{Text: want}, mustConvert(t, convert, text), "%q", text)
			}
			for text, want := range tc.lossy {
				assert.Equal(t, transform.Value{Text: want, Lost: true}, mustConvert(t, convert, text), "%q", text)
			}
			for _, text := range tc.rejected {
				_, err := convert(transform.Value{Text: text})
				require.ErrorContains(t, err, strings.TrimSpace(text))
			}
		})
	}
}

func TestMatn1PadsTo18InAWiderField(t *testing.T) {
	convert := mustCompile(t, transform.Matn1, config{}, transform.Env{Target: spec.Field{Type: spec.Char, Length: 40}})
	assert.Equal(t, "000000000000000042", mustConvert(t, convert, "42").Text)
}

func TestDefaultValueFillsNoDate(t *testing.T) {
	convert := mustCompile(t, transform.DefaultValue, config{Value: new("99991231")}, transform.Env{Source: spec.Field{Type: spec.Dats}})
	assert.Equal(t, "99991231", mustConvert(t, convert, abap.NoDate).Text)
}

func TestCurrencyAmount(t *testing.T) {
	convert := mustCompile(t, transform.CurrencyAmount, config{CurrencyField: "WAERS"}, env)
	for stored, want := range map[transform.Value]string{
		{Text: "45.00", Currency: "HUF"}:  "4500",
		{Text: "45", Currency: "HUF"}:     "4500",
		{Text: "12.34-", Currency: "KWD"}: "-1.234",
		{Text: "45.00", Currency: "EUR"}:  "45.00",
		{Text: "0.00"}:                    "0.00",
	} {
		got, err := convert(stored)
		require.NoError(t, err)
		assert.Equal(t, want, got.Text, "%v", stored)
	}
	_, err := convert(transform.Value{Text: "45.00"})
	assert.EqualError(t, err, "the amount 45.00 has no currency in WAERS. Fill in the currency")
}

func TestAListAppliesInOrderAndRemembersALoss(t *testing.T) {
	convert, err := transform.Compile([]spec.Transform{
		{Type: transform.Truncate, Config: config{MaxLength: 2}},
		{Type: transform.Uppercase},
		{Type: transform.Lookup, Config: config{Mapping: entries{"DE": "276"}}},
		{Type: transform.NumcPad, Config: config{TargetLength: 4}},
	}, env)
	require.NoError(t, err)
	assert.Equal(t, transform.Value{Text: "0276", Lost: true}, mustConvert(t, convert, "deu"))

	_, err = convert(transform.Value{Text: "fra"})
	var missing *transform.MissingError
	require.ErrorAs(t, err, &missing)
	assert.Equal(t, "FR", missing.Value)
}

//nolint:gocritic // the blanks in keys are under test
func TestCompileSaysWhatIsWrong(t *testing.T) {
	some := entries{"A": "1"}
	for _, tc := range []struct {
		kind   string
		config config
		want   string
	}{
		{"numcpad", config{}, `unknown transform type "numcpad"; the types are alpha, `},
		{transform.NumcPad, config{}, "numc_pad: target_length must be 1 to"},
		{transform.Truncate, config{TargetLength: 4}, "truncate does not take target_length; it takes max_length"},
		{transform.Truncate, config{MaxLength: -1}, "max_length must be"},
		{transform.Uppercase, config{Value: new("")}, "it takes no config"},
		{transform.DatsFormat, config{SourceFormat: "DD.MM.YY"}, "must hold each of YYYY, MM, DD once"},
		{transform.TimsFormat, config{TargetFormat: "HHhMMmSS"}, "must hold each of HH, MM, SS once"},
		{transform.CurrencyShift, config{Direction: "left"}, "shift must be"},
		{transform.CurrencyShift, config{Shift: new(2)}, "direction must be"},
		{transform.CurrencyAmount, config{}, "currency_field is required"},
		{transform.Lookup, config{}, "needs a map"},
		{transform.Lookup, config{Mapping: some, Table: some}, "not both"},
		{transform.Lookup, config{From: &spec.ValueTable{Table: "ZPLANTS"}}, "from needs system, table, key and value"},
		{transform.Lookup, config{Mapping: some, OnMissing: "skip"}, "not allowed: use one of reject, keep, default"},
		{transform.Lookup, config{Mapping: some, OnMissing: "default"}, "default and on_missing: default belong together"},
		{transform.Lookup, config{Mapping: some, OnMissing: "keep", Default: new("X")}, "default and on_missing: default belong together"},
		{transform.Lookup, config{Mapping: entries{"A": "1", "A ": "2"}}, `"A" is mapped twice`},
		{transform.Xref, config{}, "migration is required"},
		{transform.DefaultValue, config{}, "value is required"},
		{transform.MandtSet, config{TargetMandt: "1"}, "not three digits"},
		{transform.CustomExpression, config{SQL: "1"}, "must come first"},
	} {
		t.Run(tc.kind+" "+tc.want, func(t *testing.T) {
			_, err := transform.Compile([]spec.Transform{{Type: transform.Uppercase}, {Type: tc.kind, Config: tc.config}}, env)
			require.ErrorContains(t, err, tc.want)
		})
	}
}

func TestConvertersThatReadASystem(t *testing.T) {
	unreachable := transform.Env{
		Currencies: func() (map[string]int, error) { return nil, io.EOF },
		Units:      func() (entries, error) { return nil, io.EOF },
		ValueTable: func(spec.ValueTable) (entries, error) { return nil, io.EOF },
		KeyMap:     func(string, string) (entries, error) { return nil, io.EOF },
	}
	for kind, c := range map[string]config{
		transform.CurrencyAmount: {CurrencyField: "WAERS"},
		transform.Unit:           {},
		transform.Lookup:         {From: &plants},
		transform.Xref:           {Migration: "customers"},
	} {
		t.Run(kind, func(t *testing.T) {
			transforms := []spec.Transform{{Type: kind, Config: c}}
			_, err := transform.Compile(transforms, transform.Env{})
			require.NoError(t, err, "it can be checked without the system")
			_, err = transform.Compile(transforms, unreachable)
			require.ErrorIs(t, err, io.EOF)
		})
	}
}
