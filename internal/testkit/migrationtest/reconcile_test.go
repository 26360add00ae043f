package migrationtest

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

func with(row, changes sim.Row) sim.Row {
	changed := maps.Clone(row)
	maps.Copy(changed, changes)
	return changed
}

func TestNoDifferenceInTheTargetIsAMatch(t *testing.T) {
	l := newLandscape(t, 3)
	l.migrate(l.materials())
	l.migrate(l.example("business-partner"))
	r := l.dryRun(l.example("sales-order"))
	requireMatch(t, r.complete(), spec.Counts{Loaded: 3})

	const oldNumber = "0000010002"
	order := where(l.s4.Rows("VBAK"), sim.Row{"XBLNR": oldNumber})[0]
	item := where(l.s4.Rows("VBAP"), sim.Row{"VBELN": order["VBELN"], "POSNR": "000010"})[0]
	price := where(l.s4.Rows("PRCD_ELEMENTS"), sim.Row{"KNUMV": order["KNUMV"], "KPOSN": "000010", "KSCHL": "PR00"})[0]
	for _, c := range []struct {
		name, table string
		// The target loses the first row and gains the second.
		gone, added sim.Row
		want        spec.Difference
	}{
		{"root field", "VBAK", order, with(order, sim.Row{"VTWEG": "20"}), spec.Difference{Field: "VTWEG", Expected: "10", Found: "20"}},
		{"reference", "VBAK", order, with(order, sim.Row{"XBLNR": ""}), spec.Difference{Field: "XBLNR", Expected: oldNumber}},
		{"child field", "VBAP", item, with(item, sim.Row{"KWMENG": "0.001"}),
			spec.Difference{Row: "POSNR=000010", Field: "KWMENG", Expected: item["KWMENG"], Found: "0.001"}},
		{"sign", "PRCD_ELEMENTS", price, with(price, sim.Row{"KBETR": "-" + price["KBETR"]}),
			spec.Difference{Row: "KPOSN=000010 KSCHL=PR00", Field: "KBETR", Expected: price["KBETR"], Found: "-" + price["KBETR"]}},
		{"missing child", "VBAP", item, nil, spec.Difference{Row: "POSNR=000010", Expected: "a row", Found: "no row"}},
		{"surplus child", "VBAP", nil, with(item, sim.Row{"POSNR": "000990"}), spec.Difference{Row: "POSNR=000990", Expected: "no row", Found: "a row"}},
		{"doubled child", "PRCD_ELEMENTS", nil, with(price, sim.Row{"ZAEHK": "009"}),
			spec.Difference{Row: "KPOSN=000010 KSCHL=PR00", Expected: "no row", Found: "a row"}},
		{"other key", "VBAK", order, with(order, sim.Row{"VBELN": "0000000009"}),
			spec.Difference{Expected: "one object", Found: "it under the key 0000000009"}},
		{"duplicate", "VBAK", nil, with(order, sim.Row{"VBELN": "0000000009"}),
			spec.Difference{Expected: "one object", Found: "2, with the keys [" + order["VBELN"] + " 0000000009]"}},
	} {
		swap := func(gone, added sim.Row) {
			if gone != nil {
				l.remove(l.s4, c.table, gone)
			}
			if added != nil {
				l.put(l.s4, c.table, added)
			}
		}
		swap(c.gone, c.added)
		report := r.reconcile().Reconciliation
		c.want.Key, c.want.TargetKey, c.want.Table = oldNumber, order["VBELN"], c.table
		assert.Equal(t, spec.PartialMatch, report.Status, c.name)
		assert.Equal(t, 2, report.Matched, c.name)
		assert.Equal(t, []spec.Difference{c.want}, report.Differences, c.name)
		swap(c.added, c.gone)
	}

	l.put(l.s4, "VBAK", with(order, sim.Row{"VBELN": "0000000009", "XBLNR": "ANOTHER"}), with(order, sim.Row{"MANDT": "200"}))
	l.put(l.s4, "VBAP", with(item, sim.Row{"VBELN": "0000000009"}))
	l.put(l.s4, "PRCD_ELEMENTS", with(price, sim.Row{"STUNR": "900", "KSCHL": "MWST"}))
	requireMatch(t, r.reconcile(), spec.Counts{Loaded: 3})

	l.remove(l.s4, "VBAK", order)
	report := r.reconcile().Reconciliation
	assert.Equal(t, spec.PartialMatch, report.Status)
	assert.Equal(t, []string{oldNumber}, report.Missing.Examples)
}

func TestAChildBehindALinkTableIsCompared(t *testing.T) {
	l := newLandscape(t, 1)
	r := l.dryRun(l.example("business-partner"))
	requireMatch(t, r.complete(), spec.Counts{Loaded: 2})
	l.update(l.s4, "ADRC", sim.Row{"CITY1": "Ulm"}, sim.Row{"CITY1": "Neu-Ulm"})
	l.remove(l.s4, "BUT020", sim.Row{"PARTNER": r.entry("S" + firstCustomer).Saved.TargetKey[0]})

	report := r.reconcile().Reconciliation
	assert.Equal(t, spec.Mismatch, report.Status)
	require.Len(t, report.Differences, 2)
	assert.Equal(t, `ADRC field CITY1: sent "Ulm", found "Neu-Ulm"`, report.Differences[0].String())
	assert.Equal(t, "ADRC: expected a row, found no row", report.Differences[1].String())
}

