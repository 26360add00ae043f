package migrationtest

import (
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/examples"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

const longMaterial = "HEX-BOLT-ZINC-PLATED-M12X80-DIN933"

// sum adds a field up without the product's decimals.
func sum(rows []sim.Row, field string) *big.Rat {
	total := new(big.Rat)
	for _, row := range rows {
		value, _ := new(big.Rat).SetString(row[field])
		total.Add(total, value)
	}
	return total
}

func difference(a, b *big.Rat) string { return new(big.Rat).Sub(a, b).FloatString(3) }

func renumbered(material string) string {
	return strings.Replace(material, secondMaterial, longMaterial, 1)
}

// addForeignDocument adds yen in a company that keeps euros, at a rate that is not the system's, with a gap in its lines.
func (l *landscape) addForeignDocument() {
	key := sim.Row{"BUKRS": "1000", "BELNR": "0100009999", "GJAHR": "2024"}
	l.put(l.ecc, "BKPF", with(key, sim.Row{"BLART": "SA", "BLDAT": "20240315", "BUDAT": "20240315", "WAERS": "JPY", "HWAER": "EUR"}))
	line := with(key, sim.Row{"HKONT": "0000100000", "WRBTR": "150.00", "DMBTR": "123.45"})
	l.put(l.ecc, "BSEG", with(line, sim.Row{"BUZEI": "1", "SHKZG": "H"}), with(line, sim.Row{"BUZEI": "5", "SHKZG": "S"}))
}

func TestTheShippedDefinitionsMigrateAGeneratedSystem(t *testing.T) {
	const objects = 10
	l := newLandscape(t, objects)
	l.addForeignDocument()
	l.update(l.ecc, "VBAK", sim.Row{"VBELN": "0000010003"}, sim.Row{"FAKSK": "01"})
	loaded := map[string]int{"business-partner": 2 * objects, "accounting-document": objects + 1}
	var runs []*run
	for _, name := range examples.Objects {
		def := l.example(name)
		if name == "material" {
			def = l.correct(def, spec.Correction{Key: secondMaterial, Field: "MATNR", From: secondMaterial, To: longMaterial})
		}
		assert.Empty(t, findings(l.inspect(def).Validation, "", spec.SeverityWarning), name)
		r := l.dryRun(def)
		requireMatch(t, r.complete(), spec.Counts{Loaded: max(objects, loaded[name])})
		runs = append(runs, r)
	}
	for _, r := range runs {
		assert.Equal(t, spec.Match, r.reconcile().Reconciliation.Status, "%s, after all others have run", r.plan.Definition.Name)
	}

	l.checkMaterials()
	l.checkPartners()
	l.checkSalesOrders()
	l.checkPurchaseOrders()
	l.checkAccountingDocuments()
	assert.Equal(t, l.ecc.Rows("ZRATES"), l.s4.Rows("ZRATES"))
}

func (l *landscape) checkMaterials() {
	for table, fields := range map[string][]string{
		"MARA": {"MATNR", "MTART", "MATKL", "MEINS", "NTGEW", "GEWEI"}, "MAKT": {"MATNR", "SPRAS", "MAKTX"}, "MARC": {"MATNR", "WERKS", "DISMM", "EISBE"},
	} {
		expected := values(l.ecc.Rows(table), fields...)
		for i := range expected {
			expected[i] = renumbered(expected[i])
		}
		assert.ElementsMatch(l.t, expected, values(l.s4.Rows(table), fields...), table)
	}
}

// only returns the one row that has all the values of match.
func (l *landscape) only(rows []sim.Row, match sim.Row) sim.Row {
	l.t.Helper()
	found := where(rows, match)
	require.Len(l.t, found, 1, match)
	return found[0]
}

func (l *landscape) partner(legacyKey string) sim.Row {
	return l.only(l.s4.Rows("BUT000"), sim.Row{"BPEXT": legacyKey})
}

func (l *landscape) checkPartners() {
	for _, customer := range l.ecc.Rows("KNA1") {
		supplier := l.only(l.ecc.Rows("LFA1"), sim.Row{"LIFNR": customer["KUNNR"]})
		for role, old := range map[string]sim.Row{"C": customer, "S": supplier} {
			partner := l.partner(role + customer["KUNNR"])
			link := l.only(l.s4.Rows("BUT020"), sim.Row{"PARTNER": partner["PARTNER"]})
			assert.Equal(l.t, old["NAME1"], partner["NAME_ORG1"])
			assert.Equal(l.t, old["ORT01"], l.only(l.s4.Rows("ADRC"), sim.Row{"ADDRNUMBER": link["ADDRNUMBER"]})["CITY1"])
		}
	}
}

func (l *landscape) checkSalesOrders() {
	var statuses []string
	for _, old := range l.ecc.Rows("VBAK") {
		order := l.only(l.s4.Rows("VBAK"), sim.Row{"XBLNR": old["VBELN"]})
		assert.Equal(l.t, l.partner("C" + old["KUNNR"])["PARTNER"], order["KUNNR"])
		assert.Equal(l.t, old["FAKSK"], order["FAKSK"])
		assert.Equal(l.t, old["VBELN"][5:]+"/"+old["ERDAT"][2:], order["ZUONR"])
		for _, oldItem := range where(l.ecc.Rows("VBAP"), sim.Row{"VBELN": old["VBELN"]}) {
			position := oldItem["POSNR"]
			status := l.only(l.ecc.Rows("VBUP"), sim.Row{"VBELN": old["VBELN"], "POSNR": position})["LFSTA"]
			key := sim.Row{"VBELN": order["VBELN"], "POSNR": position}
			if statuses = append(statuses, status); status == "C" {
				assert.Empty(l.t, where(l.s4.Rows("VBAP"), key))
				continue
			}
			delivered := sum(where(l.ecc.Rows("VBFA"), sim.Row{"VBELV": old["VBELN"], "POSNV": position}), "RFMNG")
			open, item := difference(sum([]sim.Row{oldItem}, "KWMENG"), delivered), l.only(l.s4.Rows("VBAP"), key)
			assert.Equal(l.t, open, item["KWMENG"])
			assert.Equal(l.t, open, sum(where(l.s4.Rows("VBEP"), key), "WMENG").FloatString(3))
			assert.Equal(l.t, renumbered(oldItem["MATNR"]), item["MATNR"])
			assert.Equal(l.t, oldItem["NETPR"], item["NETPR"])
			assert.ElementsMatch(l.t,
				values(where(l.ecc.Rows("KONV"), sim.Row{"KNUMV": old["KNUMV"], "KPOSN": position}), "KSCHL", "KBETR", "WAERS"),
				values(where(l.s4.Rows("PRCD_ELEMENTS"), sim.Row{"KNUMV": order["KNUMV"], "KPOSN": position}), "KSCHL", "KBETR", "WAERS"))
		}
	}
	assert.Subset(l.t, statuses, []string{"A", "B", "C"})
	assert.Subset(l.t, values(l.s4.Rows("PRCD_ELEMENTS"), "WAERS"), []string{"JPY", "KWD"})
	assert.Contains(l.t, values(l.s4.Rows("VBAP"), "MATNR"), longMaterial)
}

func (l *landscape) checkPurchaseOrders() {
	for _, old := range l.ecc.Rows("EKKO") {
		order := l.only(l.s4.Rows("EKKO"), sim.Row{"UNSEZ": old["EBELN"]})
		assert.Equal(l.t, l.partner("S" + old["LIFNR"])["PARTNER"], order["LIFNR"])
		var expected []string
		for _, item := range where(l.ecc.Rows("EKPO"), sim.Row{"EBELN": old["EBELN"], "ELIKZ": ""}) {
			lines := where(l.ecc.Rows("EKET"), sim.Row{"EBELN": old["EBELN"], "EBELP": item["EBELP"]})
			expected = append(expected, item["EBELP"]+"|"+difference(sum(lines, "MENGE"), sum(lines, "WEMNG"))+"|"+item["NETPR"])
		}
		assert.Equal(l.t, expected, values(where(l.s4.Rows("EKPO"), sim.Row{"EBELN": order["EBELN"]}), "EBELP", "MENGE", "NETPR"))
	}
	assert.Zero(l.t, l.s4.Count("NAST"))
}

func (l *landscape) checkAccountingDocuments() {
	lines := func(rows []sim.Row, header sim.Row) []string {
		own := where(rows, sim.Row{"BUKRS": header["BUKRS"], "BELNR": header["BELNR"], "GJAHR": header["GJAHR"]})
		return values(own, "HKONT", "SHKZG", "WRBTR", "DMBTR", "SGTXT")
	}
	for _, old := range l.ecc.Rows("BKPF") {
		document := l.only(l.s4.Rows("BKPF"), sim.Row{"BUKRS": old["BUKRS"], "XBLNR": old["BELNR"] + "/" + old["GJAHR"]})
		assert.Equal(l.t, old["WAERS"], document["WAERS"])
		assert.Equal(l.t, lines(l.ecc.Rows("BSEG"), old), lines(l.s4.Rows("BSEG"), document))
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
	assert.ElementsMatch(t, names, slices.Concat([]string{spec.KindWave, spec.KindReplication}, examples.Objects, examples.ForCockpit))
}

func TestAFurtherBAPINeedsOnlyADefinition(t *testing.T) {
	l := newLandscape(t, 5)
	requireMatch(t, l.migrate(l.banks()), spec.Counts{Loaded: 5})
	fields := []string{"BANKS", "BANKL", "BANKA", "STRAS", "ORT01", "SWIFT", "BNKLZ"}
	assert.Equal(t, values(l.ecc.Rows("BNKA"), fields...), values(l.s4.Rows("BNKA"), fields...))
}
