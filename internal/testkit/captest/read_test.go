package captest_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestManyObjectsAreReadBackInBatchesAndPages(t *testing.T) {
	const count = 200
	inBothVersions(t, func(t *testing.T, s *shop) {
		for number := range count {
			s.putOrder(number)
		}
		harness.RequireMatch(t, s.Migrate(s.definition("orders")), spec.Counts{Loaded: count})
		orders := s.orders()
		require.Len(t, orders, count)
		for number, found := range orders {
			require.Equal(t, s.expectedOrder(number, found), found)
		}
		assert.True(t, slices.ContainsFunc(s.passed(exchange.isReadBatch), func(e exchange) bool {
			return len(e.methods()) > 2 && strings.Contains(e.answer, "skiptoken")
		}), "no batch had several reads and a link to a further page")
	})
}

func TestAnObjectMayHaveMoreRowsThanAPage(t *testing.T) {
	const items = 45
	inBothVersions(t, func(t *testing.T, s *shop) {
		s.Put(s.ECC, "ZORDER", sim.Row{"ID": s.id(1), "CUSTOMER": "Wholesale"})
		for _, product := range []string{"BOLT", "NUT"} {
			for position := range items {
				s.Put(s.ECC, "ZITEM", sim.Row{"ID": s.id(1), "POS": strconv.Itoa(position), "PRODUCT": product})
			}
			harness.RequireMatch(t, s.Migrate(s.definition("orders")), spec.Counts{Loaded: 1})
			assert.Len(t, readAll[item](t, "Items?$filter=Order_ID eq "+s.onlyOrder().ID+" and Product eq '"+product+"'"), items)
		}
	})
}

func TestReconciliationFindsWhatWasChangedInTheServer(t *testing.T) {
	inBothVersions(t, func(t *testing.T, s *shop) {
		for number := range 4 {
			s.putOrder(number)
		}
		r := s.DryRun(s.definition("orders"))
		harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: 4})
		orders := s.orders()
		ask(t, http.MethodPatch, "Schedules(Item_Order_ID="+orders[0].ID+",Item_Position=20,Line=1)", `{"Quantity": 5.001}`)
		ask(t, http.MethodDelete, "Orders("+orders[1].ID+")", "")
		ask(t, http.MethodPost, "Orders", `{"Customer": "Entered by hand", "LegacyID": "`+s.id(2)+`"}`)

		audit, err := s.ReconcileAgain(r.Status)
		require.NoError(t, err)
		found := audit.Reconciliation
		assert.Equal(t, spec.PartialMatch, found.Status)
		assert.Equal(t, []int{1, 1, 1, 1}, []int{found.Different.Count, found.Missing.Count, found.Duplicated.Count, found.Matched})
		require.Len(t, found.Differences, 2, "the value and the duplicate")
		difference := found.Differences[0]
		assert.Equal(t, []string{s.id(0), "Quantity", "5.000", "5.001"}, []string{difference.Key, difference.Field, difference.Expected, difference.Found})
	})
}

// SQLite keeps a decimal as a float, so this server loses digits without a word.
func TestDigitsThatTheServerDropsAreNoMatch(t *testing.T) {
	const amount = "12345678901234567890.1234"
	inBothVersions(t, func(t *testing.T, s *shop) {
		s.Put(s.ECC, "ZPRICE", sim.Row{"LIST": s.prefix, "PRODUCT": "GOLD", "DATAB": "20240101", "AMOUNT": amount})
		r := s.DryRun(s.definition("prices"))
		r.Approve()

		assert.Contains(t, s.passed(exchange.isCreate)[0].body, `"`+amount+`"`)
		stored := readAll[struct{ Amount string }](t, "Prices?$filter=List eq '"+s.prefix+"'")
		require.Len(t, stored, 1)
		require.NotEqual(t, amount, stored[0].Amount)
		require.NotNil(t, r.Status.Reconciliation, r.Status.Error)
		assert.Equal(t, spec.Mismatch, r.Status.Reconciliation.Status, "%+v", r.Status)
	})
}

func TestASetIsReadInWindowsAndPages(t *testing.T) {
	inBothVersions(t, func(t *testing.T, s *shop) {
		s.Set(map[string]string{"SAPMIGRATE_CAP_URL": "odata+" + s.URL + s.service})
		source, err := s.Env.Systems().Source("cap")
		require.NoError(t, err)
		query := system.Query{Fields: []string{"NUMBER", "NAME", "RATE", "DAY"}, PageSize: 50}
		query.Schema, err = source.Describe(t.Context(), "RATES")
		require.NoError(t, err)
		partitions, err := source.Partitions(t.Context(), query, 1)
		require.NoError(t, err)
		require.Len(t, partitions, 1)

		var rows, expected []system.Row
		require.NoError(t, source.Read(t.Context(), query, partitions[0], func(page []system.Row) error {
			rows = append(rows, page...)
			return nil
		}))
		for number := 1; number <= 130; number++ {
			expected = append(expected, system.Row{strconv.Itoa(number), fmt.Sprintf("Rate %d", number), fmt.Sprintf("%d.00125", number), "20240229"})
		}
		assert.Equal(t, expected, rows)
		assert.NotEmpty(t, s.passed(func(e exchange) bool { return strings.Contains(e.uri, "$skip=100") }))
	})
}
