package reconcile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestTotalsCountWhatIsMissingAndLeaveOutRejects(t *testing.T) {
	l := harness.New(t, 0)
	l.DefineItems(l.ECC, harness.Amount("NET", 13, 2), harness.Field("WAERS", "CUKY", 5), harness.Field("NOTE", "CHAR", 10))
	l.DefineItems(l.S4, harness.Amount("NET", 13, 2), harness.Field("WAERS", "CUKY", 5), harness.Field("NOTE", "CHAR", 2))
	l.Put(l.ECC, "ZITEMS",
		sim.Row{"ID": "KEPT", "NET": "1.00", "WAERS": "EUR"}, sim.Row{"ID": "DELETED", "NET": "20.00", "WAERS": "EUR"},
		sim.Row{"ID": "CHANGED", "NET": "300.00", "WAERS": "EUR"}, sim.Row{"ID": "REJECTED", "NET": "4000.00", "WAERS": "EUR", "NOTE": "too long"})
	def := l.Items()
	def.Controls = []spec.ControlTotal{{
		Name: "items", Source: spec.ControlSide{System: def.SourceSystem, Table: "ZITEMS"}, Sums: []spec.ControlSum{{Field: "NET", Currency: "WAERS"}},
	}}
	r := l.DryRun(def)
	harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: 3, Rejected: 1})

	l.Remove(l.S4, "ZITEMS", sim.Row{"ID": "DELETED"})
	l.Update(l.S4, "ZITEMS", sim.Row{"ID": "CHANGED"}, sim.Row{"WAERS": "JPY"})
	l.Put(l.S4, "ZITEMS", sim.Row{"ID": "FOREIGN", "NET": "50000.00", "WAERS": "EUR"})

	report := r.Reconcile().Reconciliation
	assert.Equal(t, []spec.TableRows{{Table: "ZITEMS", Expected: 3, Found: 2}}, report.Tables)
	assert.Equal(t, []spec.Total{
		{Table: "items", Field: "NET", Currency: "EUR", Expected: "321.00", Found: "1.00", Real: true},
		{Table: "items", Field: "NET", Currency: "JPY", Expected: "0", Found: "30000", Real: true},
	}, report.Totals)
}
