package spec_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/spec"
)

// withValue returns a definition in JSON whose third line has a fixed value.
func withValue(value string) string {
	return `{"name": "rates", "source_system": "ecc", "source_table": "ZRATES",
	"target_system": "s4", "target_table": "ZRATES", "target_bapi": "Z_LOAD_ZRATES", "bapi_table_param": "ROWS",
	"bapi_import_template": {"NOTE": ` + value + `}}`
}

func TestJSONValuesArriveAsTheirWriterMeantThem(t *testing.T) {
	for written, want := range map[string]string{
		`"\ud842\udfb7\u91ce \uD83D\uDE00"`: "𠮷野 😀",
		`"𠮷"`:                               "𠮷",
		`"\\ud83d"`:                         `\ud83d`,
		`"a\/b"`:                            "a/b",
		"\"a\u0085 \u007f\u2028 b\"":        "a\u0085 \u007f\u2028 b",
		`"null"`:                            "null",
		`1.10`:                              "1.10",
		`12345678901234567890123`:           "12345678901234567890123",
		`true`:                              "true",
	} {
		assert.Equal(t, want, mustParse(t, withValue(written)).BAPIImportTemplate["NOTE"], written)
	}
}

func TestJSONMayBeLaidOutInAnyWay(t *testing.T) {
	plain := withValue(`"\ud83d\ude00"`)
	for _, text := range []string{"\ufeff" + plain, "\t" + plain, strings.ReplaceAll(plain, ":", "\r\n:")} {
		assert.Equal(t, mustParse(t, plain), mustParse(t, text))
	}
}

func TestWaveInJSONTakesSurrogatePairs(t *testing.T) {
	wave, err := spec.ParseWave("wave.json", []byte(`{"kind": "wave", "migrations": [{"definition": `+withValue(`"\ud83d\ude00"`)+`}]}`))
	require.NoError(t, err)
	assert.Equal(t, "😀", wave.Migrations[0].Definition.BAPIImportTemplate["NOTE"])
}

func TestFaultsInJSONNameTheirLine(t *testing.T) {
	for written, want := range map[string]string{
		`"\ud83d"`:             `:3: \ud83d is half of a character`,
		`"\ude00\ud83d\ude00"`: `:3: \ude00 is half of a character`,
		"\"a\",\n\"NOTE\": 1":  `:4: bapi_import_template: "NOTE" is given twice, first on line 3`,
		"\n\n[\"a\"]":          ":5: bapi_import_template.NOTE: expected a single value",
		"\"Zubeh\xf6r\"":       "save the file as UTF-8",
	} {
		_, err := spec.Parse("rates.json", []byte(withValue(written)))
		assert.ErrorContains(t, err, want)
	}
}
