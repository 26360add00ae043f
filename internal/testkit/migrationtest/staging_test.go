package migrationtest

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/cockpit/staging/stagingtest"
	"github.com/sapmigrate/sapmigrate/internal/host/environment"
	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
	"github.com/sapmigrate/sapmigrate/spec"
)

// stage is a landscape whose systems are a staging schema, a folder and a database.
type stage struct {
	*landscape
	db           *stagingtest.Database
	folder       string
	root, nested string
}

func newStage(t *testing.T, db *stagingtest.Database) *stage {
	home := t.TempDir()
	s := &stage{landscape: &landscape{t: t}, db: db, folder: t.TempDir()}
	variables := environment.Variables{
		"SAPMIGRATE_LEDGER": backendtest.Ledger(t, home), "SAPMIGRATE_STORE": backendtest.Store(home), "SAPMIGRATE_CDR_URL": fileURL(s.folder),
	}
	maps.Copy(variables, db.Variables("cockpit"))
	maps.Copy(variables, db.Variables("legacy"))
	s.add(variables)
	return s
}

func (s *stage) set(variable, value string) { s.add(environment.Variables{variable: value}) }

// profitCenterStage holds the shipped samples.
func profitCenterStage(t *testing.T) *stage {
	t.Parallel()
	s := newStage(t, stagingtest.Empty(t))
	require.NoError(t, os.CopyFS(s.folder, os.DirFS("../../../examples/samples/profit-center")))
	script, err := os.ReadFile(filepath.Join(s.folder, "staging.sql"))
	require.NoError(t, err)
	s.db.Exec(string(script))
	s.root, s.nested = s.db.Table("S_CEPC"), s.db.Table("S_CEPC_BUKRS")
	return s
}

func (s *stage) edit(file, from, to string) {
	path := filepath.Join(s.folder, file)
	content, err := os.ReadFile(path)
	require.NoError(s.t, err)
	require.Contains(s.t, string(content), from)
	require.NoError(s.t, os.WriteFile(path, []byte(strings.Replace(string(content), from, to, 1)), 0o600))
}

func TestProfitCentersAreStagedOnceEach(t *testing.T) {
	s := profitCenterStage(t)
	def := s.example("profit-center")
	require.Empty(t, findings(s.inspect(def).Validation, "", spec.SeverityWarning))
	first := s.dryRun(def)
	require.Equal(t, 6, first.preview.TestRun.Tested)
	require.Empty(t, s.db.Rows("SELECT * FROM "+s.root))
	requireMatch(t, first.complete(), spec.Counts{Loaded: 6})
	requireMatch(t, s.migrate(def), spec.Counts{Skipped: 6})

	require.Equal(t, []string{
		"A000|0000001000|2015-01-01|2023-12-31|Hamburg|E|Pumps|NULL",
		"A000|0000001000|2024-01-01|9999-12-31|Hamburg|E|Pumps & drives|NULL",
		"A000|0000001100|2018-04-01|9999-12-31|Köln|D|Ventile|NULL",
		"A000|0000001200|2020-01-01|9999-12-31||||NULL",
		"A000|SERVICE|2019-07-01|9999-12-31|Denver|E|Field service|NULL",
		"B000|0000001000|2021-01-01|9999-12-31|大阪|J|商品|NULL",
	}, s.db.Rows(`SELECT "KOKRS", "PRCTR", "DATAB", "DATBI", "ORT01", "LANGU", "KTEXT", "NAME1" FROM `+s.root))
	require.Equal(t, []string{
		"A000|0000001000|2023-12-31|1010", "A000|0000001000|2023-12-31|1710", "A000|0000001000|9999-12-31|1010", "A000|0000001000|9999-12-31|1710",
		"A000|0000001100|9999-12-31|1010", "A000|0000001200|9999-12-31|1010", "B000|0000001000|9999-12-31|1510",
	}, s.db.Rows("SELECT * FROM "+s.nested))
}

func TestReplaceStagesAChangedProfitCenterAgain(t *testing.T) {
	s := profitCenterStage(t)
	def := s.example("profit-center")
	s.migrate(def)
	s.edit("CEPCT_00001.xml", "<KTEXT>Ventile<", "<KTEXT>Armaturen<")
	s.edit("CEPC_BUKRS_00001.xml", "<BUKRS>1510<", "<BUKRS>1520<")
	changed := func() []string {
		return s.db.Rows(`SELECT "KTEXT" FROM ` + s.root + ` WHERE "PRCTR" = '0000001100' UNION ALL SELECT "BUKRS" FROM ` + s.nested + ` WHERE "KOKRS" = 'B000'`)
	}
	unchanged := s.dryRun(def)
	require.Equal(t, 2, unchanged.preview.Delta.Changed.Count)
	requireMatch(t, unchanged.complete(), spec.Counts{Skipped: 6})
	require.Equal(t, []string{"1510", "Ventile"}, changed())

	def.Replace = true
	requireMatch(t, s.migrate(def), spec.Counts{Loaded: 2, Skipped: 4})
	require.Equal(t, []string{"1520", "Armaturen"}, changed())
}

