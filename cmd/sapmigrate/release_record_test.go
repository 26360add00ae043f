package main

import (
	"database/sql"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"go.temporal.io/api/namespace/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/sapmigrate/sapmigrate/examples"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/sim/simtest"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
	"github.com/sapmigrate/sapmigrate/spec"
)

// century keeps the recording from ageing: no approval expires, and Temporal deletes no run that has ended.
const century = 100 * 365 * 24 * time.Hour

var recordedTimeouts = fmt.Sprintf("timeouts: {approval: %s, heartbeat: 4s, commit: 4s, settle: 500ms}\n", century)

// The recorded runs use only what a real S/4HANA takes too, so that a stricter simulator still takes them.
const (
	recordedPartners = `name: %[1]s
source_system: ecc
source_table: %[2]s
target_system: s4
target_table: BUT000
target_bapi: BAPI_BUPA_CREATE_FROM_DATA
bapi:
  key_from: {PARTNER: BUSINESSPARTNER}
  legacy_reference: BPEXT
batch_size: 6
sessions: 2
field_mapping:
  - {value: "2", bapi_field: PARTNERCATEGORY, target_field: TYPE}
  - {value: "0001", bapi_field: PARTNERGROUP, target_field: BU_GROUP}
  - source_field: %[3]s
    bapi_field: CENTRALDATA-PARTNEREXTERNAL
    target_field: BPEXT
    transform: {type: custom_expression, config: {sql: "'%[2]s-' || %[3]s"}}
  - {source_field: NAME1, bapi_field: CENTRALDATAORGANIZATION-NAME1, target_field: NAME_ORG1}
children:
  - name: address
    target_table: ADRC
    target_via: {table: BUT020, join: {PARTNER: PARTNER}}
    target_join: {ADDRNUMBER: ADDRNUMBER}
    field_mapping:
      - {source_field: ORT01, bapi_field: ADDRESSDATA-CITY, target_field: CITY1}
      - {source_field: PSTLZ, bapi_field: ADDRESSDATA-POSTL_COD1, target_field: POST_CODE1}
      - {source_field: LAND1, bapi_field: ADDRESSDATA-COUNTRY, target_field: COUNTRY}
`
	recordedBanks = `name: banks
source_system: ecc
source_table: BNKA
target_system: s4
target_table: BNKA
target_bapi: BAPI_BANK_CREATE
sessions: 1
field_mapping:
  - {source_field: BANKS, bapi_field: BANK_CTRY, target_field: BANKS}
  - {source_field: BANKL, bapi_field: BANK_KEY, target_field: BANKL}
  - {source_field: BANKA, bapi_field: BANK_ADDRESS-BANK_NAME, target_field: BANKA}
  - {source_field: ORT01, bapi_field: BANK_ADDRESS-CITY, target_field: ORT01}
`
	recordedRates = `name: %s
source_system: ecc
source_table: ZRATES
source_filters: ["RATE_ID BETWEEN '%010d' AND '%010d'"]
target_system: s4
target_table: ZRATES
target_bapi: Z_LOAD_ZRATES
bapi_table_param: ROWS
field_mapping:
  - {source_field: MEINS, target_field: MEINS, transform: unit}
`
	recordedWave = "kind: wave\nname: %s\nmigrations:\n  - {file: %[2]s.yaml}\n  - {file: %[3]s.yaml, depends_on: [%[2]s]}\n"
)

