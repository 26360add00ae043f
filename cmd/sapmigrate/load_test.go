package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/sim/simtest"
	"github.com/sapmigrate/sapmigrate/spec"
)

func (s *site) addRates(count int) {
	rows := make([]sim.Row, count)
	for i := range rows {
		rows[i] = sim.Row{
			"RATE_ID": fmt.Sprint(1000 + 7*i), "LAND1": "DE", "AMOUNT": fmt.Sprintf("%d.%02d", i-count/2, i%100), "WAERS": "EUR",
			"MEINS": "ST", "VALID_FROM": "20240315", "DESCRIPTION": fmt.Sprintf("Größe; 钢 %d", i),
		}
	}
	require.NoError(s, s.ecc.Put("ZRATES", rows...))
}

func (s *site) change(system *simtest.System, table string, match, changes sim.Row) {
	s.Helper()
	changed, err := system.Update(table, match, changes)
	require.NoError(s, err)
	require.Positive(s, changed)
}

func TestTwentyFiveThousandRowsArriveWhole(t *testing.T) {
	s := newSite(t, 0, sim.Options{})
	s.addRates(25_000)
	// Small batches make the load span two child workflows.
	s.define("rates", "batch_size: 48")

	status := s.dev().migrate("rates.yaml")

	s.requireClean(status, spec.Counts{Selected: 25_000, Loaded: 25_000})
	require.Equal(t, s.ecc.Rows("ZRATES"), s.s4.Rows("ZRATES"))
	require.Equal(t, 521, status.Load.BatchesDone)
	require.Equal(t, spec.Tally{Attempted: 25_000, Succeeded: 25_000}, status.Load.Tally)
	require.NoDirExists(t, s.path(".sapmigrate/store/snapshots/"+status.RunID))
}

func TestWhatIsLoadedIsWhatWasApproved(t *testing.T) {
	s := newSite(t, 20, sim.Options{})
	s.define("rates")
	d := s.dev()
	approved := s.ecc.Rows("ZRATES")
	proposed := d.propose("rates.yaml")

	s.change(s.ecc, "ZRATES", sim.Row{"RATE_ID": "3"}, sim.Row{"AMOUNT": "999.99"})
	s.addRates(1)
	s.approve(proposed)

	s.requireClean(d.finished(proposed.ID), spec.Counts{Selected: 20, Loaded: 20})
	require.Equal(t, approved, s.s4.Rows("ZRATES"))
}

func TestOneBadRowCostsOneRow(t *testing.T) {
	s := newSite(t, 100, sim.Options{})
	s.define("rates")
	d := s.dev()
	s.s4.Intercept(func(call sim.Call) sim.Fault {
		for _, row := range call.Table("ROWS") {
			if row["RATE_ID"] == "0000000042" {
				return sim.Fault{Return: &sim.Message{Type: "A", ID: "ZR", Number: "007", Text: "Rate is blocked"}}
			}
		}
		return sim.Fault{}
	})

	status := d.migrate("rates.yaml")

	require.Equal(t, spec.Counts{Selected: 100, Loaded: 99, Rejected: 1}, status.Counts)
	require.Equal(t, spec.Partial, status.Status)
	require.Equal(t, spec.Match, status.Reconciliation.Status)
	require.Equal(t, []spec.RejectGroup{{Code: "ZR 007", Count: 1, Examples: []spec.Example{{Key: "0000000042", Text: "Rate is blocked"}}}}, status.Rejects)
	require.Equal(t, 99, s.s4.Count("ZRATES"))
	require.Contains(t, s.exits(exitNotClean, "status", status.ID).stdout.String(), "partial, reconciliation match")
}

func TestNoSecondRunLoadsAnythingTwice(t *testing.T) {
	s := newSite(t, 15, sim.Options{})
	s.define("business-partner")
	d := s.dev()
	s.requireClean(d.migrate("business-partner.yaml"), spec.Counts{Selected: 30, Loaded: 30})
	loaded, commits := s.s4.Rows("BUT000"), s.s4.Calls(commit)
	requireAllRefused := func(status spec.Status) {
		t.Helper()
		require.True(t, status.Preview.Ledger.New)
		require.Equal(t, spec.Counts{Selected: 30, Rejected: 30}, status.Counts)
		require.Equal(t, "already_in_target", status.Rejects[0].Code)
		require.Equal(t, spec.Failed, status.Status)
		require.NotEqual(t, spec.Match, status.Reconciliation.Status)
	}

	again := d.migrate("business-partner.yaml")
	s.requireClean(again, spec.Counts{Selected: 30, Skipped: 30})
	require.Equal(t, 30, again.Reconciliation.Matched)

	s.write("renamed.yaml", strings.Replace(s.read("business-partner.yaml"), "name: business-partner", "name: renamed", 1))
	requireAllRefused(d.migrate("renamed.yaml"))

	d.signal(os.Interrupt)
	require.NoError(t, os.RemoveAll(s.path(".sapmigrate")))
	requireAllRefused(s.dev().migrate("business-partner.yaml"))

	require.Equal(t, loaded, s.s4.Rows("BUT000"))
	require.Equal(t, commits, s.s4.Calls(commit))
}

