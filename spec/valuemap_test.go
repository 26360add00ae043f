package spec_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	plainRates = "name: rates\nsource_system: ecc\nsource_table: T\ntarget_system: s4\ntarget_table: T\ntarget_bapi: F\nbapi_table_param: ROWS\n"
	usesMap    = "field_mapping: [{source_field: HKONT, transform: {type: lookup, config: {map: accounts}}}]\n"
)

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return folder
}

func TestAMapThatIsDeclaredOnceReachesEveryDefinitionAndControl(t *testing.T) {
	folder := folderWith(t, map[string]string{
		"maps/all.yaml": "kind: value_maps\nvalue_maps:\n  accounts: {file: maps.xlsx, on_missing: keep}\n",
		"alone.yaml":    plainRates + usesMap + "value_maps_from: maps/all.yaml\n",
		"heir.yaml":     "name: heir\n" + plainRates[len("name: rates\n"):] + usesMap,
		"wave.yaml": `kind: wave
value_maps_from: maps/all.yaml
migrations:
  - file: alone.yaml
  - file: heir.yaml
  - definition: {name: inline, source_system: a, source_table: T, target_system: b, target_table: T, target_object: O, ` + usesMap[:len(usesMap)-1] + `}
controls:
  - {name: balances, source: {system: a, table: T}, target: {system: b, table: T}, group_by: [{field: HKONT, transform: {type: lookup, config: {map: accounts}}}]}
`,
	})
	want := &spec.ValueMap{Name: "accounts", File: filepath.Join(folder, "maps", "maps.xlsx"), OnMissing: "keep"}
	alone, err := spec.ReadFile(filepath.Join(folder, "alone.yaml"))
	require.NoError(t, err)
	wave, err := spec.ReadWave(filepath.Join(folder, "wave.yaml"))
	require.NoError(t, err)
	defs := append(wave.Definitions(), alone)
	require.Len(t, defs, 5)
	for _, def := range defs {
		require.Len(t, def.MapUses(), 1, def.Name)
		assert.Equal(t, want, def.MapUses()[0].Config.Map, def.Name)
	}
	again, err := alone.Complete()
	require.NoError(t, err)
	assert.Equal(t, alone, again)
}

func TestAMapThatIsNotUsedLeavesTheFingerprintAlone(t *testing.T) {
	assert.Equal(t, mustParse(t, plainRates).Fingerprint(), mustParse(t, plainRates+"value_maps: {accounts: {mapping: {1: 2}}}").Fingerprint())
}

func TestTheFiltersOfANamedMapGetTheDayOfTheRun(t *testing.T) {
	def := mustParse(t, plainRates+usesMap+`value_maps: {accounts: {from: {system: ecc, table: zmap, key: old, value: new, filters: ["DATAB <= [TODAY]"]}}}`)
	from := def.OnDay(time.Date(2025, 3, 4, 0, 0, 0, 0, time.UTC)).MapUses()[0].Config.Map.From
	assert.Equal(t, "ZMAP", from.Table)
	assert.Contains(t, from.Filters[0], "20250304")
}

func TestAMistakeInAValueMapIsNamedWithItsPlace(t *testing.T) {
	for declared, want := range map[string]string{
		"":                                      `d.yaml:8: field_mapping[0].transform[0].config.map: the value map "accounts" is not declared: declare it`,
		"value_maps: {acounts: {file: a.xlsx}}": "The value maps are acounts",
		"value_maps: {accounts: {on_missing: keep}}":                 "d.yaml:9: value_maps.accounts: has no entries",
		"value_maps: {accounts: {file: a.xlsx, mapping: {A: B}}}":    "remove mapping and from",
		"value_maps: {accounts: {sheet: a, mapping: {A: B}}}":        "need a file",
		"value_maps: {accounts: {file: a.xlsx, default: A}}":         "belong together",
		"value_maps: {accounts: {file: a}, Accounts: {file: a}}":     "declared twice",
		"value_maps: {accounts: {file: b}}\nvalue_maps_from: m.yaml": "the value map accounts is declared twice, and differently",
		"value_maps_from: typo.yaml":                                 `typo.yaml:2: value_maps.accounts: unknown key "fiel"`,
		"value_maps_from: absent.yaml":                               "cannot be read",
	} {
		folder := folderWith(t, map[string]string{
			"d.yaml": plainRates + usesMap + declared, "m.yaml": "value_maps: {accounts: {file: a}}", "typo.yaml": "value_maps:\n  accounts: {fiel: a}",
		})
		_, err := spec.ReadFile(filepath.Join(folder, "d.yaml"))
		assert.ErrorContains(t, err, want, declared)
	}
}

func TestAWaveRefusesOneNameForTwoMaps(t *testing.T) {
	folder := folderWith(t, map[string]string{
		"a.yaml":    plainRates + usesMap + "value_maps: {accounts: {mapping: {1: 2}}}",
		"b.yaml":    "name: b\n" + plainRates[len("name: rates\n"):] + usesMap + "value_maps: {accounts: {mapping: {1: 3}}}",
		"wave.yaml": "kind: wave\nmigrations: [{file: a.yaml}, {file: b.yaml}]",
	})
	_, err := spec.ReadWave(filepath.Join(folder, "wave.yaml"))
	assert.ErrorContains(t, err, "the value map accounts is declared twice, and differently")
}
