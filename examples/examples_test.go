package examples_test

import (
	"cmp"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/examples"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestMain(m *testing.M) { os.Exit(backendtest.Run(m)) }

const longMaterial = "HEX-BOLT-ZINC-PLATED-M12X80-DIN933"

func difference(a, b *big.Rat) string { return new(big.Rat).Sub(a, b).FloatString(3) }

func renumbered(material string) string {
	return strings.Replace(material, harness.SecondMaterial, longMaterial, 1)
}

// addForeignDocument adds yen in a company that keeps euros, at a rate that is not the system's, with a gap in its lines.
func addForeignDocument(l *harness.Landscape) {
	key := sim.Row{"BUKRS": "1000", "BELNR": "0100009999", "GJAHR": "2024"}
	l.Put(l.ECC, "BKPF", harness.With(key, sim.Row{"BLART": "SA", "BLDAT": "20240315", "BUDAT": "20240315", "WAERS": "JPY", "HWAER": "EUR"}))
	line := harness.With(key, sim.Row{"HKONT": "0000100000", "WRBTR": "150.00", "DMBTR": "123.45"})
	l.Put(l.ECC, "BSEG", harness.With(line, sim.Row{"BUZEI": "1", "SHKZG": "H"}), harness.With(line, sim.Row{"BUZEI": "5", "SHKZG": "S"}))
}

func TestTheShippedDefinitionsMigrateAGeneratedSystem(t *testing.T) {
	harness.SkipIfShort(t)
	const objects, partners = 12, 23 // one customer is also a supplier
	l := harness.New(t, objects)
	addForeignDocument(l)
	l.Update(l.ECC, "VBAK", sim.Row{"VBELN": "0000010003"}, sim.Row{"FAKSK": "01"})
	// For the other objects, the controls hold the count against the source.
	known := map[string]int{
		"material": objects, "business-partner": partners, "partner-functions": partners, "sales-order": objects, "purchase-order": objects,
		"accounting-document": objects + 1, "bill-of-material": l.ECC.Count("MAST"), "sales-order-change": objects, "rates": objects,
	}
	var runs []*harness.Run
	for _, name := range examples.Objects {
		def := l.Example(name)
		if name == "material" {
			def = l.Correct(def, spec.Correction{Key: harness.SecondMaterial, Field: "MATNR", From: harness.SecondMaterial, To: longMaterial})
		}
		assert.Empty(t, l.Findings(def, spec.SeverityWarning), name)
		r := l.DryRun(def)
		require.Positive(t, r.Preview.Counts.Selected, name)
		require.True(t, known[name] > 0 || len(def.Controls) > 0, name)
		harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: cmp.Or(known[name], r.Preview.Counts.Selected)})
		runs = append(runs, r)
	}
	for _, r := range runs {
		assert.Equal(t, spec.Match, r.Reconcile().Reconciliation.Status, "%s, after all others have run", r.Plan.Definition.Name)
	}

	checkMaterials(l)
	checkPartners(l)
	checkSalesOrders(l)
	for _, old := range openSalesOrders(l) {
		assert.Equal(t, old["VBELN"][5:]+"/"+old["ERDAT"][2:], l.Only(l.S4.Rows("VBAK"), sim.Row{"XBLNR": old["VBELN"]})["ZUONR"])
	}
	checkPurchaseOrders(l)
	checkAccountingDocuments(l)
	assert.Equal(t, l.ECC.Rows("ZRATES"), l.S4.Rows("ZRATES"))
}

