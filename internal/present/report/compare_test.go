package report_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/present/report"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

func named(errors report.Errors) []string {
	var names []string
	for _, e := range errors.All {
		names = append(names, string(e.Key)+" "+e.Code)
	}
	return names
}

func TestErrorsAreNewFixedBackOrRemaining(t *testing.T) {
	a := newTestLedger(t)
	a.run("orders", "mock1", reject("A", "x"), reject("B", "x"))
	a.run("material", "mock1", reject("D", "x"))
	a.run("orders", "mock2", reject("B", "x"), reject("C", "x"))
	a.run("orders", "between", reject("D", "x"))
	a.run("orders", "mock3", reject("A", "x"), reject("B", "x"), reject("C", "y"), reject("D", "x"))

	c := a.read(report.Request{ID: "orders.mock3", Compare: "orders.mock2"}).Comparison

	assert.Equal(t, []string{"C y", "D x"}, named(c.New))
	assert.Equal(t, []string{"A x"}, named(c.Back))
	assert.Equal(t, []string{"C x"}, named(c.Fixed))
	assert.Equal(t, []string{"B x"}, named(c.Remaining))
	assert.Empty(t, c.Caveats)
}

func TestARunIsComparedWithAnEarlierOneOfItsOwnID(t *testing.T) {
	a := newTestLedger(t)
	first, second := a.run("orders", "mock1"), a.run("orders", "mock1")
	a.run("orders", "mock1")

	assert.Equal(t, second.RunID, a.read(report.Request{ID: first.ID, Compare: first.ID}).Comparison.With.RunID)
	assert.Equal(t, first.RunID, a.read(report.Request{ID: first.ID, Compare: first.RunID}).Comparison.With.RunID)
}

func TestErrorsThatHadNoChanceToRecurAreFixedOnlyWithACaveat(t *testing.T) {
	a := newTestLedger(t)
	a.run("orders", "mock1", reject("A", "x"))
	record := a.loaded("orders", "mock2", 0)
	record.Status.Counts = spec.Counts{Selected: 1000, Pending: 1000}
	a.save(record)

	page := pageOf(t, a.read(report.Request{ID: "orders.mock2", Compare: "orders.mock1"}))

	assert.Contains(t, page, "leaves 1,000 objects pending or in doubt")
	assert.Contains(t, page, "selected 200 objects fewer")
}

func TestAnEarlierRunWithoutTheMaskGivesNothingAway(t *testing.T) {
	a := newTestLedger(t)
	a.run("orders", "mock1", reject("A", "x"))
	record := a.loaded("orders", "mock2", 0)
	record.Definition.Mask = []string{"MATNR"}
	a.save(record)

	r := a.read(report.Request{ID: "orders.mock2", Compare: "orders.mock1"})

	require.Equal(t, []string{"A x"}, named(r.Comparison.Fixed))
	assert.Contains(t, r.Comparison.Fixed.All[0].Text, "masked")
	assert.NotContains(t, pageOf(t, r), "is refused")
}

func TestAComparisonThatWouldMisleadIsRefused(t *testing.T) {
	a := newTestLedger(t)
	a.wave("mock1", a.run("material", "mock1"), a.run("orders", "mock1", reject("A", "x")))
	a.run("orders", "mock2")
	a.save(ledger.Record{Status: spec.Status{ID: "orders.mock3", RunID: "blocked", Name: "orders", Status: spec.Blocked, StartedAt: a.now}})

	for reason, request := range map[string]report.Request{
		"began before":           {ID: "orders.mock1", Compare: "orders.mock2"},
		"different migrations":   {ID: "orders.mock2", Compare: "material.mock1"},
		"is a wave":              {ID: "orders.mock2", Compare: "wave.mock1"},
		"has no list of rejects": {ID: "orders.mock3", Compare: "orders.mock1"},
	} {
		assert.Contains(t, a.refusal(request), reason)
	}
}

func TestWavesAreComparedMigrationByMigration(t *testing.T) {
	a := newTestLedger(t)
	a.wave("mock1", a.run("material", "mock1", reject("A", "x")), a.run("orders", "mock1", reject("A", "x")), a.run("dropped", "mock1"))
	a.wave("mock2", a.run("material", "mock2", reject("B", "x"), reject("C", "x")), held("orders", "mock2"), a.run("added", "mock2"))

	r := a.read(report.Request{ID: "wave.mock2", Compare: "wave.mock1"})

	assert.Equal(t, report.Errors{Count: 2}, r.Comparison.New)
	assert.Equal(t, report.Errors{Count: 1}, r.Comparison.Fixed, "the errors of a held migration are not fixed")
	assert.Equal(t, []string{"A x"}, named(r.Migrations[0].Comparison.Fixed))
	require.Len(t, r.Comparison.Caveats, 3)
	for i, name := range []string{"orders", "added", "dropped"} {
		assert.Contains(t, r.Comparison.Caveats[i], name+" is not compared")
	}
}
