package profiler_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/cockpit/staging/stagingtest"
	"github.com/sapmigrate/sapmigrate/internal/migrate/profiler"
	"github.com/sapmigrate/sapmigrate/internal/model/profile"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestMain(m *testing.M) { os.Exit(backendtest.Run(m)) }

func tryTable(l *harness.Landscape, table spec.Source, options profiler.Options) (profile.Report, error) {
	source, err := l.Env.Systems().Source(table.System)
	require.NoError(l.T, err)
	query, err := system.NewQuery(l.T.Context(), source, table, nil)
	require.NoError(l.T, err)
	options.Top = 3
	return profiler.Table(l.T.Context(), source, table, query, 2, options)
}

func profileOf(l *harness.Landscape, table spec.Source, options profiler.Options) profile.Table {
	l.T.Helper()
	report, err := tryTable(l, table, options)
	require.NoError(l.T, err)
	return *report.Table
}

func fieldOf(t testing.TB, table profile.Table, name string) profile.Field {
	t.Helper()
	at := slices.IndexFunc(table.Fields, func(f profile.Field) bool { return f.Name == name })
	require.GreaterOrEqual(t, at, 0, "%s has no field %s", table.Name, name)
	return table.Fields[at]
}

// figures writes a field as "filled distinct min..max value×rows…".
func figures(t testing.TB, table profile.Table, name string) string {
	f := fieldOf(t, table, name)
	line := fmt.Sprintf("%d %d %s..%s", f.Filled, f.Distinct, f.Min, f.Max)
	for _, value := range f.Frequent {
		line += fmt.Sprintf(" %s×%d", value.Value, value.Rows)
	}
	return line
}

func asJSON[T any](t testing.TB, result T) string {
	encoded, err := json.Marshal(result)
	require.NoError(t, err)
	return string(encoded)
}

var items = spec.Source{System: "ecc", Table: "ZITEMS"}

func withItems(t *testing.T) *harness.Landscape {
	l := harness.New(t, 0)
	l.DefineItemsInBoth(harness.Field("KIND", "CHAR", 4), harness.Field("DAY", "DATS", 8), harness.Decimal("NET", "DEC", 13, 2),
		harness.Field("POS", "NUMC", 3), harness.Field("OWNER", "CHAR", 20), harness.Field("SPARE", "TIMS", 6), harness.Field("LVORM", "CHAR", 1))
	l.Put(l.ECC, "ZITEMS",
		sim.Row{"ID": "A", "KIND": "RAW", "DAY": "20240229", "NET": "9.50", "POS": "010", "OWNER": "Kowalczyk"},
		sim.Row{"ID": "B", "KIND": "RAW", "DAY": "19991231", "NET": "100.00", "OWNER": "Kowalczyk", "LVORM": "X"},
		sim.Row{"ID": "C", "KIND": "RAW", "NET": "-20.00", "OWNER": "Nakamura"},
		sim.Row{"ID": "D", "KIND": "0", "NET": "-3.00"},
		sim.Row{"ID": "E", "LVORM": "X"})
	return l
}

func requireItems(t *testing.T, table profile.Table) {
	t.Helper()
	require.Equal(t, 5, table.Rows)
	assert.Equal(t, "5 5 A..E", figures(t, table, "ID"))
	assert.Equal(t, "4 2 0..RAW RAW×3 0×1", figures(t, table, "KIND"))
	assert.Equal(t, "2 2 19991231..20240229 19991231×1 20240229×1", figures(t, table, "DAY"))
	assert.Equal(t, "4 4 -20.00..100.00", figures(t, table, "NET"))
	assert.Equal(t, &profile.Flagged{Flags: []profile.Flag{{Field: "LVORM"}}, Rows: 2}, table.Flagged)
}

func TestInitialValuesAreNotFilledAndNumbersGoByTheirSize(t *testing.T) {
	table := profileOf(withItems(t), items, profiler.Options{})
	requireItems(t, table)
	assert.Equal(t, "1 1 010..010 010×1", figures(t, table, "POS"))
	assert.Equal(t, "0 0 ..", figures(t, table, "SPARE"))
	assert.Equal(t, 9, fieldOf(t, table, "OWNER").Longest)
}

func TestOnlyZerosAreInitialHoweverLongAValueIs(t *testing.T) {
	l, zeros := harness.New(t, 0), strings.Repeat("0", 59)
	l.DefineItemsInBoth(harness.Field("DIGITS", "NUMC", 60), harness.Decimal("NET", "DEC", 13, 2))
	l.Put(l.ECC, "ZITEMS",
		sim.Row{"ID": "A", "DIGITS": zeros + "0", "NET": "0.00"},
		sim.Row{"ID": "B", "DIGITS": zeros + "1", "NET": "0.01"},
		sim.Row{"ID": "C", "DIGITS": "01" + zeros[1:], "NET": "-0.01"})
	table := profileOf(l, items, profiler.Options{})
	assert.Equal(t, 2, fieldOf(t, table, "DIGITS").Filled)
	assert.Equal(t, "2 2 -0.01..0.01 -0.01×1 0.01×1", figures(t, table, "NET"))
}

func TestAServiceGivesTheSameFigures(t *testing.T) {
	l := withItems(t)
	l.Set(map[string]string{
		"SAPMIGRATE_ECC_URL": "odata+" + strings.Replace(l.ECC.URL, "?client", sim.ODataV2Path+"?sap-client", 1),
	})
	requireItems(t, profileOf(l, items, profiler.Options{}))
}

