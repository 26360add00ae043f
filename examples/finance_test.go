package examples_test

import (
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/examples"
	"github.com/sapmigrate/sapmigrate/internal/migrate/control"
	"github.com/sapmigrate/sapmigrate/internal/present/report"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/sim/simtest"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// companyWave reads the shipped wave, with texts replaced in pairs as a user would edit them.
func companyWave(t *testing.T, replacements ...string) spec.Wave {
	t.Helper()
	folder := t.TempDir()
	for _, name := range append(examples.MigrationsOf(examples.Company), examples.Company, examples.ValueMaps) {
		text, err := examples.InWaveNamed(name, examples.Company)
		require.NoError(t, err)
		if name == examples.Company {
			text = []byte(strings.NewReplacer(replacements...).Replace(string(text)))
		}
		require.NoError(t, os.WriteFile(filepath.Join(folder, name+".yaml"), text, 0o600))
	}
	wave, err := spec.ReadWave(filepath.Join(folder, "company.yaml"))
	require.NoError(t, err)
	return wave
}

// proveAgain checks a wave's own controls, and returns what they leave unexplained in the balances and in the counts.
func proveAgain(l *harness.Landscape, wave spec.Wave, runID string) (unexplained []string) {
	l.T.Helper()
	results, err := l.Env.ReconcileWave(l.T.Context(), control.Wave{Name: wave.Name, Cycle: wave.Cycle, RunID: runID, Controls: wave.Controls})
	require.NoError(l.T, err)
	for _, result := range results {
		for _, bridge := range result.Groups {
			if bridge.Measure != "DEBIT_BALANCE" {
				unexplained = append(unexplained, strings.TrimSpace(result.Name+" "+bridge.Group+" "+bridge.Unexplained+" "+bridge.Unit))
			}
		}
	}
	return unexplained
}

func reportIsGreen(l *harness.Landscape, id string) bool {
	l.T.Helper()
	ledger, err := l.Env.Ledger(l.T.Context())
	require.NoError(l.T, err)
	r, err := report.Read(l.T.Context(), ledger, report.Request{ID: id})
	require.NoError(l.T, err)
	return r.Green
}

// readyAndRejected gives two counts for each migration of a wave: the objects that are in the target or ready for it, and the rejects.
func readyAndRejected(wave spec.Status) map[string][2]int {
	counts := map[string][2]int{}
	for _, m := range wave.Migrations {
		counts[m.Name] = [2]int{m.Counts.Loaded + m.Counts.Skipped + m.Counts.Pending, m.Counts.Rejected}
	}
	return counts
}

// loadAsForecast loads the company in two runs: first with three broken master records, and then the rest.
// It requires that dry runs against the empty target have predicted both results.
func loadAsForecast(l *harness.Landscape, wave spec.Wave) spec.Status {
	t := l.T
	sound := l.RunWave(harness.AsDryRun(wave))
	require.Equal(t, spec.Previewed, sound.Status, sound.Error)
	assert.True(t, sound.Clean(), "%v", readyAndRejected(sound))

	records := []struct {
		table       string
		key, damage sim.Row
	}{
		{"MARA", sim.Row{"MATNR": l.ECC.Rows("VBAP")[0]["MATNR"]}, sim.Row{"MATKL": "UNKNOWN"}},
		{"KNA1", sim.Row{"KUNNR": l.ECC.Rows("BSID")[0]["KUNNR"]}, sim.Row{"STKZN": "X"}},
		// No xref leads to a cost center.
		{"CSKS", sim.Row{"KOSTL": harness.Where(l.ECC.Rows("ANLZ"), sim.Row{"BUKRS": "2000", "BDATU": "99991231"})[0]["KOSTL"]}, sim.Row{"VERAK": ""}},
	}
	original := map[string]sim.Row{}
	for _, record := range records {
		original[record.table] = harness.Where(l.ECC.Rows(record.table), record.key)[0]
		l.Update(l.ECC, record.table, record.key, record.damage)
	}
	broken := readyAndRejected(l.RunWave(harness.AsDryRun(wave)))
	assert.Zero(t, l.S4.Calls(harness.Commit))
	for _, name := range []string{"material", "sales-order", "business-partner", "partner-functions", "open-receivables", "cost-center", "fixed-asset"} {
		assert.Positive(t, broken[name][1], name)
	}
	assert.Equal(t, broken, readyAndRejected(l.RunWave(wave)))

	for table, row := range original {
		l.Put(l.ECC, table, row)
	}
	run := l.RunWave(wave)
	assert.Equal(t, readyAndRejected(sound), readyAndRejected(run))
	return run
}

func TestTheCompanyLoadsAsItsDryRunSaysAndTheFinanceProofNoticesTheSmallestChange(t *testing.T) {
	harness.SkipIfShort(t)
	l := harness.New(t, 10)
	wave := companyWave(t)
	run := loadAsForecast(l, wave)
	require.Equal(t, spec.Match, run.Reconciliation.Status, "%s: %v", run.Headline(), proveAgain(l, wave, run.RunID))
	require.True(t, reportIsGreen(l, run.ID))

	// Each change adds one of the currency's smallest unit to one row.
	for _, change := range []struct {
		system                         *simtest.System
		table, field, company, account string
		want                           []string
	}{
		{l.ECC, "FAGLFLEXT", "HSLVT", "1000", "0000113150", []string{"trial-balance BUKRS=1000 ACCOUNT=0000113150 0.01 EUR"}},
		{l.ECC, "FAGLFLEXT", "HSL16", "3000", "0000140000", []string{"trial-balance BUKRS=3000 ACCOUNT=0000140000 1 JPY"}},
		{l.S4, "ACDOCA", "HSL", "4000", "0000113100", []string{"trial-balance BUKRS=4000 ACCOUNT=0000113100 -0.001 KWD"}},
		{l.S4, "ACDOCA", "HSL", "5000", "0000399901", []string{
			"trial-balance BUKRS=5000 ACCOUNT=0000399901 -1", "trial-balance BUKRS=5000 ACCOUNT=0000399901 -1 HUF",
			"migration-accounts BUKRS=5000 ACCOUNT=0000399901 -1 HUF",
		}},
	} {
		row := harness.Where(change.system.Rows(change.table), sim.Row{"RBUKRS": change.company, "RACCT": change.account, "RYEAR": "2024"})[0]
		changed := sim.Row{change.field: new(big.Rat).Add(ddic.Number(row[change.field]), big.NewRat(1, 100)).FloatString(2)}
		l.Update(change.system, change.table, row, changed)
		assert.Equal(t, change.want, proveAgain(l, wave, run.RunID))
		assert.False(t, reportIsGreen(l, run.ID), change.want)

		l.Put(change.system, change.table, row)
		assert.Empty(t, proveAgain(l, wave, run.RunID))
		assert.True(t, reportIsGreen(l, run.ID))
	}

	for _, keyDate := range []string{"20141231", "20231231", "20241130", "20241230", "20250131", "20341231"} {
		assert.Contains(t, proveAgain(l, companyWave(t, "20241231", keyDate), run.RunID), "company-codes-with-balances BUKRS=1000 1", keyDate)
	}
	assert.Equal(t, []string{"company-codes-with-balances BUKRS=5001 1"}, proveAgain(l, companyWave(t, `"5000"`, `"5001"`), run.RunID))
}

func TestTwoEmptyLedgersProveNothing(t *testing.T) {
	l := harness.New(t, 0)
	assert.Len(t, proveAgain(l, companyWave(t), "empty"), 5, "one for each company code")
}

func TestBalancesAreRejectedInTheMiddleOfAMonth(t *testing.T) {
	l := harness.New(t, 1)
	migrations := companyWave(t, "20241231", "20241215").Migrations
	at := slices.IndexFunc(migrations, func(m spec.WaveMigration) bool { return m.Definition.Name == "gl-balances" })
	balances := *migrations[at].Definition
	balances.UnknownValues = spec.UnknownIgnore // its profit centers and cost centers are not loaded
	audit := l.Migrate(balances)
	assert.Equal(t, audit.Counts.Selected, audit.Counts.Rejected)
	require.Len(t, audit.Rejects, 1)
	assert.Contains(t, fmt.Sprint(audit.Rejects), "the key date is not the last day of a month")
	assert.Zero(t, l.S4.Count("BKPF"))
}
