package migrationtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/inspect"
	"github.com/sapmigrate/sapmigrate/internal/migrate/mapping"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/spec"
)

func withSQL(sql string) string { return "sql: " + strconv.Quote(sql) }

// computing is a field mapping that fills one field from an expression.
func computing(target, sql string) string {
	return fmt.Sprintf("field_mapping: [{target_field: %s, transform: {type: custom_expression, config: {sql: %q}}}]", target, sql)
}

func TestSQLJoinsAndSumsExactlyAndCountsWhatItLeavesOut(t *testing.T) {
	l := newLandscape(t, 0)
	l.items(decimal("TOTAL", "DEC", 23, 2))
	l.put(l.ecc, "ZITEMS", sim.Row{"ID": "DE"}, sim.Row{"ID": "US", "TOTAL": "123456789012345678.91"}, sim.Row{"ID": "FR"})
	l.put(l.ecc, "ZRATES", sim.Row{"RATE_ID": "1", "LAND1": "DE", "AMOUNT": "0.10"}, sim.Row{"RATE_ID": "2", "LAND1": "DE", "AMOUNT": "0.20"},
		sim.Row{"RATE_ID": "3", "LAND1": "US", "AMOUNT": "-0.02"}, sim.Row{"RATE_ID": "4", "LAND1": "FR", "AMOUNT": "1"})
	r := l.dryRun(l.define(itemsYAML, `sources: {rates: {table: ZRATES, filters: ["RATE_ID < '0000000004'"]}}`,
		withSQL("SELECT ID, TOTAL + sum(AMOUNT) AS TOTAL FROM zitems JOIN rates ON LAND1 = ID GROUP BY ID, TOTAL;")))
	assert.Equal(t, []spec.TableCount{{Table: "ZITEMS", Read: 3, LeftOut: new(1)}, {Table: "ZRATES", Read: 3}}, r.preview.Tables)
	requireMatch(t, r.complete(), spec.Counts{Loaded: 2})
	assert.Equal(t, []string{"DE|0.30", "US|123456789012345678.89"}, values(l.s4.Rows("ZITEMS"), "ID", "TOTAL"))
}

func TestChildRowsWithoutARootAreCountedAsLeftOut(t *testing.T) {
	l := newLandscape(t, 2)
	l.update(l.ecc, "MARA", sim.Row{"MATNR": secondMaterial}, sim.Row{"LVORM": "X"})
	assert.Equal(t, []spec.TableCount{
		{Table: "MARA", Read: 1, LeftOut: new(0)}, {Table: "MAKT", Read: 5, LeftOut: new(3)}, {Table: "MARC", Read: 3, LeftOut: new(2)},
	}, l.dryRun(l.materials()).preview.Tables)
}

func TestSQLThatIsInexactOrReachesBeyondItsTablesBlocks(t *testing.T) {
	l := newLandscape(t, 1)
	folder := t.TempDir()
	existing, written := filepath.Join(folder, "existing.csv"), filepath.Join(folder, "written.csv")
	require.NoError(t, os.WriteFile(existing, []byte("RATE_ID\n1\n"), 0o600))
	for text, reason := range map[string]string{
		withSQL("SELECT RATE_ID, AMOUNT / 3 AS AMOUNT FROM zrates"):                    "column AMOUNT is a float",
		withSQL("SELECT RATE_ID, AMOUNT > 0 AS LAND1 FROM zrates"):                     "column LAND1 is BOOLEAN",
		withSQL("SELECT LAND1 FROM zrates"):                                            "no key field RATE_ID",
		withSQL("SELECT * FROM mara"):                                                  "mara does not exist",
		withSQL("DELETE FROM zrates"):                                                  "one SELECT",
		withSQL("SELECT * FROM zrates; SELECT * FROM zrates"):                          "one SELECT",
		withSQL("SET enable_external_access = true"):                                   "one SELECT",
		withSQL("COPY zrates TO '" + written + "'"):                                    "one SELECT",
		withSQL("FROM zrates); COPY (FROM zrates) TO '" + written + "'; FROM (zrates"): "one SELECT",
		withSQL("SELECT * FROM read_csv('" + existing + "')"):                          "disabled",
		withSQL("SELECT file AS RATE_ID FROM glob('" + folder + "/*')"):                "disabled",
		computing("AMOUNT", "AMOUNT / 3"):                                              "is a float",
		computing("LAND1", "(SELECT content FROM read_text('"+existing+"'))"):          "disabled",
		computing("LAND1", "1; SET threads = 1"):                                       "one SELECT",
		computing("AMOUNT", "sum(AMOUNT)"):                                             "sum(AMOUNT)",
		computing("AMOUNT", "sum(AMOUNT) OVER ()"):                                     "one row",
		computing("DESCRIPTION", "concat(*COLUMNS(*))"):                                "name each field",
	} {
		assert.Contains(t, findings(l.inspect(l.define(ratesYAML, text)).Validation, "", spec.SeverityError), reason, text)
	}
	assert.NoFileExists(t, written)
}

func TestSQLRunsWithFilesOffAndSettingsLocked(t *testing.T) {
	l := newLandscape(t, 1)
	l.migrate(l.define(ratesYAML, withSQL(
		"SELECT RATE_ID, concat(current_setting('enable_external_access'), ' ', current_setting('lock_configuration')) AS DESCRIPTION FROM zrates")))
	assert.Equal(t, []string{"false true"}, values(l.s4.Rows("ZRATES"), "DESCRIPTION"))
}