func TestAValueChangedInTheTargetIsNamed(t *testing.T) {
	s := newSite(t, 10, sim.Options{})
	s.define("rates")
	d := s.dev()
	status := d.migrate("rates.yaml")
	require.Equal(t, spec.Match, document[audited](s.succeed("reconcile", status.ID, "--json")).Reconciliation.Status)
	sent := s.s4.Rows("ZRATES")[5]["AMOUNT"]

	s.change(s.s4, "ZRATES", sim.Row{"RATE_ID": "6"}, sim.Row{"AMOUNT": "0.01"})

	found := document[audited](s.exits(exitNotClean, "reconcile", status.ID, "--json")).Reconciliation
	require.Equal(t, spec.PartialMatch, found.Status)
	require.Equal(t, []spec.Difference{{Key: "0000000006", TargetKey: "0000000006", Table: "ZRATES", Field: "AMOUNT", Expected: sent, Found: "0.01"}}, found.Differences)

	d.signal(os.Interrupt)
	require.Contains(t, s.exits(exitNotClean, "reconcile", status.ID).stdout.String(), `0000000006: ZRATES field AMOUNT: sent "`+sent+`", found "0.01"`)
}

func TestAStatelessTargetStopsTheLoadAtItsFirstCommit(t *testing.T) {
	s := newSite(t, 50, sim.Options{Stateless: true})
	s.define("rates", "batch_size: 10")

	status := s.dev().migrate("rates.yaml")

	require.Equal(t, spec.Failed, status.Status)
	require.Equal(t, spec.Counts{Selected: 50, Pending: 50}, status.Counts)
	require.Contains(t, status.Error, "stateless")
	require.Equal(t, spec.Mismatch, status.Reconciliation.Status)
	require.Equal(t, 1, s.s4.Calls(commit))
	require.Zero(t, s.s4.Count("ZRATES"))
}

func TestALoadStopsItselfPastTheErrorLimit(t *testing.T) {
	s := newSite(t, 200, sim.Options{})
	s.define("rates", "batch_size: 10", "sessions: 1", "error_limit: {percent: 25, after: 20}")
	d := s.dev()
	s.s4.Intercept(func(call sim.Call) sim.Fault {
		if call.Function == loadRates && call.Ordinal > 3 {
			return sim.Fault{Return: &sim.Message{Type: "E", ID: "ZR", Number: "001", Text: "Period is closed"}}
		}
		return sim.Fault{}
	})

	status := d.migrate("rates.yaml")

	require.Equal(t, spec.Counts{Selected: 200, Loaded: 30, Rejected: 20, Pending: 150}, status.Counts)
	require.Contains(t, status.Error, "error_limit")
	require.Equal(t, spec.Partial, status.Status)
	require.Equal(t, spec.Match, status.Reconciliation.Status)
}

func TestTheTargetIsCheckedAgainAfterTheApproval(t *testing.T) {
	s := newSite(t, 5, sim.Options{})
	s.define("rates")
	d := s.dev("--no-worker")
	first := s.start("worker")
	proposed := d.propose("rates.yaml")
	require.Equal(t, exitClean, first.signal(os.Interrupt))

	production := simtest.Start(t, sim.Options{Kind: "s4", SystemID: "PRD"})
	s.name("S4", production.URL)
	s.start("worker")
	s.approve(proposed)

	status := d.finished(proposed.ID)
	require.Equal(t, spec.Failed, status.Status)
	require.Contains(t, status.Error, "the plan was made for s4 (S4H client 100), but this worker has s4 (PRD client 100)")
	require.Zero(t, production.Calls(loadRates)+s.s4.Calls(loadRates))
}

func TestATableThatChangesDuringTheWaitStopsTheLoad(t *testing.T) {
	s := newSite(t, 0, sim.Options{})
	fields := []sim.Field{{Name: "ID", Type: "CHAR", Length: 4, Key: true}, {Name: "NOTE", Type: "CHAR", Length: 20}}
	require.NoError(t, errors.Join(s.ecc.DefineTable("ZNOTES", fields...), s.s4.DefineTable("ZNOTES", fields...)))
	require.NoError(t, s.ecc.Put("ZNOTES", sim.Row{"ID": "A", "NOTE": "twenty letters long."}))
	s.write("notes.yaml", "{name: notes, source_system: ecc, source_table: ZNOTES, target_system: s4, target_table: ZNOTES, target_bapi: Z_LOAD_ZNOTES, bapi_table_param: ROWS}")
	d := s.dev()
	proposed := d.propose("notes.yaml")

	fields[1].Length = 10
	require.NoError(t, s.s4.DefineTable("ZNOTES", fields...))
	s.approve(proposed)

	require.Contains(t, d.finished(proposed.ID).Error, "ROWS-NOTE of Z_LOAD_ZNOTES was CHAR 20 at the dry run and is CHAR 10 now")
	require.Zero(t, s.s4.Calls("Z_LOAD_ZNOTES"))
}
