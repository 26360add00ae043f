package captest_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestAChangeIsOneChangeSet(t *testing.T) {
	inBothVersions(t, func(t *testing.T, s *shop) {
		id, expected := s.loadOrder()
		s.Update(s.ECC, "ZORDER", id, sim.Row{"CUSTOMER": "Müller & 子", "NOTE": "", "ERDAT": "00000000", "URGENT": "", "CITY": "Bern"})
		expected.Customer, expected.Note, expected.OrderDate, expected.Urgent, expected.Delivery.City = "Müller & 子", "", "", false, "Bern"
		s.Update(s.ECC, "ZITEM", harness.With(id, sim.Row{"POS": "20"}), sim.Row{"ORDERED": "8.125"})
		expected.Items[1].Quantity = "8.125"
		s.Update(s.ECC, "ZSCHEDULE", harness.With(id, sim.Row{"POS": "20", "LINE": "1"}), sim.Row{"DUE": "20250101"})
		expected.Items[1].Schedules[0].Due = "2025-01-01"
		s.Put(s.ECC, "ZITEM", harness.With(id, sim.Row{"POS": "30", "PRODUCT": "WASHER", "ORDERED": "1"}))
		s.Put(s.ECC, "ZSCHEDULE",
			harness.With(id, sim.Row{"POS": "10", "LINE": "2", "DUE": "20250202", "CONFIRMED": "2"}),
			harness.With(id, sim.Row{"POS": "30", "LINE": "1", "DUE": "20250303", "CONFIRMED": "1"}))
		expected.Items[0].Schedules = append(expected.Items[0].Schedules, schedule{2, "2025-02-02", "2.000"})
		expected.Items = append(expected.Items, item{30, "WASHER", "1.000", []schedule{{1, "2025-03-03", "1.000"}}})

		harness.RequireMatch(t, s.Migrate(s.definition("orders")), spec.Counts{Loaded: 1})
		assert.Equal(t, expected, s.onlyOrder())
		sent := s.passed(exchange.isChangeSet)
		require.Len(t, sent, 1)
		assert.ElementsMatch(t, []string{"PATCH", "PATCH", "PATCH", "PATCH", "POST", "POST"}, sent[0].methods())
		assert.Equal(t, 2, strings.Count(sent[0].body, `If-Match: W/"`), "the order and its item have an ETag")
		assert.Len(t, s.passed(exchange.isCreate), 1)
	})
}

func TestAChangeSetThatFailsSavesNothing(t *testing.T) {
	inBothVersions(t, func(t *testing.T, s *shop) {
		id, before := s.loadOrder()
		s.Update(s.ECC, "ZORDER", id, sim.Row{"NOTE": "Valid by itself"})
		s.Update(s.ECC, "ZITEM", id, sim.Row{"ORDERED": "9"})
		s.Update(s.ECC, "ZSCHEDULE", harness.With(id, sim.Row{"LINE": "2"}), sim.Row{"CONFIRMED": "1001"})

		audit := s.Migrate(s.definition("orders"))
		assert.Equal(t, spec.Counts{Selected: 1, Rejected: 1}, audit.Counts)
		assert.Equal(t, []string{s.id(1) + ": schedules.CONFIRMED"}, causes(audit), "%+v", audit.Rejects)
		assert.Equal(t, before, s.onlyOrder())
	})
}

func TestAChangeIsSentAgainAfterSomebodyElsesChange(t *testing.T) {
	inBothVersions(t, func(t *testing.T, s *shop) {
		id, expected := s.loadOrder()
		s.Update(s.ECC, "ZORDER", id, sim.Row{"NOTE": "Ours"})
		s.disturb(disturbance{matches: exchange.isChangeSet, before: func() {
			ask(t, http.MethodPatch, "Orders("+expected.ID+")", `{"Priority": 8}`)
		}})

		harness.RequireMatch(t, s.Migrate(s.definition("orders")), spec.Counts{Loaded: 1})
		expected.Note = "Ours"
		assert.Equal(t, expected, s.onlyOrder())
		sent := s.passed(exchange.isChangeSet)
		require.Len(t, sent, 2)
		assert.Contains(t, sent[0].answer, "HTTP/1.1 412")
		assert.Contains(t, sent[1].body, `"Priority":3`, "the order has been read again")
	})
}