func TestTotalsAreExactAndByCurrency(t *testing.T) {
	l := newLandscape(t, 0)
	l.items(amount("AMOUNT", 23, 2), field("WAERS", "CUKY", 5))
	l.put(l.ecc, "ZITEMS",
		sim.Row{"ID": "A", "AMOUNT": "0.10", "WAERS": "EUR"}, sim.Row{"ID": "B", "AMOUNT": "0.20", "WAERS": "EUR"},
		sim.Row{"ID": "C", "AMOUNT": "123456789012345678.91", "WAERS": "USD"}, sim.Row{"ID": "D", "AMOUNT": "-0.02", "WAERS": "USD"},
		sim.Row{"ID": "E", "AMOUNT": "45.00", "WAERS": "JPY"}, sim.Row{"ID": "F", "AMOUNT": "12.34", "WAERS": "KWD"})
	r := l.dryRun(l.define(itemsYAML))
	requireMatch(t, r.complete(), spec.Counts{Loaded: 6})
	assert.Equal(t, l.ecc.Rows("ZITEMS"), l.s4.Rows("ZITEMS"))

	l.update(l.s4, "ZITEMS", sim.Row{"ID": "C"}, sim.Row{"AMOUNT": "123456789012345678.92"})
	report := r.reconcile().Reconciliation
	total := func(currency, expected, found string) spec.Total {
		return spec.Total{Table: "ZITEMS", Field: "AMOUNT", Currency: currency, Expected: expected, Found: found}
	}
	assert.Equal(t, []spec.Total{
		total("EUR", "0.30", "0.30"), total("JPY", "4500", "4500"), total("KWD", "1.234", "1.234"),
		total("USD", "123456789012345678.89", "123456789012345678.90"),
	}, report.Totals)
	assert.Equal(t, []spec.TableRows{{Table: "ZITEMS", Expected: 6, Found: 6}}, report.Tables)
	assert.Equal(t, []string{"C"}, report.Different.Examples)
}

func TestAmountsThatWereSwappedKeepTheTotalAndAreNoMatch(t *testing.T) {
	l := newLandscape(t, 6)
	r := l.dryRun(l.rates())
	r.complete()
	euros := where(l.s4.Rows("ZRATES"), sim.Row{"WAERS": "EUR"})
	l.put(l.s4, "ZRATES", with(euros[0], sim.Row{"AMOUNT": euros[1]["AMOUNT"]}), with(euros[1], sim.Row{"AMOUNT": euros[0]["AMOUNT"]}))
	report := r.reconcile().Reconciliation
	assert.Equal(t, report.Totals[0].Expected, report.Totals[0].Found)
	assert.Equal(t, []string{rateID(1), rateID(6)}, report.Different.Examples)
}

func TestKeysOfAnyShapeAreFoundAgain(t *testing.T) {
	l := newLandscape(t, 0)
	l.items(sim.Field{Name: "SUB", Type: "CHAR", Length: 4, Key: true}, field("TEXT", "CHAR", 20))
	for _, key := range [][2]string{{"", ""}, {"A/B", "C"}, {"A", "B/C"}, {"A%2FB", "C"}, {" A", "'"}, {"a", "钢"}, {`"<&>\`, "_%"}, {"007", "1"}, {"7", "1"}} {
		l.put(l.ecc, "ZITEMS", sim.Row{"ID": key[0], "SUB": key[1], "TEXT": " " + key[0]})
	}
	requireMatch(t, l.migrate(l.define(itemsYAML)), spec.Counts{Loaded: 9})
	assert.Equal(t, l.ecc.Rows("ZITEMS"), l.s4.Rows("ZITEMS"))
	requireMatch(t, l.migrate(l.define(itemsYAML)), spec.Counts{Skipped: 9})
}

func TestNothingToCompareIsAMatchOnlyIfNothingWasSelected(t *testing.T) {
	l := newLandscape(t, 0)
	audit := l.migrate(l.rates())
	requireMatch(t, audit, spec.Counts{})
	assert.Contains(t, audit.Reconciliation.Note, "nothing was selected")

	l.put(l.ecc, "ZRATES", sim.Row{"RATE_ID": "1"})
	l.put(l.s4, "ZRATES", sim.Row{"RATE_ID": "1"})
	audit = l.migrate(l.rates())
	assert.Equal(t, spec.Mismatch, audit.Reconciliation.Status)
	assert.Contains(t, audit.Reconciliation.Note, "nothing is loaded")
}

func TestObjectsBeyondOnePageAndOneReadAreAllCompared(t *testing.T) {
	l := newLandscape(t, 0)
	l.items(field("TEXT", "CHAR", 10))
	const count = 1100
	for i := range count {
		l.put(l.ecc, "ZITEMS", sim.Row{"ID": rateID(i), "TEXT": rateID(count - i)})
	}
	r := l.dryRun(l.define(itemsYAML, "sessions: 1"))
	requireMatch(t, r.complete(), spec.Counts{Loaded: count})
	assert.Equal(t, l.ecc.Rows("ZITEMS"), l.s4.Rows("ZITEMS"))

	l.update(l.s4, "ZITEMS", nil, sim.Row{"TEXT": "other"})
	report := r.reconcile().Reconciliation
	assert.Equal(t, spec.Mismatch, report.Status)
	assert.Equal(t, count, report.Different.Count)
	assert.Len(t, report.Differences, r.plan.Definition.SampleSize)
}