func TestAnExpressionThatFailsOnOneRowCostsThatRow(t *testing.T) {
	l := newLandscape(t, 0)
	l.items(field("TEXT", "CHAR", 10))
	l.put(l.ecc, "ZITEMS", sim.Row{"ID": "A", "TEXT": "20"}, sim.Row{"ID": "B", "TEXT": "twenty"}, sim.Row{"ID": "C", "TEXT": "0"})
	audit := l.migrate(l.define(itemsYAML, computing("TEXT", "nullif(TEXT::INTEGER * 2, 0)")))
	assert.Equal(t, map[string]string{"B": mapping.CodeExpression}, causes(audit.Rejects))
	assert.Equal(t, []string{"A|40", "C|"}, values(l.s4.Rows("ZITEMS"), "ID", "TEXT"))
}

func TestAnExpressionTakesACorrectedValueAsItIs(t *testing.T) {
	l := newLandscape(t, 0)
	l.items(decimal("WEIGHT", "DEC", 9, 2), field("TEXT", "CHAR", 10))
	var corrections []spec.Correction
	for id, weight := range map[string]string{"A": "12.3", "B": "12.345", "C": "1" + fmt.Sprintf("%040d", 0), "D": "many"} {
		l.put(l.ecc, "ZITEMS", sim.Row{"ID": id, "WEIGHT": "1"})
		corrections = append(corrections, spec.Correction{Key: id, Field: "WEIGHT", From: "1.00", To: weight})
	}
	audit := l.migrate(l.correct(l.define(itemsYAML, withSQL("SELECT ID, WEIGHT, NULL::VARCHAR AS NOTE FROM zitems"), `field_mapping:
  - {target_field: WEIGHT, transform: {type: custom_expression, config: {sql: -WEIGHT}}}
  - {target_field: TEXT, transform: {type: custom_expression, config: {sql: "coalesce(NOTE, 'no note')"}}}`), corrections...))
	assert.Equal(t, map[string]string{"B": abap.CodeTooPrecise, "C": mapping.CodeExpression, "D": mapping.CodeExpression}, causes(audit.Rejects))
	assert.Equal(t, []string{"A|-12.30|no note"}, values(l.s4.Rows("ZITEMS"), "ID", "WEIGHT", "TEXT"))
}

func TestReadingFewerColumnsNeverChangesAResult(t *testing.T) {
	l := newLandscape(t, 0)
	l.defineItems(l.ecc, field("ONE", "CHAR", 5), field("/NS/TWO", "CHAR", 5), field("THREE", "CHAR", 5))
	l.defineItems(l.s4, field("TEXT", "CHAR", 100))
	l.put(l.ecc, "ZITEMS", sim.Row{"ID": "A", "ONE": `"1`, "/NS/TWO": "2", "THREE": "3"})
	for _, c := range []struct {
		text, result string
		read         int
	}{
		{withSQL(`SELECT ID, one || "/NS/TWO" AS TEXT FROM zitems`), `"12`, 3},
		{withSQL(`SELECT ID, replace(ONE, '"', '') || THREE || '"' AS TEXT FROM zitems`), `13"`, 3},
		{computing("TEXT", `replace(ONE, '"', '') || THREE || "/NS/TWO"`), "132", 5},
		{withSQL("SELECT ID, concat(*COLUMNS('E$')) AS TEXT FROM zitems"), `"13`, 5},
		{withSQL("SELECT ID, #5 AS TEXT FROM zitems"), "3", 5},
		{withSQL("SELECT ID, json_extract_string(to_json(z), 'THR' || 'EE') AS TEXT FROM zitems z"), "3", 5},
		{withSQL("SELECT ID, len(json_keys(to_json(ZITEMS)))::VARCHAR AS TEXT FROM zitems"), "5", 5},
	} {
		def := l.define(itemsYAML, c.text)
		m, err := inspect.Valid(t.Context(), def, l.env.Systems())
		require.NoError(t, err, c.text)
		assert.Len(t, m.Model.Tables[0].Query.Fields, c.read, c.text)
		fields := l.dryRun(def).preview.Samples[0].Fields
		assert.Equal(t, c.result, fields[len(fields)-1].Result, c.text)
	}
}

func TestExtractionResumesWithoutReadingFinishedPartitionsAgain(t *testing.T) {
	l := newLandscape(t, 3)
	whole := l.dryRun(l.materials()).plan.Digest()
	m, err := inspect.Valid(t.Context(), l.materials(), l.env.Systems())
	require.NoError(t, err)
	copied := snapshot.Snapshot{Store: l.env.Store, RunID: "resumed"}
	l.ecc.Intercept(func(call sim.Call) sim.Fault { return sim.Fault{DropRequest: call.Value("QUERY_TABLE") == "MARC"} })
	require.Error(t, copied.Extract(t.Context(), m.Model, m.Systems))

	var readAgain atomic.Bool
	l.ecc.Intercept(func(call sim.Call) sim.Fault {
		if call.Function == readTable && call.Value("QUERY_TABLE") != "MARC" {
			readAgain.Store(true)
		}
		return sim.Fault{}
	})
	require.NoError(t, copied.Extract(t.Context(), m.Model, m.Systems))
	assert.False(t, readAgain.Load())
	assert.Equal(t, whole, l.freeze(m, copied).plan.Digest())
}

func TestDiscardingASnapshotLeavesTheRestOfTheStore(t *testing.T) {
	l := newLandscape(t, 0)
	files := []string{"plans/one/file", "snapshots/other/file"}
	for _, file := range files {
		require.NoError(t, l.env.Store.Write(file, nil))
	}
	for _, runID := range []string{"", ".", "..", "../plans"} {
		require.Error(t, snapshot.Snapshot{Store: l.env.Store, RunID: runID}.Discard())
	}
	for _, file := range files {
		assert.True(t, l.env.Store.Has(file), file)
	}
}
