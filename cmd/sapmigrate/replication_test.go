package main

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

// replicating writes the shipped replication, and names its lake.
func (s *sandbox) replicating(more ...string) {
	s.define("replication", more...)
	s.write(".env", s.read(".env.example"))
}

func TestAReplicationSurvivesACrashAndFollowsChanges(t *testing.T) {
	s := newSandbox(t, 12, sim.Options{})
	s.replicating("timeouts: {heartbeat: 4s}", "page_size: 5", "sessions: 1")
	require.Contains(t, s.succeed("validate", "replication.yaml").stdout.String(), "Validation: passed")
	reading, pages := newGate(t), 0
	s.ecc.Intercept(func(call sim.Call) sim.Fault {
		if call.Value("QUERY_TABLE") == "MARA" && call.Value("ROWCOUNT") == "0" {
			pages++
			if pages == 2 {
				return sim.Fault{BeforeAnswer: reading.hold}
			}
		}
		return sim.Fault{}
	})
	crashing := s.start("run", "replication.yaml")
	s.awaitGate(reading)
	crashing.signal(os.Kill)
	reading.open()
	s.exits(exitUsage, "read", "lake", "MARA")
	require.Contains(t, s.succeed("run", "replication.yaml").stdout.String(), "12 read: 12 loaded")

	const fields = "MANDT,MATNR,ERSDA,MATKL,NTGEW"
	_, err := s.ecc.Delete("MARA", sim.Row{"MATNR": "000000000000100002"})
	require.NoError(t, err)
	require.NoError(t, s.ecc.Put("CDHDR", sim.Row{"OBJECTCLAS": "MATERIAL", "OBJECTID": "000000000000100002", "CHANGENR": "99", "UDATE": time.Now().UTC().Format("20060102")}))
	status := document[spec.Status](s.succeed("run", "replication.yaml", "--json"))
	require.Equal(t, []int{1, 11, 2}, []int{status.Replication.Deleted, status.Replication.Rows, status.Replication.Version})
	require.Equal(t, s.succeed("read", "ecc", "MARA", "--fields", fields).stdout.String(), s.succeed("read", "lake", "mara", "--fields", fields).stdout.String())
	require.Contains(t, s.succeed("list").stdout.String(), "materials.replication")
	require.Contains(t, s.exits(exitNotClean, "keys", "materials.replication").stderr.String(), "materials.replication is a replication")
	require.Contains(t, s.exits(exitUsage, "run", "replication.yaml", "--cycle", "mock1").stderr.String(), "neither cycles nor corrections")
}

func TestAMigrationsFiltersHaveTheDayOfTheRun(t *testing.T) {
	s := newSandbox(t, 0, sim.Options{})
	now := time.Now().UTC()
	for i, day := range []time.Time{now.AddDate(0, 0, -40), now.AddDate(0, 0, -5), now} {
		require.NoError(t, s.ecc.Put("ZRATES", sim.Row{"RATE_ID": string(rune('1' + i)), "VALID_FROM": day.Format("20060102")}))
	}
	const recent = "VALID_FROM BETWEEN [ADDMONTH([TODAY],-1)] AND '[ADDDAY([TODAY],-3)]'"
	s.write("rates.yaml", `{name: rates, source_system: ecc, source_table: ZRATES, target_system: s4, target_table: ZRATES,
 target_bapi: Z_LOAD_ZRATES, bapi_table_param: ROWS, source_filters: "`+recent+`"}`)
	require.Equal(t, 1, document[spec.Status](s.succeed("run", "rates.yaml", "--dry-run", "--json")).Counts.Selected)
	require.Equal(t, "RATE_ID\n0000000002\n", s.succeed("read", "ecc", "ZRATES", "--fields", "RATE_ID", "--where", recent).stdout.String())
}