func TestTheServiceDefinitionsLoadASystemWithoutRFC(t *testing.T) {
	harness.SkipIfShort(t)
	for _, logon := range []string{"password", "OAuth"} {
		t.Run(logon, func(t *testing.T) {
			const objects, partners = 12, 23
			l := harness.New(t, objects)
			host, _, _ := strings.Cut(l.StartSystem("s4", sim.Options{Kind: "s4", NoRFC: true}).URL, "?")
			l.Set(map[string]string{"SAPMIGRATE_S4_URL": "odata+" + host})
			if logon == "OAuth" {
				l.Set(map[string]string{
					"SAPMIGRATE_S4_USER": "", "SAPMIGRATE_S4_PASSWORD": "", "SAPMIGRATE_S4_OAUTH_TOKEN_URL": host + sim.TokenPath,
					"SAPMIGRATE_S4_OAUTH_CLIENT_ID": sim.User, "SAPMIGRATE_S4_OAUTH_CLIENT_SECRET": sim.Password,
				})
			}
			order := l.Only(l.ECC.Rows("VBAK"), sim.Row{"VBELN": "0000010003"})
			l.Update(l.ECC, "VBAK", order, sim.Row{"FAKSK": "01"})
			l.Put(l.ECC, "VBPA", sim.Row{"VBELN": order["VBELN"], "POSNR": "000010", "PARVW": "WE", "KUNNR": order["KUNNR"]})
			products := l.Correct(l.Example("product"), spec.Correction{Key: harness.SecondMaterial, Field: "MATNR", From: harness.SecondMaterial, To: longMaterial})
			for i, def := range []spec.Definition{products, l.Example("business-partner"), l.Example("partner-functions"), l.Example("sales-order-api")} {
				assert.Empty(t, l.Findings(def, spec.SeverityWarning), def.Name)
				harness.RequireMatch(t, l.Migrate(def), spec.Counts{Loaded: []int{objects, partners, partners, objects}[i]})
			}

			checkMaterials(l)
			checkRowsOfMaterials(l, "MVKE", "VKORG", "VTWEG", "MTPOS", "DWERK", "KTGRM")
			checkRowsOfMaterials(l, "MLAN", "ALAND", "TAXM1")
			checkPartners(l)
			checkSalesOrders(l)
		})
	}
}

func checkMaterials(l *harness.Landscape) {
	checkRowsOfMaterials(l, "MARA", "MTART", "MATKL", "MEINS", "NTGEW", "GEWEI")
	checkRowsOfMaterials(l, "MAKT", "SPRAS", "MAKTX")
	checkRowsOfMaterials(l, "MARC", "WERKS", "DISMM", "EISBE")
}

func checkRowsOfMaterials(l *harness.Landscape, table string, fields ...string) {
	fields = append(fields, "MATNR")
	expected := harness.Values(l.ECC.Rows(table), fields...)
	for i := range expected {
		expected[i] = renumbered(expected[i])
	}
	assert.ElementsMatch(l.T, expected, harness.Values(l.S4.Rows(table), fields...), table)
}

func checkPurchaseOrders(l *harness.Landscape) {
	fields := strings.Fields("EBELP MENGE NETPR PEINH BPUMZ BPUMN UMREZ PSTYP KNTTP VRTKZ RETPO REPOS LOEKZ MWSKZ")
	for _, old := range l.ECC.Rows("EKKO") {
		order := l.Only(l.S4.Rows("EKKO"), sim.Row{"UNSEZ": old["EBELN"]})
		assert.Equal(l.T, suppliers.newNumber(l, old["LIFNR"]), order["LIFNR"])
		var expected []string
		for _, item := range harness.Where(l.ECC.Rows("EKPO"), sim.Row{"EBELN": old["EBELN"], "ELIKZ": ""}) {
			key := sim.Row{"EBELN": old["EBELN"], "EBELP": item["EBELP"]}
			done := harness.Sum(harness.Where(l.ECC.Rows("EKET"), key), "WEMNG")
			if item["WEPOS"] == "" {
				done = harness.Sum(harness.Where(l.ECC.Rows("EKBE"), key), "MENGE") // invoices
			}
			if open := difference(harness.Sum([]sim.Row{item}, "MENGE"), done); open != "0.000" && item["LOEKZ"] != "L" {
				expected = append(expected, harness.Values([]sim.Row{harness.With(item, sim.Row{"MENGE": open})}, fields...)...)
			}
		}
		assert.Equal(l.T, expected, harness.Values(harness.Where(l.S4.Rows("EKPO"), sim.Row{"EBELN": order["EBELN"]}), fields...))
	}
	assert.Zero(l.T, l.S4.Count("NAST"))
}

