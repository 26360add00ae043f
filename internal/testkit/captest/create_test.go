package captest_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestAnObjectIsOneDeepInsertAndARerunSendsNothing(t *testing.T) {
	inBothVersions(t, func(t *testing.T, s *shop) {
		s.putOrder(1)
		s.Put(s.ECC, "ZORDER", sim.Row{"ID": s.id(2), "CUSTOMER": "All else is initial"})
		audit := s.Migrate(s.definition("orders"))
		harness.RequireMatch(t, audit, spec.Counts{Loaded: 2})
		assert.Len(t, audit.Reconciliation.Controls, 2)

		orders := s.orders()
		require.Len(t, orders, 2)
		assert.Equal(t, s.expectedOrder(1, orders[0]), orders[0])
		assert.Equal(t, order{
			ID: orders[1].ID, LegacyID: s.id(2), Customer: "All else is initial", Serial: "0", Total: "0.00", CutOff: "00:00:00", Status: "new", Items: []item{},
		}, orders[1])

		harness.RequireMatch(t, s.Migrate(s.definition("orders")), spec.Counts{Skipped: 2})
		assert.Len(t, s.passed(exchange.isCreate), 2)
		assert.Empty(t, s.passed(exchange.isChangeSet))
	})
}

func TestALostLedgerMakesNoDuplicate(t *testing.T) {
	inBothVersions(t, func(t *testing.T, s *shop) {
		_, loaded := s.loadOrder()
		s.NewLedgerAndStore()
		assert.Equal(t, spec.Match, s.Migrate(s.definition("orders")).Reconciliation.Status)
		assert.Equal(t, loaded, s.onlyOrder())
		assert.Len(t, s.passed(exchange.isCreate), 1)
		assert.Empty(t, s.passed(exchange.isChangeSet))
	})
}

func TestALostAnswerMakesNoDuplicate(t *testing.T) {
	for name, answer := range map[string]http.HandlerFunc{
		"connection closed": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"bad gateway":       func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no upstream", http.StatusBadGateway) },
	} {
		t.Run(name, func(t *testing.T) {
			inBothVersions(t, func(t *testing.T, s *shop) {
				s.putOrder(1)
				def := s.definition("orders")
				def.Service.Repeatable = false
				r := s.DryRun(def).BeginLoad()
				s.disturb(disturbance{matches: exchange.isCreate, answer: answer})
				require.Error(t, r.Attempt())
				harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: 1})

				found := s.onlyOrder()
				assert.Equal(t, s.expectedOrder(1, found), found)
				assert.Len(t, s.passed(exchange.isCreate), 1)
			})
		})
	}
}

func TestEachErrorBecomesACauseWithItsSourceField(t *testing.T) {
	inBothVersions(t, func(t *testing.T, s *shop) {
		s.putOrder(1)
		s.Update(s.ECC, "ZORDER", s.putOrder(2), sim.Row{"CUSTOMER": ""})
		several := s.putOrder(3)
		s.Update(s.ECC, "ZORDER", several, sim.Row{"PRIO": "10"})
		s.Update(s.ECC, "ZITEM", harness.With(several, sim.Row{"POS": "20"}), sim.Row{"PRODUCT": "", "ORDERED": "1001"})
		s.Update(s.ECC, "ZSCHEDULE", harness.With(s.putOrder(4), sim.Row{"LINE": "2"}), sim.Row{"CONFIRMED": "-1"})

		audit := s.Migrate(s.definition("orders"))
		harness.RequireMatch(t, audit, spec.Counts{Loaded: 1, Rejected: 3})
		assert.ElementsMatch(t, []string{
			s.id(2) + ": CUSTOMER", s.id(3) + ": PRIO", s.id(3) + ": items.PRODUCT", s.id(3) + ": items.ORDERED", s.id(4) + ": schedules.CONFIRMED",
		}, causes(audit), "%+v", audit.Rejects)
		assert.Equal(t, "ASSERT_MANDATORY", harness.Causes(audit.Rejects)[s.id(2)])
		assert.Equal(t, "ASSERT_RANGE", harness.Causes(audit.Rejects)[s.id(4)])
		assert.Equal(t, s.id(1), s.onlyOrder().LegacyID)
	})
}

func TestValidationKnowsWhatTheServiceTakes(t *testing.T) {
	inBothVersions(t, func(t *testing.T, s *shop) {
		s.putOrder(1)
		def := s.definition("orders")
		assert.Empty(t, s.Findings(def, spec.SeverityError))

		def.FieldMapping[len(def.FieldMapping)-1].Derived = false
		assert.Contains(t, s.Findings(def, spec.SeverityError), "property Status of Orders cannot be sent")

		def = s.definition("orders")
		def.Children[0].Navigation = "Shipment"
		assert.Contains(t, s.Findings(def, spec.SeverityError), "It has: Delivery, Items")
		assert.Empty(t, s.passed(exchange.isCreate))
	})
}
