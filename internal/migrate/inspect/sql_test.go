package inspect_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/inspect"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

func withSQL(sql string) string { return "sql: " + strconv.Quote(sql) }

// computing is a field mapping that fills one field from an expression.
func computing(target, sql string) string {
	return fmt.Sprintf("field_mapping: [{target_field: %s, transform: {type: custom_expression, config: {sql: %q}}}]", target, sql)
}

func TestSQLThatIsInexactOrReachesBeyondItsTablesBlocks(t *testing.T) {
	l := harness.New(t, 1)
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
		assert.Contains(t, l.Findings(l.Rates(text), spec.SeverityError), reason, text)
	}
	assert.NoFileExists(t, written)
}

func TestReadingFewerColumnsNeverChangesAResult(t *testing.T) {
	l := harness.New(t, 0)
	l.DefineItems(l.ECC, harness.Field("ONE", "CHAR", 5), harness.Field("/NS/TWO", "CHAR", 5), harness.Field("THREE", "CHAR", 5))
	l.DefineItems(l.S4, harness.Field("TEXT", "CHAR", 100))
	l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "A", "ONE": `"1`, "/NS/TWO": "2", "THREE": "3"})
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
		def := l.Items(c.text)
		m, err := inspect.Valid(t.Context(), def, l.Env.Systems())
		require.NoError(t, err, c.text)
		assert.Len(t, m.Model.Tables[0].Query.Fields, c.read, c.text)
		fields := l.DryRun(def).Preview.Samples[0].Fields
		assert.Equal(t, c.result, fields[len(fields)-1].Result, c.text)
	}
}