func TestATamperedProfitCenterIsNoMatch(t *testing.T) {
	s := profitCenterStage(t)
	r := s.dryRun(s.example("profit-center"))
	r.complete()
	s.db.Exec(`UPDATE ` + s.root + ` SET "DATAB" = "DATAB" + 1 WHERE "KOKRS" = 'B000'`)
	s.db.Exec(`DELETE FROM ` + s.root + ` WHERE "PRCTR" = '0000001200'`)
	s.db.Exec(`DELETE FROM ` + s.nested + ` WHERE "PRCTR" = '0000001100'`)
	s.db.Exec(`INSERT INTO ` + s.nested + ` VALUES ('A000', 'SERVICE', '9999-12-31', '1010')`)
	report := r.reconcile().Reconciliation
	require.NotEqual(t, spec.Match, report.Status)
	require.Equal(t, []int{2, 1, 3}, []int{report.Matched, report.Missing.Count, report.Different.Count})
}

const invoicesYAML = `
name: invoices
source_system: legacy
source_table: INVOICES
key_fields: [ID]
target_system: cockpit
target_object: Z_INVOICE
target_table: S_HEAD
batch_size: 4
children:
  - {name: items, source_table: ITEMS, join: {ID: ID}, target_table: S_ITEM}`

// invoiceStage has ten invoices in a database, and staging tables without keys that hold dates as text.
func invoiceStage(t *testing.T) (*stage, spec.Definition) {
	t.Parallel()
	s := newStage(t, stagingtest.New(t))
	s.db.Exec(`CREATE TABLE invoices AS SELECT id, date '2024-02-27' + nullif(id, 1) AS day FROM generate_series(1, 10) id;
		CREATE VIEW items AS SELECT id, (id * 1234567890123456.78 * sign)::numeric(23,2) AS amount FROM invoices, unnest(ARRAY[1, -1, -1]) sign WHERE id < 10`)
	s.addProject("M01")
	return s, s.define(invoicesYAML)
}

func (s *stage) addProject(project string) {
	s.root = s.db.AddStructure(project, "Z_INVOICE_"+project, "S_HEAD", `"ID" int, "DAY" varchar(8)`)
	s.nested = s.db.AddStructure(project, "Z_INVOICE_"+project, "S_ITEM", `"ID" int, "AMOUNT" numeric(31,3)`)
}

func (s *stage) requireInvoicesStaged() {
	s.t.Helper()
	require.Equal(s.t, s.db.Rows(`SELECT id, coalesce(to_char(day, 'YYYYMMDD'), '00000000') FROM invoices`), s.db.Rows("SELECT * FROM "+s.root))
	require.Equal(s.t, s.db.Rows(`SELECT id, amount::numeric(31,3) FROM items`), s.db.Rows("SELECT * FROM "+s.nested))
}

func TestStagingTablesWithoutKeysTakeEachObjectOnce(t *testing.T) {
	s, def := invoiceStage(t)
	r := s.dryRun(def)
	requireMatch(t, r.complete(), spec.Counts{Loaded: 10})
	def.Name = "renamed"
	require.Equal(t, readback.CodeInTarget, causes(s.migrate(def).Rejects)["1"])
	s.requireInvoicesStaged()

	s.db.Exec("INSERT INTO " + s.root + " SELECT * FROM " + s.root + ` WHERE "ID" = 2`)
	s.db.Exec("INSERT INTO " + s.nested + " SELECT * FROM " + s.nested + ` WHERE "ID" = 3 LIMIT 1`)
	report := r.reconcile().Reconciliation
	require.Equal(t, []int{8, 1, 1}, []int{report.Matched, report.Duplicated.Count, report.Different.Count})
}

func TestEachProjectHasItsOwnLedgerAndPlan(t *testing.T) {
	s, def := invoiceStage(t)
	first := s.dryRun(def)
	requireMatch(t, first.complete(), spec.Counts{Loaded: 10})
	s.addProject("M02")
	s.set("SAPMIGRATE_COCKPIT_URL", s.db.URL+"&project=M02")
	_, err := first.plan.Connect(t.Context(), s.env.Systems())
	require.ErrorContains(t, err, "project M02")
	requireMatch(t, s.migrate(def), spec.Counts{Loaded: 10})
	s.requireInvoicesStaged()
}