func TestADatabaseGivesTheSameFigures(t *testing.T) {
	l, server := harness.Empty(t), stagingtest.Empty(t)
	server.Exec(`CREATE SCHEMA staging; CREATE TABLE zitems (id varchar(10) PRIMARY KEY, kind varchar(4), day date, net numeric(13,2), lvorm char(1));
		INSERT INTO zitems VALUES ('A', 'RAW', '2024-02-29', 9.5, NULL), ('B', 'RAW', '1999-12-31', 100, 'X'),
			('C', 'RAW', NULL, -20, ''), ('D', '0', NULL, -3, NULL), ('E', NULL, NULL, NULL, 'X')`)
	l.Set(map[string]string{"SAPMIGRATE_ECC_URL": server.URL, "SAPMIGRATE_ECC_USER": server.User, "SAPMIGRATE_ECC_PASSWORD": server.Password})
	requireItems(t, profileOf(l, items, profiler.Options{}))
}

func TestCellsAreReadAsNumbersOrDatesOnlyWhereThatIsCertain(t *testing.T) {
	l, folder := harness.Empty(t), t.TempDir()
	l.AddFolder("ecc", folder)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "ZITEMS.csv"), []byte(`ID;NET;DAY;EITHER;MIXED;LOEVM
A;1.234,50;31.12.1999;1.200;10;
B;99,00-;01.02.2024;999;9;X
C;0,00;00.00.0000;0;-;
D;200;15.06.2010;;9;
`), 0o600))
	table := profileOf(l, items, profiler.Options{})
	assert.Contains(t, figures(t, table, "NET"), "3 3 99,00-..1.234,50 ")
	assert.Contains(t, figures(t, table, "DAY"), "3 3 31.12.1999..01.02.2024 ")
	assert.Contains(t, figures(t, table, "EITHER"), "2 2 .. ")
	assert.Contains(t, figures(t, table, "MIXED"), "4 3 -..9 ")
	assert.Equal(t, 1, table.Flagged.Rows)
	require.Len(t, table.Notes, 2)
	assert.Contains(t, table.Notes[0], "EITHER has no range")
	assert.Contains(t, table.Notes[1], "The range of MIXED goes by the order of characters")
}

func TestFiltersAndGroups(t *testing.T) {
	l := withItems(t)
	table := profileOf(l, spec.Source{System: "ecc", Table: "ZITEMS", Filters: []string{"ID <> 'D'"}}, profiler.Options{By: []string{"KIND"}})
	assert.Equal(t, &profile.Groups{By: []string{"KIND"}, Count: 2, Largest: []profile.Group{
		{Values: []string{"RAW"}, Descriptions: []string{""}, Rows: 3, Flagged: 1, Filled: []int{3, 3, 3, 2, 3, 1, 3, 0, 1}},
		{Values: []string{""}, Descriptions: []string{""}, Rows: 1, Flagged: 1, Filled: []int{1, 1, 0, 0, 0, 0, 0, 0, 1}},
	}}, table.Groups)

	none := profileOf(l, spec.Source{System: "ecc", Table: "ZITEMS", Filters: []string{"ID = 'Z'"}}, profiler.Options{By: []string{"KIND"}})
	assert.Zero(t, none.Rows+none.Groups.Count)
	assert.Equal(t, "0 0 ..", figures(t, none, "ID"))
}

func TestAMaskedFieldKeepsOnlyItsCounts(t *testing.T) {
	l := withItems(t)
	table := profileOf(l, items, profiler.Options{By: []string{"OWNER", "KIND"}, Mask: []string{"OWNER"}})
	assert.Equal(t, "3 2 ..", figures(t, table, "OWNER"))
	assert.Equal(t, []string{"***", "RAW"}, table.Groups.Largest[0].Values)
	assert.NotRegexp(t, "Kowalczyk|Nakamura", asJSON(t, table))

	_, err := tryTable(l, items, profiler.Options{Mask: []string{"OWNR"}})
	require.ErrorAs(t, err, new(profiler.NameError))
	require.ErrorContains(t, err, "OWNR")
}

func TestTheDictionaryDescribesTheTableItsFieldsAndTheirValues(t *testing.T) {
	l := harness.New(t, 20)
	table := profileOf(l, spec.Source{System: "ecc", Table: "MARA"}, profiler.Options{By: []string{"MTART"}})
	kind := fieldOf(t, table, "MTART")
	assert.Equal(t, l.ECC.Count("MARA"), table.Rows)
	assert.NotEmpty(t, table.Description)
	assert.Regexp(t, "(?i)material type", kind.Description)
	assert.Len(t, harness.Where(l.ECC.Rows("MARA"), sim.Row{"MTART": kind.Frequent[0].Value}), kind.Frequent[0].Rows)
	assert.NotEmpty(t, kind.Frequent[0].Description)
	assert.Equal(t, []string{kind.Frequent[0].Description}, table.Groups.Largest[0].Descriptions)

	// The text of a material number is the very field that is masked.
	texts := profileOf(l, spec.Source{System: "ecc", Table: "MAKT", Filters: []string{"MATNR = '" + harness.FirstMaterial + "'"}}, profiler.Options{Mask: []string{"MAKTX"}})
	assert.Empty(t, fieldOf(t, texts, "MATNR").Frequent[0].Description)
}

func TestAFieldThatCannotBeReadDoesNotHideTheOthers(t *testing.T) {
	l := harness.Empty(t)
	l.StartSystem("ecc", sim.Options{Kind: "ecc"})
	l.DefineItems(l.ECC, harness.Field("WIDE", "CHAR", 1000), harness.Field("KIND", "CHAR", 4))
	l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "A", "WIDE": "text", "KIND": "RAW"})
	table := profileOf(l, items, profiler.Options{})
	assert.Equal(t, "1 1 RAW..RAW RAW×1", figures(t, table, "KIND"))
	assert.Contains(t, asJSON(t, table.Notes), "cannot be read, and are not in the profile: WIDE")
}
