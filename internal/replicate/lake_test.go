package replicate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sapmigrate/sapmigrate/internal/replicate/lake"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

const comparing = "incremental: {mode: compare}"

func TestASnapshotReplacesTheTableAndLogsWhatIsGone(t *testing.T) {
	s := newSite(t)
	def := s.define()
	assert.Equal(t, 1, s.run(def, "").Version)
	s.put("ZITEMS", "ID=A NET=-123456789012345678901.50 ERDAT=00010101 AEZET=240000 TEXT=·商品", "ID=B")
	s.run(def, "2L")
	s.requireInStep("lake")
	s.remove("ZITEMS", "ID=B")
	assert.Equal(t, 1, s.run(def, "1L 1D").Rows)
	s.requireInStep("lake")
	assert.Equal(t, []string{"A|L|", "B|L|", "A|L|", "B|D|X"}, s.read("lake", "ZITEMS/CHANGES", "ID", "OPERATION_FLAG", "IS_DELETED"))
	assert.Equal(t, []string{"100|A|00| 商品|-123456789012345678901.50|0001-01-01|NULL|23:59:59.999999"}, s.query("FROM @ZITEMS/current"))
}

func TestComparisonLogsOnlyDifferences(t *testing.T) {
	s := newSite(t)
	def := s.define(comparing, "target_system: far")
	s.put("ZITEMS", "ID=A", "ID=B TEXT=old", "ID=C")
	s.run(def, "3L")
	assert.Equal(t, 1, s.run(def, "").Version)
	s.put("ZITEMS", "ID=A AEDAT=20240101", "ID=D")
	s.remove("ZITEMS", "ID=B")
	def.DryRun = true
	assert.Equal(t, 1, s.run(def, "1I 1U 1D").Version)
	def.DryRun = false
	assert.Equal(t, 1, s.run(def, "1I 1U 1D").Unchanged)
	s.requireInStep("far")
	assert.Equal(t, []string{"A||U", "B|old|D", "D||I"}, s.read("far", "ZITEMS/CHANGES", "ID", "TEXT", "OPERATION_FLAG")[3:])
}

func TestAttemptsOfOneRunCommitOnce(t *testing.T) {
	s := newSite(t)
	def := s.define("target_system: far")
	s.put("ZITEMS", "ID=A", "ID=B")
	run, err := s.extract(def)
	require.NoError(t, err)
	rival, err := s.extract(def)
	require.NoError(t, err)
	var attempts errgroup.Group
	for range 3 {
		attempts.Go(func() error {
			result, err := run.apply()
			assert.Equal(t, 2, result.Loaded)
			return err
		})
	}
	require.NoError(t, attempts.Wait())
	_, err = rival.apply()
	require.ErrorIs(t, err, lake.ErrOvertaken)
	assert.Len(t, s.read("far", "ZITEMS/CHANGES"), 2)

	s.remove("ZITEMS", "ID=B")
	s.run(def, "1L 1D")
	_, err = run.apply()
	require.NoError(t, err)
	s.requireInStep("far")
}

// obstruct makes writing below a folder of the lake fail until it is undone.
func (s *site) obstruct(name string) (undo func()) {
	path := filepath.Join(s.lake, name)
	require.NoError(s, os.MkdirAll(filepath.Join(path, "x"), 0o700))
	return func() { require.NoError(s, os.RemoveAll(path)) }
}