func TestALostAnswerToAChangeAddsNoRowTwice(t *testing.T) {
	inBothVersions(t, func(t *testing.T, s *shop) {
		id, expected := s.loadOrder()
		s.Put(s.ECC, "ZITEM", harness.With(id, sim.Row{"POS": "30", "PRODUCT": "WASHER", "ORDERED": "1"}))
		expected.Items = append(expected.Items, item{30, "WASHER", "1.000", []schedule{}})
		r := s.DryRun(s.definition("orders")).BeginLoad()
		s.disturb(disturbance{matches: exchange.isChangeSet, answer: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }})
		require.Error(t, r.Attempt())

		harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: 1})
		assert.Equal(t, expected, s.onlyOrder())
		assert.Len(t, s.passed(exchange.isChangeSet), 1)
	})
}

func TestAnObjectThatMayNotBeReadStopsNoOtherChange(t *testing.T) {
	inBothVersions(t, func(t *testing.T, s *shop) {
		s.putOrder(1)
		s.putOrder(2)
		harness.RequireMatch(t, s.Migrate(s.definition("orders")), spec.Counts{Loaded: 2})
		s.Update(s.ECC, "ZORDER", nil, sim.Row{"NOTE": "Changed"})
		hidden := s.orders()[0].ID
		s.disturb(disturbance{
			matches: func(e exchange) bool { return strings.Contains(e.uri, "/Orders(") && strings.Contains(e.uri, hidden) },
			answer: func(w http.ResponseWriter, _ *http.Request) {
				http.Error(w, `{"error": {"code": "403", "message": "No authorization"}}`, http.StatusForbidden)
			},
		})

		audit := s.Migrate(s.definition("orders"))
		assert.Equal(t, spec.Counts{Selected: 2, Loaded: 1, Rejected: 1}, audit.Counts)
		assert.Equal(t, map[string]string{s.id(1): "not_changeable"}, harness.Causes(audit.Rejects))
		orders := s.orders()
		assert.Equal(t, []string{"Ring twice", "Changed"}, []string{orders[0].Note, orders[1].Note})
	})
}

func TestAKeptKeyIsSearchedAndAddressedWithAnyPunctuation(t *testing.T) {
	type price struct {
		Product, ValidFrom, Amount string
		Scales                     []struct{ Discount string }
	}
	// CAP never answers the create of a key outside Latin-1, and its adapter cuts a key at an equals sign.
	products := []string{"A B", "A&B", "Äß", "A'B", "A(1),B", "A+B", "A/B", "A?B#C", "100%", "A%20B"}
	inBothVersions(t, func(t *testing.T, s *shop) {
		loadWith := func(amount, discount string) {
			var expected []price
			for _, product := range products {
				key := sim.Row{"LIST": s.prefix, "PRODUCT": product, "DATAB": "20240229"}
				s.Put(s.ECC, "ZPRICE", harness.With(key, sim.Row{"AMOUNT": amount}))
				s.Put(s.ECC, "ZSCALE", harness.With(key, sim.Row{"MINIMUM": "100", "DISCOUNT": discount}))
				expected = append(expected, price{product, "2024-02-29", amount, []struct{ Discount string }{{discount}}})
			}
			harness.RequireMatch(t, s.Migrate(s.definition("prices")), spec.Counts{Loaded: len(products)})
			assert.ElementsMatch(t, expected, readAll[price](t, "Prices?$expand=Scales&$filter=List eq '"+s.prefix+"'"))
		}
		loadWith("12345678901.2345", "1.25")
		loadWith("0.0001", "2.75")
		assert.Len(t, s.passed(exchange.isCreate), len(products))
		assert.Len(t, s.passed(exchange.isChangeSet), len(products))
		assert.Empty(t, s.passed(exchange.isReadBatch), "one filter can list all products")
	})
}
