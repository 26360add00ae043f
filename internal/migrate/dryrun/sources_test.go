package dryrun_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/files/cdr/cdrtest"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// newExport has a system "export", a folder, whose table ZITEMS goes to S/4HANA.
func newExport(t *testing.T) (l *harness.Landscape, dir string, def spec.Definition) {
	l, dir = harness.New(t, 0), t.TempDir()
	customer := harness.Field("KUNNR", "CHAR", 10)
	customer.ConvExit = "ALPHA"
	l.DefineItemsInBoth(customer, harness.Field("DAY", "DATS", 8), harness.Amount("NET", 13, 2), harness.Field("WAERS", "CUKY", 5))
	l.AddFolder("export", dir)
	def = l.Items("key_fields: ID")
	def.SourceSystem = "export"
	return l, dir, def
}

func loadedItems(l *harness.Landscape) []string {
	return harness.Values(l.S4.Rows("ZITEMS"), "ID", "KUNNR", "DAY", "NET", "WAERS")
}

func TestReturnedDataIsLoadedAsSAPStoredIt(t *testing.T) {
	l, dir, def := newExport(t)
	cdrtest.Table{Name: "ZITEMS", Fields: []spec.Field{
		{Name: "ID", Type: spec.Char, Length: 10}, {Name: "DAY", Type: spec.Dats, Length: 8},
		{Name: "NET", Type: spec.Curr, Length: 13, Decimals: 2}, {Name: "WAERS", Type: spec.Cuky, Length: 5},
	}}.WriteFiles(t, dir, 1, [][]string{{"01", "20240229", "45.00", "JPY"}, {"1", "00000000", "-0.10", "EUR"}})
	require.Contains(t, l.Findings(def, spec.SeverityError), "amounts need the decimals of their currencies")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "TCURX.csv"), []byte("CURRKEY,CURRDEC\nJPY,0\n"), 0o600))
	harness.RequireMatch(t, l.Migrate(def), spec.Counts{Loaded: 2})
	require.Equal(t, []string{"01||20240229|45.00|JPY", "1||00000000|-0.10|EUR"}, loadedItems(l))
}

func TestAServicesRealAmountsAreStoredByTheirCurrency(t *testing.T) {
	l, _, def := newExport(t)
	l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "A", "KUNNR": "0000004711", "NET": "45.00", "WAERS": "JPY"}, sim.Row{"ID": "B", "NET": "12.34", "WAERS": "KWD"})
	l.Set(map[string]string{
		"SAPMIGRATE_EXPORT_URL":  "odata+" + strings.Replace(l.ECC.URL, "?client", sim.ODataV2Path+"?sap-client", 1),
		"SAPMIGRATE_EXPORT_USER": sim.User, "SAPMIGRATE_EXPORT_PASSWORD": sim.Password,
	})
	require.Contains(t, l.Findings(def, spec.SeverityWarning), "KUNNR may lack the leading zeros")
	def.FieldMapping = []spec.FieldMapping{{SourceField: "KUNNR", TargetField: "KUNNR", Transform: []spec.Transform{{Type: "alpha"}}}}
	harness.RequireMatch(t, l.Migrate(def), spec.Counts{Loaded: 2})
	require.Equal(t, l.ECC.Rows("ZITEMS"), l.S4.Rows("ZITEMS"))
}