func TestARowThatTheDatabaseRefusesRejectsItsObjectAlone(t *testing.T) {
	s, def := invoiceStage(t)
	s.db.Exec("ALTER TABLE " + s.nested + ` ADD CHECK ("ID" <> 2)`)
	r := s.dryRun(def)
	require.Equal(t, 1, r.preview.Counts.Rejected)
	s.db.Exec("ALTER TABLE " + s.nested + ` ADD CHECK ("ID" <> 7)`)
	audit := r.complete()
	requireMatch(t, audit, spec.Counts{Loaded: 8, Rejected: 2})
	require.Equal(t, map[string]string{"2": "SQL 23514", "7": "SQL 23514"}, causes(audit.Rejects))
	require.Empty(t, s.db.Rows("SELECT * FROM "+s.root+` WHERE "ID" IN (2, 7)`))
}

func TestValidationBlocksWhatStagingTablesWouldRefuse(t *testing.T) {
	s, def := invoiceStage(t)
	s.db.Exec("ALTER TABLE " + s.root + ` ADD "BUKRS" varchar(4) NOT NULL`)
	blocking := func() string { return findings(s.inspect(def).Validation, "", spec.SeverityError) }
	require.Contains(t, blocking(), "structure S_HEAD: nothing is mapped to BUKRS")
	def = s.define(invoicesYAML, "field_mapping: [{target_field: BUKRS, value: ''}]")
	require.Empty(t, blocking())
	s.db.Exec("ALTER TABLE " + s.root + ` RENAME "ID" TO "NUMBER"`)
	require.Contains(t, blocking(), "it has no primary key: set key_fields")
}

func TestAmountsOfAnSAPSchemaAreStagedAsRealOnes(t *testing.T) {
	t.Parallel()
	s := newStage(t, stagingtest.New(t))
	s.db.Exec(`CREATE TABLE vbak (mandt varchar(3), vbeln varchar(10), netwr numeric(15,2), waerk varchar(5), PRIMARY KEY (mandt, vbeln));
		INSERT INTO vbak VALUES ('100', '1', 45.00, 'JPY'), ('100', '2', 45.00, 'EUR'), ('200', '1', 1, 'EUR');
		CREATE TABLE tcurx AS SELECT 'JPY'::varchar(5) AS currkey, 0 AS currdec;
		CREATE TABLE dd03l (tabname text, fieldname text, as4local text, datatype text, reftable text, reffield text);
		INSERT INTO dd03l VALUES ('VBAK', 'NETWR', 'A', 'CURR', 'VBAK', 'WAERK'), ('VBAK', 'NETWR', 'N', 'CURR', 'T001', 'WAERS')`)
	table := s.db.AddStructure("M01", "Z_ORDER_M01", "S_VBAK", `"VBELN" varchar(10) PRIMARY KEY, "NETWR" numeric(23,4), "WAERK" varchar(5)`)
	s.set("SAPMIGRATE_LEGACY_URL", s.db.URL+"&client=100")
	def := s.define("{name: orders, source_system: legacy, source_table: VBAK, target_system: cockpit, target_object: Z_ORDER, target_table: S_VBAK}")
	require.Equal(t, map[string]string{"1": "currency_decimals"}, causes(s.dryRun(def).preview.Rejects))
	def.FieldMapping = []spec.FieldMapping{{SourceField: "NETWR", Transform: []spec.Transform{{Type: "currency_amount", Config: spec.TransformConfig{CurrencyField: "WAERK"}}}}}
	requireMatch(t, s.migrate(def), spec.Counts{Loaded: 2})
	require.Equal(t, []string{"1|4500.0000|JPY", "2|45.0000|EUR"}, s.db.Rows("SELECT * FROM "+table))
}

// answerLosing is a writer whose commits are saved, and then reported as unanswered.
type answerLosing struct{ system.Writer }

type unansweredUnit struct{ system.Unit }

func (w answerLosing) Begin(ctx context.Context) (system.Unit, error) {
	unit, err := w.Writer.Begin(ctx)
	return unansweredUnit{unit}, err
}

func (u unansweredUnit) Commit(ctx context.Context) (system.Answer, error) {
	_, err := u.Unit.Commit(ctx)
	return system.Answer{}, errors.Join(err, errors.New("the connection was lost"))
}

func TestALostAnswerStagesNothingTwice(t *testing.T) {
	s, def := invoiceStage(t)
	r := s.dryRun(def).approve()
	r.loader.Writer = answerLosing{r.loader.Writer}
	require.ErrorContains(t, r.attempt(), "got no answer")
	requireMatch(t, r.complete(), spec.Counts{Loaded: 10})
	s.requireInvoicesStaged()
}