func TestARunThatStopsAroundItsCommitLosesAndRepeatsNothing(t *testing.T) {
	s := newSite(t)
	def := s.define("incremental: {mode: fields, fields: AEDAT}")
	s.put("ZITEMS", "ID=A AEDAT=20240101")
	s.run(def, "1L")
	s.put("ZITEMS", "ID=B AEDAT=20240102", "ID=C AEDAT=20240103")

	undo := s.obstruct("ZITEMS/_commits/0000000002.json")
	s.refused(def, "")
	assert.Len(t, s.read("lake", "ZITEMS"), 1)
	assert.Equal(t, []string{"A"}, s.query("SELECT ID FROM @ZITEMS/changes"))
	undo()

	undo = s.obstruct("ZITEMS/changes/0000000002-00000.parquet")
	s.refused(def, "0000000002-00000.parquet")
	undo()
	s.requireInStep("lake")
	assert.Len(t, s.read("lake", "ZITEMS/CHANGES"), 3)
	assert.Equal(t, []string{"A"}, s.query("SELECT ID FROM @ZITEMS/current"))

	assert.Equal(t, 1, s.run(def, "").Read)
	for _, folder := range []string{"current", "changes"} {
		assert.Equal(t, []string{"A", "B", "C"}, s.query("SELECT ID FROM @ZITEMS/"+folder+" ORDER BY 1"))
	}
	kept, err := os.ReadDir(filepath.Join(s.lake, "ZITEMS/_data"))
	require.NoError(t, err)
	assert.Len(t, kept, 6, "two commits have three files each")
}

func TestATableIsNotTakenFromItsOwner(t *testing.T) {
	s := newSite(t)
	s.put("ZITEMS", "ID=A", "ID=A POS=1")
	s.run(s.define(comparing), "2L")
	s.refused(s.define("name: other"), "the table belongs to the replication items")
	s.refused(s.define("key_fields: [ID, POS]"), "the table's key would change")
	s.refused(s.define("key_fields: ID", "reset: true"), "several rows have the key A")
	s.run(s.define(comparing, "name: other", "reset: true"), "")
	s.run(s.define(comparing, "name: other"), "")

	require.NoError(t, os.CopyFS(filepath.Join(s.lake, "MINE"), os.DirFS(filepath.Join(s.lake, "ZITEMS/current"))))
	s.refused(s.define("target_table: mine", "reset: true"), "which no replication has written")
	s.refused(s.define("target_system: ecc"), "Set target_system to a folder, a bucket or BigQuery")
}

func TestOptionsShapeTheFiles(t *testing.T) {
	s := newSite(t)
	for i := range 5 {
		s.put("ZITEMS", fmt.Sprintf("ID=%d TEXT=secret", i))
	}
	s.ecc.Intercept(func(call sim.Call) sim.Fault {
		assert.False(t, slices.ContainsFunc(call.Table("FIELDS"), func(row sim.Row) bool { return row["FIELDNAME"] == "TEXT" }))
		return sim.Fault{}
	})
	def := s.define(comparing, "drop_columns: text", "run_time_column: at", "row_number_column: nr", "rows_per_file: 2", "page_size: 2")
	s.run(def, "5L")
	assert.Equal(t, []string{"1", "2", "2"}, s.query("SELECT count(*) FROM @ZITEMS/current GROUP BY filename ORDER BY 1"))
	assert.Equal(t, "4|20250102030405.000000|5", s.read("lake", "ZITEMS", "ID", "AT", "NR")[4])
	for i := range 3 {
		s.remove("ZITEMS", fmt.Sprint("ID=", i))
	}
	s.run(def, "3D")
	assert.Equal(t, []string{"3|4", "4|5"}, s.query("SELECT ID, nr FROM @ZITEMS/current ORDER BY 1"))
	s.refused(s.define("drop_columns: ID"), "ID is in the key")
}