// TestRecordRelease writes what TestWhatUsersStoredWithAReleaseGoesOn takes to its end.
func TestRecordRelease(t *testing.T) {
	release, workplace := os.Getenv("RECORD_RELEASE"), os.Getenv("RECORD_IN")
	if release == "" {
		t.Skip("make record-release runs this")
	}
	out := filepath.Join(release, ledgerKind())
	require.NoDirExists(t, out, "a release is recorded once")
	s := newSandbox(t, releaseObjects, sim.Options{})
	// Runs keep the paths of their ledger and store, so they are recorded in a folder with a neutral name.
	require.NoError(t, os.Mkdir(workplace, 0o700))
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(workplace)) })
	s.folder = workplace
	ledger := s.useReleaseFolder()
	s.writeRecordedDefinitions()

	d := s.dev()
	_, err := d.temporal.WorkflowService().UpdateNamespace(t.Context(), &workflowservice.UpdateNamespaceRequest{
		Namespace: client.DefaultNamespace, Config: &namespace.NamespaceConfig{WorkflowExecutionRetentionTtl: durationpb.New(century)},
	})
	require.NoError(t, err)
	// A server that starts again reads the new retention at once.
	d.signal(os.Interrupt)
	d = s.dev()

	d.recordEndedWave()
	d.recordObjectInDoubt()
	s.succeed("run", "replication.yaml")
	s.succeed("schedule", "create", "scheduled.yaml", "--at", "2099-01-09 22:00", "--time-zone", "Europe/Berlin")
	s.write("schedules.json", s.succeed("schedule", "list", "--json").stdout.String())
	s.write("suppliers.status.json", s.succeed("status", d.propose("suppliers.yaml").ID, "--json").stdout.String())
	s.succeed("start", "open-wave.yaml")
	d.await("open-wave.default", inState(spec.StateAwaitingApproval))
	d.recordKillInMidLoad()

	s.saveTables("ecc", s.ecc, "KNA1", "LFA1", "BNKA", "ZRATES", "MARA", "CDHDR", "CDPOS")
	s.saveTables("s4", s.s4, "BUT000", "BUT020", "ADRC", "BNKA", "ZRATES")
	s.saveDatabases(ledger)
	require.NoError(t, os.CopyFS(out, os.DirFS(s.folder)))
	if !backendtest.Uses("postgres") {
		recordExamples(t, filepath.Join(release, "examples"))
	}
}

func recordExamples(t *testing.T, folder string) {
	require.NoError(t, os.CopyFS(folder, examples.Files))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "fingerprints.txt"), []byte(fingerprintsIn(t, folder)), 0o644))
}

func (s *sandbox) writeRecordedDefinitions() {
	for name, text := range map[string]string{
		"suppliers":  fmt.Sprintf(recordedPartners, "suppliers", "LFA1", "LIFNR"),
		"customers":  fmt.Sprintf(recordedPartners, "customers", "KNA1", "KUNNR"),
		"banks":      recordedBanks,
		"rates":      fmt.Sprintf(recordedRates, "rates", 1, 6),
		"more-rates": fmt.Sprintf(recordedRates, "more-rates", 7, 8),
		"first":      fmt.Sprintf(recordedRates, "first", 9, 10),
		"second":     fmt.Sprintf(recordedRates, "second", 11, 11),
		"scheduled":  fmt.Sprintf(recordedRates, "scheduled", 12, 12),
	} {
		s.write(name+".yaml", text+recordedTimeouts)
	}
	s.write("ended-wave.yaml", fmt.Sprintf(recordedWave, "ended-wave", "rates", "more-rates"))
	s.write("open-wave.yaml", fmt.Sprintf(recordedWave, "open-wave", "first", "second"))
	replication, err := examples.Files.ReadFile("replication.yaml")
	require.NoError(s, err)
	s.write("replication.yaml", string(replication))
}

// recordEndedWave runs a wave with two rejects, and again with one of them corrected. The other is corrected in a workbook that no run has seen.
func (d *server) recordEndedWave() {
	d.change(d.ecc, "ZRATES", sim.Row{"RATE_ID": "0000000002"}, sim.Row{"MEINS": "U1"})
	d.change(d.ecc, "ZRATES", sim.Row{"RATE_ID": "0000000003"}, sim.Row{"MEINS": "U2"})
	require.Equal(d, spec.Counts{Selected: 8, Loaded: 6, Rejected: 2}, d.migrateWave("ended-wave").Counts)
	d.correctUnit("U1")
	require.Equal(d, spec.Counts{Selected: 8, Loaded: 1, Skipped: 6, Rejected: 1}, d.migrateWave("ended-wave", "--corrections", "rejects.xlsx").Counts)
	d.correctUnit("U2")
	d.write("ended-wave.report.json", d.succeed("report", "ended-wave.default", "--json").stdout.String())
}

