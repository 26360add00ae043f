package cases_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
	"github.com/sapmigrate/sapmigrate/internal/testkit/cases"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
)

const casesFolder = "../../../testdata/cases"

func TestMain(m *testing.M) { os.Exit(backendtest.Run(m)) }

// neverLeftOut are the cases with shipped definitions that also run with -short.
// They give those runs a wave, an undo and a lost ledger with real business objects.
var neverLeftOut = []string{"wave-of-the-shipped-definitions", "undo-of-postings", "partner-rows-that-a-lost-ledger-has-forgotten"}

func usesShippedDefinitions(t *testing.T, folder string) bool {
	text, err := os.ReadFile(filepath.Join(folder, "case.yaml"))
	require.NoError(t, err)
	return strings.Contains(string(text), "examples/")
}

func TestCases(t *testing.T) {
	entries, err := os.ReadDir(casesFolder)
	require.NoError(t, err)
	ran := 0
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		ran++
		t.Run(entry.Name(), func(t *testing.T) {
			t.Parallel()
			folder := filepath.Join(casesFolder, entry.Name())
			if usesShippedDefinitions(t, folder) && !slices.Contains(neverLeftOut, entry.Name()) {
				harness.SkipIfShort(t)
			}
			if err := cases.Run(t, folder); err != nil {
				t.Fatal(err)
			}
		})
	}
	require.Positive(t, ran)
	for _, name := range neverLeftOut {
		require.DirExists(t, filepath.Join(casesFolder, name))
	}
}

func TestAMistakeInACaseFailsAndIsNamed(t *testing.T) {
	const (
		head    = "about: A mistake.\nsystems: {ecc: {generate: 1}}\nsteps:\n"
		look    = "- {rows: ecc ZRATES, expect: {count: 1}}\n"
		preview = "- {run: examples/rates.yaml, dry_run: true, expect: "
	)
	for name, c := range map[string]struct{ steps, want string }{
		"wrong number":       {look + preview + "{counts: {pending: 2}}}", "case.yaml:5: step 2 (run: examples/rates.yaml):\nline 5, expect.counts.pending: expected \"2\", but found 1"},
		"unknown result key": {preview + "{counts: {rejectd: 0}}}", "there is no key rejectd"},
		"absent part":        {preview + "{reconciliation: {compared: 0}}}", "expected a value, but found null"},
		"further map key":    {"- {validate: examples/rates.yaml, with: {source_table: ZNONE, target_table: ZNONE}, expect: {errors: {source_readable: {contains: ZNONE}}}}", "expected only the keys source_readable"},
		"missing map key":    {preview + "{causes: {A: too_long}}}", "expected the key A"},
		"unexpected error":   {"- {run: examples/rates.yaml, with: {batchsize: 1}, expect: {status: completed}}", "expected no error"},
		"error of a run":     {"- {replace: s4, stateless: true}\n- {run: examples/rates.yaml, expect: {status: failed}}", "expected no error"},
		"unknown step":       {"- {runn: examples/rates.yaml}", "a step must begin with one of these keys"},
		"unknown step key":   {"- {rows: ecc ZRATES, wher: {LAND1: DE}, expect: {count: 1}}", "wher"},
		"unknown case key":   {look + "system: {}", "system"},
		"second document":    {look + "---\n" + look, "second document"},
		"no steps":           {"", "the last step must have the key expect"},
		"unchecked change":   {look + "- {delete: ecc ZRATES}", "the last step must have the key expect"},
		"no expectation":     {"- {rows: ecc ZRATES}", "needs the key expect"},
		"empty expectation":  {"- {rows: ecc ZRATES, expect: {}}", "this expects nothing"},
		"forgotten value":    {"- {rows: s4 ZRATES, expect: {count: }}", "this expects nothing"},
		"key twice":          {"- {rows: ecc ZRATES, expect: {count: 1, count: 1}}", "count"},
		"not none":           {"- {rows: ecc ZRATES, expect: {values: none}}", "expected none"},
		"shorter list":       {"- {rows: ecc ZRATES, fields: [LAND1, WAERS], expect: {values: [[DE]]}}", "expected a list of 1"},
		"entry not included": {"- {rows: ecc ZRATES, fields: [LAND1], expect: {values: {includes: [[XX]]}}}", "expected a list that includes"},
		"text not contained": {"- {rows: ecc ZRATES, fields: [LAND1], expect: {values: [[{contains: X}]]}}", `expected a text that contains "X"`},
		"empty text":         {"- {rows: ecc ZRATES, fields: [LAND1], expect: {values: [[{contains: ''}]]}}", "contains needs a text"},
		"other rows":         {"- {rows: s4 ZRATES, same_as: ecc, expect: {count: 0}}", "ecc has 1 rows, but this table has 0"},
		"other values":       {"- {insert: s4 ZRATES, values: [{RATE_ID: 1}]}\n- {rows: s4 ZRATES, same_as: ecc, expect: {count: 1}}", "row 1, with the fields"},
		"unknown table":      {"- {rows: s4 ZRATE, expect: {count: 0}}", "no table ZRATE"},
		"unknown field":      {"- {rows: s4 ZRATES, where: {LAND: DE}, expect: {count: 0}}", "ZRATES has no field LAND"},
		"unknown function":   {"- {calls: s4 BAPI_COMMIT, expect: {count: 0}}", "no function BAPI_COMMIT"},
		"change of no row":   {"- {update: ecc ZRATES, where: {LAND1: XX}, set: {WAERS: USD}}\n" + look, "has changed no row"},
		"fault of no call":   {"- {fault: s4 Z_LOAD_ZRATES, effect: drop_answer}\n" + look, "has never happened"},
		"fault of no kind":   {"- {fault: s4 Z_LOAD_ZRATES, effect: drop}\n" + look, "a fault needs"},
		"unused data":        {look, "no system uses ZRATES.csv"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			require.NoError(t, os.WriteFile(filepath.Join(folder, "case.yaml"), []byte(head+c.steps), 0o600))
			if strings.Contains(c.want, "ZRATES.csv") {
				require.NoError(t, os.WriteFile(filepath.Join(folder, "ZRATES.csv"), []byte("RATE_ID\n2\n"), 0o600))
			}
			require.ErrorContains(t, cases.Run(t, folder), c.want)
		})
	}
}