func TestASchemaChangesOnlyWhereItMay(t *testing.T) {
	s := newSite(t)
	def := s.define("incremental: {mode: fields, fields: AEDAT}")
	s.put("ZITEMS", "ID=A AEDAT=20240101", "ID=B AEDAT=20240102")
	s.run(def, "2L")
	s.defineItems(sim.Field{Name: "ZZNEW", Type: "CHAR", Length: 3})
	s.put("ZITEMS", "ID=A AEDAT=20240101 ZZNEW=x", "ID=B AEDAT=20240102")
	s.refused(def, "ZZNEW is new")
	def.SchemaChanges = spec.SchemaAllow
	s.run(def, "2U")
	assert.Equal(t, []string{"A|", "B|", "A|x", "B|"}, s.read("lake", "ZITEMS/CHANGES", "ID", "ZZNEW"))

	def.SchemaChanges, def.DropColumns = spec.SchemaRefuse, []string{"ZZNEW"}
	s.run(def, "")
	assert.NotContains(t, s.query("SELECT column_name FROM (DESCRIBE FROM @ZITEMS/current)"), "ZZNEW")
}

func TestWhatCannotBeParsedIsAnErrorANullOrText(t *testing.T) {
	s := newSite(t)
	s.write("ZITEMS.csv", "MANDT,ID,POS,NET,ERDAT,AEZET", "100,A,01,1.0055,20240231,256000", "100,B,01,12.50-,2024-02-29,13:50:33", "100,C,01,1e3,,")
	from := []string{"source_system: slt", "dictionary_system: ecc"}
	s.refused(s.define(from...), "row 100/A/01: field NET is DEC 23,2, but has the value '1.0055'")
	assert.Equal(t, 4, s.run(s.define(append(from, "unparseable: set_null")...), "3L").Nulled)
	assert.Equal(t, []string{"NULL|NULL|NULL", "-12.50|2024-02-29|13:50:33", "NULL|NULL|00:00:00"}, s.query("SELECT NET, ERDAT, AEZET FROM @ZITEMS/current ORDER BY ID"))
	s.run(s.define(append(from, "unparseable: text")...), "3L")
	assert.Equal(t, "1.0055|20240231|256000", s.read("lake", "ZITEMS", "NET", "ERDAT", "AEZET")[0])
	s.refused(s.define(append(from, "unparseable: set_null", "key_fields: ERDAT", "reset: true")...), "field ERDAT is DATS 8, but has the value '20240231'")
}

func TestCellsAreReadByTheirBorrowedTypes(t *testing.T) {
	s := newSite(t)
	s.write("ZITEMS.csv", "MANDT;ID;POS;NET;ERDAT;ODQ_NOTE", "100;A;1.0;1.230;27.05.2016;007", "100;B;1;1.234,50;31.12.2016;", "100;C;1;1;31.12.2015;")
	from := []string{"source_system: slt", "dictionary_system: ecc", "source_filters: ERDAT >= '20160101'"}
	s.refused(s.define(from...), `column NET: "1.230" is 1.230 with a decimal point and 1230 with a decimal comma`)
	s.run(s.define(append(from, "spreadsheet: {decimal_mark: comma}")...), "2L")
	assert.Equal(t, []string{"01|1230.00|2016-05-27|007", "01|1234.50|2016-12-31|"}, s.query("SELECT POS, NET, ERDAT, ODQ_NOTE FROM @ZITEMS/current ORDER BY ID"))
}

func (s *site) defineWide() {
	require.NoError(s, s.ecc.DefineTable("/GOOG/WIDE",
		sim.Field{Name: "MANDT", Type: "CLNT", Key: true}, sim.Field{Name: "DATBI", Type: "DATS", Key: true}, sim.Field{Name: "/GOOG/TEST", Type: "NUMC", Length: 3},
		sim.Field{Name: "/1X/TEXT", Type: "CHAR", Length: 3}, sim.Field{Name: "UZEIT", Type: "TIMS"}, sim.Field{Name: "NET", Type: "DEC", Length: 13, Decimals: 2},
		sim.Field{Name: "RATE", Type: "DEC", Length: 17, Decimals: 14}, sim.Field{Name: "N", Type: "INT4"}, sim.Field{Name: "F", Type: "FLTP"},
		sim.Field{Name: "GUID", Type: "RAW", Length: 2}, sim.Field{Name: "NOTE", Type: "STRG"}))
	s.put("/GOOG/WIDE", "", "DATBI=99991231 /GOOG/TEST=7 UZEIT=135033 NET=-0.05 RATE=0.00000000000001 N=-3 F=0.1 GUID=00FF NOTE=a·")
}

