package migrationtest

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/cockpit/staging/stagingtest"
	"github.com/sapmigrate/sapmigrate/internal/connector/files/cdr/cdrtest"
	"github.com/sapmigrate/sapmigrate/internal/host/environment"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

func fileURL(dir string) string { return (&url.URL{Scheme: "file", Path: dir}).String() }

// newExport has a system "export", a folder, whose table ZITEMS goes to S/4HANA.
func newExport(t *testing.T) (l *landscape, dir string, def spec.Definition) {
	l, dir = newLandscape(t, 0), t.TempDir()
	customer := field("KUNNR", "CHAR", 10)
	customer.ConvExit = "ALPHA"
	l.items(customer, field("DAY", "DATS", 8), amount("NET", 13, 2), field("WAERS", "CUKY", 5))
	l.add(environment.Variables{"SAPMIGRATE_EXPORT_URL": fileURL(dir)})
	return l, dir, l.define(strings.Replace(itemsYAML, "ecc", "export", 1), "key_fields: ID")
}

func (l *landscape) loadedItems() []string {
	return values(l.s4.Rows("ZITEMS"), "ID", "KUNNR", "DAY", "NET", "WAERS")
}

func TestWhatExcelHasTouchedIsLoadedOrAskedAbout(t *testing.T) {
	l, dir, def := newExport(t)
	save := func(content string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "zitems.csv"), []byte("Items\n\nId;Kunnr;Day;Net;Waers\n"+content), 0o600))
	}
	save("1;4711;5/27/16;1.234,50-;EUR\n2;4711.0;1/2/2024;5;EUR\n3;AB12;00/00/0000;4500;JPY\n4;4.9E+13;;0;EUR\n")
	first := l.migrate(def)
	requireMatch(t, first, spec.Counts{Loaded: 1, Rejected: 3})
	require.Equal(t, map[string]string{"2": "ambiguous_cell", "3": "currency_decimals", "4": "ambiguous_cell"}, causes(first.Rejects))

	// Saved again by another program, the first row is the same object still.
	save("1.0;0000004711;2016-05-27;-1234.5;EUR\n2;4711.0;1/2/2024;5;EUR\n3;AB12;00/00/0000;4500;JPY\n")
	def.Spreadsheet = spec.Spreadsheet{DateOrder: spec.MonthFirst, Amounts: spec.AmountsExternal}
	requireMatch(t, l.migrate(def), spec.Counts{Loaded: 2, Skipped: 1})
	require.Equal(t, []string{"1|0000004711|20160527|-1234.50|EUR", "2|0000004711|20240102|5.00|EUR", "3|AB12|00000000|45.00|JPY"}, l.loadedItems())
}

func TestReturnedDataIsLoadedAsSAPStoredIt(t *testing.T) {
	l, dir, def := newExport(t)
	cdrtest.Table{Name: "ZITEMS", Fields: []spec.Field{
		{Name: "ID", Type: spec.Char, Length: 10}, {Name: "DAY", Type: spec.Dats, Length: 8},
		{Name: "NET", Type: spec.Curr, Length: 13, Decimals: 2}, {Name: "WAERS", Type: spec.Cuky, Length: 5},
	}}.WriteFiles(t, dir, 1, [][]string{{"01", "20240229", "45.00", "JPY"}, {"1", "00000000", "-0.10", "EUR"}})
	require.Contains(t, findings(l.inspect(def).Validation, "", spec.SeverityError), "amounts need the decimals of their currencies")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "TCURX.csv"), []byte("CURRKEY,CURRDEC\nJPY,0\n"), 0o600))
	requireMatch(t, l.migrate(def), spec.Counts{Loaded: 2})
	require.Equal(t, []string{"01||20240229|45.00|JPY", "1||00000000|-0.10|EUR"}, l.loadedItems())
}

func TestAServicesRealAmountsAreStoredByTheirCurrency(t *testing.T) {
	l, _, def := newExport(t)
	l.put(l.ecc, "ZITEMS", sim.Row{"ID": "A", "KUNNR": "0000004711", "NET": "45.00", "WAERS": "JPY"}, sim.Row{"ID": "B", "NET": "12.34", "WAERS": "KWD"})
	l.add(environment.Variables{
		"SAPMIGRATE_EXPORT_URL":  "odata+" + strings.Replace(l.ecc.URL, "?client", sim.ODataV2Path+"?sap-client", 1),
		"SAPMIGRATE_EXPORT_USER": sim.User, "SAPMIGRATE_EXPORT_PASSWORD": sim.Password,
	})
	require.Contains(t, findings(l.inspect(def).Validation, "", spec.SeverityWarning), "KUNNR may lack the leading zeros")
	def.FieldMapping = []spec.FieldMapping{{SourceField: "KUNNR", TargetField: "KUNNR", Transform: []spec.Transform{{Type: "alpha"}}}}
	requireMatch(t, l.migrate(def), spec.Counts{Loaded: 2})
	require.Equal(t, l.ecc.Rows("ZITEMS"), l.s4.Rows("ZITEMS"))
}

func TestAccountsAreStagedFromWorkbooks(t *testing.T) {
	t.Parallel()
	s := newStage(t, stagingtest.Empty(t))
	samples, err := filepath.Abs("../../../examples/samples/gl-account")
	require.NoError(t, err)
	script, err := os.ReadFile(filepath.Join(samples, "staging.sql"))
	require.NoError(t, err)
	s.db.Exec(string(script))
	s.add(environment.Variables{"SAPMIGRATE_WORKBOOKS_URL": fileURL(samples)})
	def := s.example("gl-account")
	require.Empty(t, findings(s.inspect(def).Validation, "", spec.SeverityWarning))
	requireMatch(t, s.migrate(def), spec.Counts{Loaded: 5})
	require.Equal(t, []string{
		"0000100000|X|2016-05-27", "0000140000|X|2016-05-27", "0000200000|N|NULL", "0000400000|P|2017-01-02", "A-CLEAR|X|2017-01-02",
	}, s.db.Rows(`SELECT "SAKNR", "GLACCOUNT_TYPE", "ERDAT" FROM `+s.db.Table("S_SKA1")))
	require.Equal(t, []string{"0000100000|1000|001", "0000100000|2000|001", "0000140000|1000|031", "0000400000|1000|008", "A-CLEAR|1000|"},
		s.db.Rows(`SELECT "SAKNR", "BUKRS", "ZUAWA" FROM `+s.db.Table("S_SKB1")))
	require.Equal(t, []string{"INT|0000400000|1000|9999-12-31|2017-01-01|01"}, s.db.Rows("SELECT * FROM "+s.db.Table("S_CSKB")))
}