func (s *sandbox) correctUnit(unit string) {
	require.NoError(s, os.RemoveAll(s.path("rejects.xlsx")))
	s.succeed("rejects", "rates.default", "--out", "rejects.xlsx")
	book, err := excelize.OpenFile(s.path("rejects.xlsx"))
	require.NoError(s, err)
	cells, err := book.SearchSheet("rejects", unit)
	require.NoError(s, err)
	require.Len(s, cells, 1)
	require.NoError(s, book.SetCellStr("rejects", cells[0], "KG"))
	require.NoError(s, book.Save())
}

// recordObjectInDoubt loses the answer to a commit, and edits the bank before the run looks for it.
func (d *server) recordObjectInDoubt() {
	bank := d.ecc.Rows("BNKA")[1]
	d.onCommit(d.s4.Calls(commit)+2, sim.Fault{DropAnswer: true, BeforeAnswer: func() {
		_, _ = d.s4.Update("BNKA", sim.Row{"BANKS": bank["BANKS"], "BANKL": bank["BANKL"]}, sim.Row{"ORT01": editedCity}) // the counts show if this fails
	}})
	require.Equal(d, spec.Counts{Selected: releaseObjects, Loaded: releaseObjects - 1, InDoubt: 1}, d.migrate("banks.yaml").Counts)
}

// recordKillInMidLoad leaves two commits open: SAP has saved one, and never gets the other.
func (d *server) recordKillInMidLoad() {
	saved, lost, before := newGate(d.T), newGate(d.T), d.s4.Calls(commit)
	d.s4.Intercept(func(call sim.Call) sim.Fault {
		switch {
		case call.Function == commit && call.Ordinal == before+3:
			return sim.Fault{BeforeAnswer: saved.hold}
		case call.Function == commit && call.Ordinal == before+4:
			lost.hold()
			return sim.Fault{DropRequest: true}
		}
		return sim.Fault{}
	})
	d.approve(d.propose("customers.yaml"))
	d.awaitGate(saved)
	d.awaitGate(lost)
	d.signal(os.Kill)
	require.Equal(d, 3, d.s4.Count("BUT000"))
}

// saveTables writes tables as `sapmigrate sim --data` reads them.
func (s *sandbox) saveTables(folder string, system *simtest.System, tables ...string) {
	require.NoError(s, os.Mkdir(s.path(folder), 0o700))
	for _, table := range tables {
		rows := system.Rows(table)
		lines := [][]string{slices.Sorted(maps.Keys(rows[0]))}
		for _, row := range rows {
			var line []string
			for _, field := range lines[0] {
				line = append(line, row[field])
			}
			lines = append(lines, line)
		}
		var text strings.Builder
		require.NoError(s, csv.NewWriter(&text).WriteAll(lines))
		s.write(filepath.Join(folder, table+".csv"), text.String())
	}
}

// psqlOnly matches the comments of a dump, and the commands that only psql understands.
var psqlOnly = regexp.MustCompile(`(?m)^(\\.*|--.*|)\n`)

// saveDatabases leaves each database as one small file, and removes what only a running server needs.
func (s *sandbox) saveDatabases(ledger string) {
	files := []string{s.path("home/temporal/temporal.db")}
	if backendtest.Uses("postgres") {
		dump, err := exec.Command("pg_dump", "--no-owner", "--no-privileges", "--inserts", ledger).Output()
		require.NoError(s, err)
		s.write("ledger.sql", psqlOnly.ReplaceAllString(string(dump), ""))
	} else {
		files = append(files, ledger)
	}
	for _, file := range files {
		db, err := sql.Open("sqlite", file)
		require.NoError(s, err)
		_, err = db.ExecContext(s.Context(), "VACUUM")
		require.NoError(s, err)
		require.NoError(s, db.Close())
	}
	for _, name := range []string{"ledger.db-locks", "temporal/endpoints.json", "temporal/endpoints.lock", "temporal/owner.lock"} {
		require.NoError(s, os.RemoveAll(filepath.Join(s.path("home"), name)))
	}
}
