package environment_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/control"
	"github.com/sapmigrate/sapmigrate/internal/present/report"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	header        = "Source value,Target value,Note\n"
	useOfAccounts = "transform: {type: lookup, config: {map: accounts}}"
)

// accounts is a landscape whose items have accounts, which a CSV file maps.
type accounts struct {
	*harness.Landscape
	file string
}

func newAccounts(t *testing.T) accounts {
	l := accounts{harness.New(t, 1), filepath.Join(t.TempDir(), "accounts.csv")}
	account := harness.Field("HKONT", "CHAR", 10)
	account.DataElement, account.ConvExit = "HKONT", "ALPHA"
	l.DefineItemsInBoth(account)
	l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "1", "HKONT": "0000100000"}, sim.Row{"ID": "2", "HKONT": "0000100000"}, sim.Row{"ID": "3", "HKONT": "0000200000"})
	return l
}

func (l accounts) define(more ...string) spec.Definition {
	return l.Items(append(more, "value_maps: {accounts: {file: "+l.file+"}}", "field_mapping: [{source_field: HKONT, "+useOfAccounts+"}]")...)
}

func (l accounts) frozen(entries string, more ...string) spec.Definition {
	l.T.Helper()
	require.NoError(l.T, os.WriteFile(l.file, []byte(header+entries), 0o600))
	def := l.define(more...)
	require.NoError(l.T, l.Env.FreezeMaps(l.T.Context(), def))
	return def
}

func (l accounts) digest(def spec.Definition) string {
	def.DryRun = true
	return l.Start(def).Status.Plan
}

func TestTheDigestCoversAMapsEntriesAndNothingElseOfItsFile(t *testing.T) {
	l := newAccounts(t)
	first := l.digest(l.frozen("100000,11000,\n200000,12000,\n"))
	require.NotEmpty(t, first)
	l.file = filepath.Join(t.TempDir(), "accounts.csv")
	assert.Equal(t, first, l.digest(l.frozen("200000,12000,agreed\n7,,open\n100000,11000,\n")))
	assert.NotEqual(t, first, l.digest(l.frozen("100000,11000,\n200000,12000,\n7,8,no object has it\n")))
}

func TestDefinitionsThatShareAMapListItOnceWithItsOpenEntries(t *testing.T) {
	l := newAccounts(t)
	require.NoError(t, os.WriteFile(l.file, []byte(header+"100000,11000,\n7,,open\n"), 0o600))
	first, second := l.define(), l.define()
	second.Name = "later"

	maps, err := l.Env.ValueMaps(t.Context(), first, second)

	require.NoError(t, err)
	require.Len(t, maps, 1)
	assert.Equal(t, []string{"items: HKONT", "later: HKONT"}, maps[0].UsedFor)
	assert.Len(t, maps[0].Entries, 2)
}

func TestTheDigestCoversTheTableOfANamedMapOnly(t *testing.T) {
	l := newAccounts(t)
	const table = "from: {system: ecc, table: ZITEMS, key: ID, value: HKONT}, on_missing: keep"
	named := l.Items("source_filters: [ID = '1']", "value_maps: {accounts: {"+table+"}}", "field_mapping: [{source_field: HKONT, "+useOfAccounts+"}]")
	unnamed := l.Items("source_filters: [ID = '1']", "field_mapping: [{source_field: HKONT, transform: {type: lookup, config: {"+table+"}}}]")
	ofNamed, ofUnnamed := l.digest(named), l.digest(unnamed)
	require.NotEmpty(t, ofUnnamed)

	l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "4", "HKONT": "0000400000"})

	assert.NotEqual(t, ofNamed, l.digest(named))
	assert.Equal(t, ofUnnamed, l.digest(unnamed))
}