func TestEveryTypeReadsBackAsTheSourceHasIt(t *testing.T) {
	s := newSite(t)
	s.defineWide()
	def := s.define(comparing, "source_table: /GOOG/WIDE")
	s.run(def, "2L")
	s.run(def, "")
	assert.ElementsMatch(t, s.read("ecc", "/GOOG/WIDE"), s.read("lake", "/GOOG/WIDE"))
}

func TestTheCortexLayoutMeetsTheRawLayersRequirements(t *testing.T) {
	s := newSite(t)
	s.defineWide()
	def := s.define(comparing, "source_table: /GOOG/WIDE", "layout: cortex")
	s.run(def, "2L")
	assert.Equal(t, "mandt VARCHAR, datbi DATE, goog_test VARCHAR, x_text VARCHAR, uzeit TIME, net DECIMAL(13,2), rate DECIMAL(17,14), n BIGINT, f DOUBLE, "+
		"guid BLOB, note VARCHAR, operation_flag VARCHAR, recordstamp TIMESTAMP WITH TIME ZONE, is_deleted BOOLEAN",
		strings.Join(s.query("SELECT column_name || ' ' || column_type FROM (DESCRIBE FROM @goog_wide/changes)"), ", "))
	s.remove("/GOOG/WIDE", "DATBI=00000000")
	s.run(def, "1D")
	s.put("/GOOG/WIDE", "")
	s.run(def, "1I")
	assert.Equal(t, []string{"0001-01-01|000||0.00|L|false|1", "0001-01-01|000||0.00|D|true|2", "0001-01-01|000||0.00|I|false|3"},
		s.query("SELECT datbi, goog_test, x_text, net, operation_flag, is_deleted, rank() OVER (ORDER BY recordstamp) FROM @goog_wide/changes WHERE n = 0 ORDER BY 7"))

	var others errgroup.Group
	for _, table := range []string{"ZITEMS", "T001", "TCURX"} {
		other := s.define("layout: cortex", "source_table: "+table)
		others.Go(func() error {
			_, err := s.try(other)
			return err
		})
	}
	require.NoError(t, others.Wait())
	assert.Equal(t, []string{"GOOG_WIDE|MANDT,DATBI", "T001|MANDT,BUKRS", "TCURX|CURRKEY", "ZITEMS|MANDT,ID,POS"},
		s.query("SELECT tabname, string_agg(fieldname, ',' ORDER BY position) FROM @dd03l/current WHERE keyflag = 'X' GROUP BY 1 ORDER BY 1"))

	s.defineItems(sim.Field{Name: "/A/B", Type: "CHAR", Length: 1}, sim.Field{Name: "A_B", Type: "CHAR", Length: 1})
	s.refused(s.define("layout: cortex"), "/A/B and A_B would both be the column a_b")
}

func TestACommitOfAnOlderFormatOpensAndOneOfANewerFormatIsRefused(t *testing.T) {
	s := newSite(t)
	def := s.define(comparing)
	s.put("ZITEMS", "ID=A")
	s.run(def, "1L")
	setFormat := func(commit string, format int) {
		path := filepath.Join(s.lake, "ZITEMS", "_commits", commit)
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		changed := regexp.MustCompile(`^\{"format":\d+`).ReplaceAll(content, fmt.Appendf(nil, `{"format":%d`, format))
		require.NotEqual(t, content, changed)
		require.NoError(t, os.WriteFile(path, changed, 0o600))
	}
	setFormat("0000000001.json", 0)
	s.put("ZITEMS", "ID=B")
	s.run(def, "1I")
	s.requireInStep("lake")

	setFormat("0000000002.json", 99)
	s.refused(def, "was written by a newer sapmigrate, in format 99")
}
