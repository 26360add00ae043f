package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

// defineSlashed writes a migration of a table whose key has two fields. The target's TEXT is the shorter.
func (s *sandbox) defineSlashed(name string, rows ...sim.Row) {
	table := "Z" + strings.ToUpper(name)
	fields := func(length int) []sim.Field {
		return []sim.Field{
			{Name: "MANDT", Type: "CLNT", Key: true}, {Name: "ID", Type: "CHAR", Length: 10, Key: true},
			{Name: "SUB", Type: "CHAR", Length: 10, Key: true}, {Name: "TEXT", Type: "CHAR", Length: length},
		}
	}
	require.NoError(s, s.ecc.DefineTable(table, fields(20)...))
	require.NoError(s, s.s4.DefineTable(table, fields(5)...))
	require.NoError(s, s.ecc.Put(table, rows...))
	s.write(name+".yaml", "{name: "+name+", source_system: ecc, source_table: "+table+", target_system: s4, target_table: "+table+", target_bapi: Z_LOAD_"+table+", bapi_table_param: ROWS}")
}

func TestAWaveIsListedAndCorrectedAsAWhole(t *testing.T) {
	s := newSandbox(t, 0, sim.Options{})
	s.defineSlashed("first", sim.Row{"ID": "R", "SUB": "47/24", "TEXT": "fine"}, sim.Row{"ID": "R", "SUB": "48/24", "TEXT": "=too long"})
	s.defineSlashed("second", sim.Row{"ID": "S", "SUB": "1", "TEXT": "far too long"})
	s.defineSlashed("third", sim.Row{"ID": "A/B", "SUB": "C", "TEXT": "fine"}, sim.Row{"ID": "A", "SUB": "B/C", "TEXT": "fine"})
	s.write("wave.yaml", "{kind: wave, cycle: mock1, migrations: [{file: first.yaml}, {file: second.yaml}, {file: third.yaml, depends_on: [second]}]}")
	d := s.dev()
	s.succeed("start", "wave.yaml")
	d.approveStage("first")
	require.Equal(t, []spec.Outcome{spec.Partial, spec.Failed, spec.Held}, outcomes(d.finished(waveID)))

	assert.NotContains(t, s.exits(exitNotClean, "status", "first.mock1").stdout.String(), "%2F")
	assert.Equal(t, "migration,source_key,target_key\nfirst,R/47/24,R/47/24\n", s.exits(exitNotClean, "keys", waveID).stdout.String())
	assert.Equal(t, []keyPair{{Source: "R/47%2F24", Target: "R/47%2F24"}}, document[waveList](s.exits(exitNotClean, "keys", waveID, "--json")).Migrations[0].Keys)
	assert.Contains(t, s.exits(exitNotClean, "doubts", waveID).stdout.String(), "These have not: third.mock1")
	assert.Contains(t, s.exits(exitNotClean, "reconcile", waveID).stdout.String(), "third.mock1: not reconciled, because it ended as held")
	assert.Contains(t, s.exits(exitUsage, "rejects", waveID, "--out", "wave.csv").stderr.String(), "a name that ends in .xlsx")
	listed := document[waveList](s.exits(exitNotClean, "rejects", waveID, "--out", "wave.xlsx", "--json"))
	assert.Equal(t, 2, listed.Objects)
	assert.Equal(t, []bool{false, true, true, false}, []bool{listed.Complete, listed.Migrations[0].Ran, listed.Migrations[1].Ran, listed.Migrations[2].Ran})

	book := s.openWorkbook("wave.xlsx")
	require.Equal(t, []string{"summary", "first", "second", "third"}, book.GetSheetList())
	const held = "Did not run: it ended as held (it depends on second, which has ended as failed)."
	assert.Contains(t, book.rows("summary"), []string{"third", "not run", held})
	assert.Contains(t, book.rows("summary"), []string{"first", "1", "The value is too long for its field", "too_long", "TEXT", "R/48/24"})
	assert.Equal(t, [][]string{{"# " + held}}, book.rows("third"))
	for _, sheet := range []string{"first", "second"} {
		cell, err := excelize.CoordinatesToCellName(1+slices.Index(book.rows(sheet)[0], "TEXT"), 2)
		require.NoError(t, err)
		require.NoError(t, book.SetCellStr(sheet, cell, "=ok"))
	}
	require.NoError(t, book.SetCellStr("second", "A1", "id"))
	require.NoError(t, book.Save())
	assert.Contains(t, s.exits(exitUsage, "start", "wave.yaml", "--corrections", "wave.xlsx").stderr.String(), `wave.xlsx, sheet second, line 1: there is no column "key"`)
	require.NoError(t, book.SetCellStr("second", "A1", "key"))
	require.NoError(t, book.Save())

	s.succeed("start", "wave.yaml", "--corrections", "wave.xlsx")
	d.approveStage("first", "second")
	d.approveStage("third")
	s.requireClean(d.finished(waveID), spec.Counts{Selected: 5, Loaded: 4, Skipped: 1})
	assert.Equal(t, "=ok", s.s4.Rows("ZSECOND")[0]["TEXT"])
	assert.Contains(t, s.succeed("keys", waveID).stdout.String(), "first,R/48/24,R/48/24\nsecond,S/1,S/1\nthird,A%2FB/C,A%2FB/C\nthird,A/B%2FC,A/B%2FC\n")
	assert.True(t, document[waveList](s.succeed("doubts", waveID, "--json")).Complete)
	assert.Len(t, document[reconcileResult](s.succeed("reconcile", waveID, "--json")).Migrations, 3)

	s.change(s.s4, "ZFIRST", sim.Row{"SUB": "47/24"}, sim.Row{"TEXT": "other"})
	assert.Contains(t, s.exits(exitNotClean, "reconcile", waveID).stdout.String(), "Different: 1 (R/47/24)\n    Correct them in the target and reconcile again, or: sapmigrate accept first.mock1")
	s.succeed("accept", "first.mock1", "R/47/24", "--by", "the test", "--reason", "agreed")
	assert.Contains(t, s.exits(exitNotClean, "release", "third.mock1", "A/B/C", "--by", "the test", "--reason", "gone").stdout.String(), "A/B/C can mean 2 keys")
	_, err := s.s4.Delete("ZFIRST", sim.Row{"SUB": "48/24"})
	require.NoError(t, err)
	assert.Contains(t, s.succeed("release", "first.mock1", "R/48/24", "--by", "the test", "--reason", "gone").stdout.String(), "Released by the test: 1")
	assert.NotContains(t, s.succeed("report", waveID, "--out", "-").stdout.String(), "%2F24")
}