func checkAccountingDocuments(l *harness.Landscape) {
	lines := func(rows []sim.Row, header sim.Row) []string {
		own := harness.Where(rows, sim.Row{"BUKRS": header["BUKRS"], "BELNR": header["BELNR"], "GJAHR": header["GJAHR"]})
		return harness.Values(own, "HKONT", "SHKZG", "WRBTR", "DMBTR", "SGTXT")
	}
	for _, old := range harness.Where(l.ECC.Rows("BKPF"), sim.Row{"BLART": "SA"}) {
		document := l.Only(l.S4.Rows("BKPF"), sim.Row{"BUKRS": old["BUKRS"], "XBLNR": old["BELNR"] + "/" + old["GJAHR"]})
		assert.Equal(l.T, old["WAERS"], document["WAERS"])
		assert.Equal(l.T, lines(l.ECC.Rows("BSEG"), old), lines(l.S4.Rows("BSEG"), document))
	}
}

func TestEveryShippedDefinitionIsListed(t *testing.T) {
	files, err := examples.Files.ReadDir(".")
	require.NoError(t, err)
	var names []string
	for _, file := range files {
		if name, isDefinition := strings.CutSuffix(file.Name(), ".yaml"); isDefinition {
			names = append(names, name)
		}
	}
	assert.ElementsMatch(t, names, slices.Concat([]string{examples.Company, examples.ValueMaps, spec.KindWave, spec.KindReplication}, examples.Objects, examples.Alternatives, examples.ForCockpit))
}

func TestAnAmountInForintsGoesToTheBAPIWholeAndIsStoredAsBefore(t *testing.T) {
	l := harness.New(t, 5)
	l.Remove(l.ECC, "BSEG", sim.Row{"BUKRS": "5000"})
	header := harness.Where(l.ECC.Rows("BKPF"), sim.Row{"BUKRS": "5000", "BLART": "SA"})[0]
	line := sim.Row{"BUKRS": "5000", "BELNR": header["BELNR"], "GJAHR": header["GJAHR"], "HKONT": "0000100000", "WRBTR": "45.00", "DMBTR": "45.00"}
	l.Put(l.ECC, "BSEG", harness.With(line, sim.Row{"BUZEI": "1", "SHKZG": "S"}), harness.With(line, sim.Row{"BUZEI": "2", "SHKZG": "H"}))
	def := l.Example("accounting-document")
	def.SourceFilters = append(def.SourceFilters, "BUKRS = '5000'")
	def.Controls[0].Scope += " AND BUKRS = '5000'"
	sent := make(chan []string, 1)
	l.S4.Intercept(func(call sim.Call) sim.Fault {
		if call.Function == "BAPI_ACC_DOCUMENT_POST" {
			sent <- harness.Values(call.Table("CURRENCYAMOUNT"), "CURRENCY", "AMT_DOCCUR")
		}
		return sim.Fault{}
	})
	harness.RequireMatch(t, l.Migrate(def), spec.Counts{Loaded: 1})
	assert.Equal(t, []string{"HUF|4500.0000", "HUF|-4500.0000"}, <-sent)
	assert.Equal(t, []string{"S|45.00", "H|45.00"}, harness.Values(l.S4.Rows("BSEG"), "SHKZG", "WRBTR"))
}

func TestWhatAReleaseHasShippedStillParsesWithoutAFolder(t *testing.T) {
	released, err := filepath.Glob("../testdata/releases/*/examples/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, released)
	for _, file := range released {
		if spec.KindOfFile(file) == spec.KindMigration {
			text, err := examples.Files.ReadFile(filepath.Base(file))
			require.NoError(t, err)
			_, err = spec.Parse(filepath.Base(file), text)
			require.NoError(t, err)
		}
	}
}
