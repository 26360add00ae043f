package examples_test

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// balances adds up open items in local currency, by company code and customer.
func balances(t *testing.T, items []sim.Row, customer func(string) string) map[string]string {
	sums, texts := map[string]*big.Rat{}, map[string]string{}
	for _, item := range items {
		amount, valid := new(big.Rat).SetString(item["DMBTR"])
		require.True(t, valid)
		if item["SHKZG"] == "H" {
			amount.Neg(amount)
		}
		account := item["BUKRS"] + " " + customer(item["KUNNR"])
		if sums[account] != nil {
			amount.Add(amount, sums[account])
		}
		sums[account], texts[account] = amount, amount.FloatString(2)
	}
	return texts
}

func TestMergedCustomersKeepTheirOrdersAndOpenItems(t *testing.T) {
	harness.SkipIfShort(t)
	const objects, keyDate = 6, "20241231"
	// One duplicate has an item in the survivor's company code. The other has orders and an item where the survivor has no data.
	const survivor, sameCompany, otherCompany = "0000100001", "0000100006", "0000100003"
	l := harness.New(t, objects)
	// One duplicate is the other's ship-to party, and SAP would refuse to have the survivor in that function twice.
	shipTo := l.Only(l.ECC.Rows("KNVP"), sim.Row{"KUNNR": sameCompany, "KUNN2": otherCompany})
	// Another customer has both a duplicate and its survivor as ship-to parties.
	l.Put(l.ECC, "KNVP", harness.With(shipTo, sim.Row{"KUNNR": "0000100002", "PARZA": "005", "KUNN2": survivor, "KNREF": "Gate 1"}),
		harness.With(shipTo, sim.Row{"KUNNR": "0000100002", "PARZA": "006", "DEFPA": "X"}))
	wave := spec.Wave{Kind: spec.KindWave, Name: "wave", Cycle: "default"}
	var earlier []string
	for _, name := range []string{"material", "business-partner", "partner-functions", "sales-order", "open-receivables"} {
		def := l.Example(name)
		if name == "business-partner" || name == "partner-functions" {
			def.Merge = &spec.Merge{Mapping: map[string]string{"C" + sameCompany: "C" + survivor, "C" + otherCompany: "C" + survivor}}
		}
		if name == "business-partner" {
			def.Merge.PreferSurvivor = []string{"emails", "phones", "banks", "tax-numbers", "customer", "customer-companies", "customer-dunning", "sales-areas", "tax-classes"}
		}
		wave.Migrations, earlier = append(wave.Migrations, spec.WaveMigration{Definition: &def, DependsOn: earlier}), append(earlier, name)
	}

	predicted, loaded := l.RunWave(harness.AsDryRun(wave)), l.RunWave(wave)
	for i, m := range loaded.Migrations {
		require.True(t, m.Clean(), "%s: %s %+v %+v", m.Name, m.Error, m.Rejects, m.Reconciliation)
		want := predicted.Migrations[i].Counts
		want.Loaded, want.Pending = want.Pending, 0
		assert.Equal(t, want, m.Counts, "the dry run of %s", m.Name)
	}
	assert.Equal(t, spec.Counts{Selected: 2 * objects, Loaded: 2*objects - 2, Merged: 2}, loaded.Migrations[1].Counts)
	assert.Equal(t, objects-2, l.S4.Count("KNA1"))

	newNumber := func(old string) string {
		if old == sameCompany || old == otherCompany {
			old = survivor
		}
		return customers.newNumber(l, old)
	}
	combined := l.Only(l.S4.Rows("KNVP"), sim.Row{"KUNNR": newNumber("0000100002"), "KUNN2": newNumber(survivor), "VTWEG": shipTo["VTWEG"], "SPART": shipTo["SPART"]})
	assert.Equal(t, []string{"005", "Gate 1", "X"}, []string{combined["PARZA"], combined["KNREF"], combined["DEFPA"]})
	var open []sim.Row
	for _, item := range append(l.ECC.Rows("BSID"), l.ECC.Rows("BSAD")...) {
		if item["BUDAT"] <= keyDate && (item["AUGBL"] == "" || item["AUGDT"] > keyDate) {
			open = append(open, item)
		}
	}
	assert.Subset(t, harness.Values(open, "KUNNR"), []string{survivor, sameCompany, otherCompany})
	assert.Equal(t, balances(t, open, newNumber), balances(t, l.S4.Rows("BSID"), func(number string) string { return number }))

	assert.Subset(t, harness.Values(openSalesOrders(l), "KUNNR"), []string{survivor, otherCompany})
	for _, old := range openSalesOrders(l) {
		assert.Equal(t, newNumber(old["KUNNR"]), l.Only(l.S4.Rows("VBAK"), sim.Row{"XBLNR": old["VBELN"]})["KUNNR"])
	}

	again := l.RunWave(wave)
	assert.True(t, again.Clean())
	assert.Equal(t, spec.Counts{Selected: loaded.Counts.Selected, Skipped: loaded.Counts.Loaded, Merged: 2, MergedAgain: 2}, again.Counts, "two migrations merge the same two duplicates")
}
