package spec_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	sample = "testdata/materials.yaml"

	// Both forms have seven lines, so what a test adds begins on line 8.
	systems = `name: rates
source_system: ecc
source_table: ZRATES
target_system: s4
target_table: ZRATES
target_bapi: Z_LOAD_ZRATES
`
	tableForm  = systems + "bapi_table_param: ROWS\n"
	objectForm = systems + "field_mapping: [{source_field: A, bapi_field: HEAD-A}]\n"
)

func mustParse(t *testing.T, text string) spec.Definition {
	t.Helper()
	def, err := spec.Parse("rates.yaml", []byte(text))
	require.NoError(t, err)
	return def
}

func TestDefaults(t *testing.T) {
	def := mustParse(t, tableForm+"cycle:\ntimeouts: {settle: 5s}\n")
	assert.Equal(t, spec.KindMigration, def.Kind)
	assert.Equal(t, "default", def.Cycle)
	assert.Equal(t, []int{200, 4, 10}, []int{def.BatchSize, def.Sessions, def.SampleSize})
	assert.Equal(t, 168*time.Hour, def.Timeouts.Approval.Std())
	assert.Equal(t, 5*time.Second, def.Timeouts.Settle.Std())
	assert.True(t, def.TableForm())
	assert.True(t, def.SplitsFailedBatches())
}

func TestNamesGetCapitalsAndShortFormsExpand(t *testing.T) {
	def, err := spec.ReadFile(sample)
	require.NoError(t, err)
	assert.False(t, def.TableForm())
	assert.Equal(t, "MARA", def.SourceTable)
	assert.Equal(t, spec.Parameters{"HEADDATA-BASIC_VIEW": "X"}, def.BAPIImportTemplate)
	assert.Equal(t, "MATNR", def.FieldMapping[0].SourceField)
	assert.Equal(t, []spec.Transform{{Type: "matn1"}}, def.FieldMapping[0].Transform)
	assert.Equal(t, spec.Join{"MATNR": "MATNR"}, def.Children[0].Join)
}

func TestScalarsStayAsTyped(t *testing.T) {
	def := mustParse(t, tableForm+`batch_size: 010
dry_run: "true"
field_mapping:
  - {source_field: A, transform: {type: lookup, config: {mapping: {010: NO, 1.50: 1e3, 2024-03-15: true, NULL: NULL, B: , C: "null"}}}}
  - {target_field: MANDT, transform: {type: mandt_set, config: {target_mandt: 001}}}
  - {target_field: B, value: NULL}
  - {target_field: C, value: ""}
`)
	assert.Equal(t, 10, def.BatchSize)
	assert.True(t, def.DryRun)
	assert.Equal(t, map[string]string{"010": "NO", "1.50": "1e3", "2024-03-15": "true", "NULL": "NULL", "B": "", "C": "null"},
		def.FieldMapping[0].Transform[0].Config.Mapping)
	assert.Equal(t, "001", def.FieldMapping[1].Transform[0].Config.TargetMandt)
	assert.Equal(t, new("NULL"), def.FieldMapping[2].Value)
	assert.Equal(t, new(""), def.FieldMapping[3].Value)
}

func TestAnchorsAndMerges(t *testing.T) {
	def := mustParse(t, tableForm+`field_mapping:
  - &first {source_field: A, target_field: A, transform: &upper uppercase}
  - {<<: *first, target_field: B}
  - {source_field: C, transform: *upper}
`)
	upper := []spec.Transform{{Type: "uppercase"}}
	assert.Equal(t, spec.FieldMapping{SourceField: "A", TargetField: "B", Transform: upper}, def.FieldMapping[1])
	assert.Equal(t, upper, def.FieldMapping[2].Transform)
}

func TestTheWayAFileIsSavedChangesNothing(t *testing.T) {
	saved, err := os.ReadFile(sample)
	require.NoError(t, err)
	clean := string(saved)
	want := mustParse(t, clean)
	asJSON, err := json.MarshalIndent(want, "", "\t")
	require.NoError(t, err)
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}

	for name, text := range map[string]string{
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte order mark":  "\ufeff" + clean,
		"UTF-16":           string(wide),
		"no last newline":  strings.TrimSpace(clean),
		"document markers": "---\n" + clean + "---\n",
		"JSON with tabs":   string(asJSON),
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, want, mustParse(t, text)) })
	}
}

func TestCompleteAgreesWithParse(t *testing.T) {
	for name, text := range map[string]string{
		"defaults":          tableForm,
		"false":             tableForm + "split_failed_batches: false",
		"empty collections": tableForm + "bapi: {legacy_reference: []}\nfield_mapping: [{source_field: A, transform: {type: unit, config: {mapping: {}}}}]",
		"unusual text":      tableForm + `field_mapping: [{target_field: A, value: "Ã\x85 \x7f \x9f \u2028 \ufeff \uffff <😀>"}]`,
	} {
		t.Run(name, func(t *testing.T) {
			parsed := mustParse(t, text)
			completed, err := parsed.Complete()
			require.NoError(t, err)
			assert.Equal(t, parsed, completed)
			assert.Equal(t, parsed.Fingerprint(), completed.Fingerprint())
		})
	}
}

func TestCompleteChecksADefinitionBuiltInGo(t *testing.T) {
	def := spec.Definition{
		Name: "rates", SourceSystem: "ecc", SourceTable: "zrates",
		TargetTable: "ZRATES", TargetBAPI: "Z_LOAD_ZRATES", BAPITableParam: "ROWS",
	}
	_, err := def.Complete()
	require.EqualError(t, err, "definition: target_system: is required")

	def.TargetSystem = "s4"
	completed, err := def.Complete()
	require.NoError(t, err)
	assert.Equal(t, mustParse(t, tableForm), completed)
}

func TestFingerprintFollowsTheMeaning(t *testing.T) {
	plain := mustParse(t, tableForm).Fingerprint()
	assert.Equal(t, plain, mustParse(t, "# a comment\nsessions: 4\n"+tableForm).Fingerprint())
	assert.NotEqual(t, plain, mustParse(t, tableForm+"source_filters: A = 1").Fingerprint())
}

func TestReadFileNamesAMissingFile(t *testing.T) {
	_, err := spec.ReadFile("testdata/absent.yaml")
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.ErrorContains(t, err, "absent.yaml")
}