func TestOneMapServesTheDataAndTheControlsOfAMigrationAndOfAWave(t *testing.T) {
	l := newAccounts(t)
	def := l.frozen("100000,11000,\n200000,12000,\n", "controls: [{name: accounts, source: {table: ZITEMS}, target: {table: ZITEMS}, group_by: [HKONT]}]")
	const renamed = "table: ZITEMS, sql: SELECT HKONT AS ACCOUNT FROM zitems"
	wave, err := spec.ParseWave("wave", []byte(strings.Join([]string{
		"kind: wave", "value_maps: {accounts: {file: " + l.file + "}}",
		"migrations: [{definition: {name: other, source_system: a, source_table: T, target_system: b, target_table: T, target_object: O}}]",
		"controls: [{name: all, source: {system: ecc, " + renamed + "}, target: {system: s4, " + renamed + "}, group_by: [{field: ACCOUNT, " + useOfAccounts + "}]}]",
	}, "\n")))
	require.NoError(t, err)
	require.NoError(t, l.Env.FreezeMaps(t.Context(), wave.Definitions()...))
	wave.Migrations[0].Definition = &def

	status := l.RunWave(wave)

	require.Equal(t, spec.Match, status.Reconciliation.Status, "%+v", status.Reconciliation.Controls)
	assert.Len(t, status.Reconciliation.Controls, 2)
	assert.Equal(t, []string{"0000011000", "0000011000", "0000012000"}, harness.Values(l.S4.Rows("ZITEMS"), "HKONT"))
	used := l.reportOf(status.ID).ValueMaps
	require.Len(t, used, 1)
	assert.Equal(t, []string{"control all: ACCOUNT", "items: HKONT"}, used[0].UsedFor)
	assert.Len(t, used[0].Entries, 2)

	l.Update(l.S4, "ZITEMS", sim.Row{"HKONT": "0000012000"}, sim.Row{"HKONT": "0000200000"})
	results, err := l.Env.ReconcileWave(t.Context(), control.Wave{Name: wave.Name, Cycle: wave.Cycle, RunID: status.RunID, Controls: wave.Controls})
	require.NoError(t, err)
	assert.Positive(t, results[0].Unexplained)
}

func (l accounts) reportOf(id string) *report.Report {
	l.T.Helper()
	ledger, err := l.Env.Ledger(l.T.Context())
	require.NoError(l.T, err)
	r, err := report.Read(l.T.Context(), ledger, report.Request{ID: id})
	require.NoError(l.T, err)
	return r
}

func TestASurveyCountsWhatIsInScopeOfTheDefinitionAndOfItsControls(t *testing.T) {
	l := newAccounts(t)
	l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "4", "HKONT": "0000400000"})
	def := l.define("source_filters: [HKONT = '0000100000']",
		"controls: [{name: accounts, source: {table: ZITEMS}, scope: HKONT <> '0000400000', target: {table: ZITEMS}, group_by: [HKONT]}]")

	found, err := l.Env.SurveyMaps(t.Context(), []spec.Definition{def})

	require.NoError(t, err)
	survey := found.Surveys[0]
	assert.Equal(t, l.file, survey.Map.File)
	require.Len(t, survey.Found, 2)
	assert.Equal(t, map[string]int{"0000100000": 2}, survey.Found[0].Counts)
	assert.Equal(t, map[string]int{"0000100000": 2, "0000200000": 1}, survey.Found[1].Counts)
}

func TestTheValuesOfAMaskedMapAreInNoSurveyReportOrError(t *testing.T) {
	l := newAccounts(t)
	const masked = "mask: [HKONT]"
	def := l.frozen("100000,11000,\n200000,12000,\n", masked)
	def.DryRun = true
	used := l.reportOf(l.Start(def).Status.ID).ValueMaps[0]
	assert.Equal(t, 2, used.Mapped)
	assert.Empty(t, used.Entries)

	found, err := l.Env.SurveyMaps(t.Context(), []spec.Definition{l.define(masked)})
	require.NoError(t, err)
	assert.Empty(t, found.Surveys[0].Found)
	assert.Empty(t, found.Surveys[0].Entries)

	require.NoError(t, os.WriteFile(l.file, []byte(header+"100000,1,\n100000,2,\n"), 0o600))
	assert.ErrorContains(t, l.Env.FreezeMaps(t.Context(), l.define(masked)), `rows 2 and 3 give "***" different`)
}

func TestAWorkerReadsNoFileThatADefinitionNames(t *testing.T) {
	l := newAccounts(t)
	l.frozen("100000,11000,\n")
	assert.Contains(t, l.Findings(l.define(), spec.SeverityError), "a worker reads no files")
}
