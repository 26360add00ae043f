package captest_test

import (
	"encoding/json"
	"fmt"
	"os"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// shop is a landscape with an ECC, and with the server as the system cap.
type shop struct {
	*harness.Landscape
	*proxy
	service string
	// prefix begins each key of this test, and so keeps its objects apart from those of the others.
	prefix string
}

var shops atomic.Int64

func inBothVersions(t *testing.T, test func(*testing.T, *shop)) {
	if server == nil {
		t.Skip("needs Node.js: run `make test-cap`")
	}
	t.Parallel()
	for _, version := range []string{"v2", "v4"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			s := &shop{proxy: startProxy(t), Landscape: harness.Empty(t), service: "/odata/" + version + "/shop", prefix: fmt.Sprintf("T%03d", shops.Add(1))}
			s.StartSystem("ecc", sim.Options{Kind: "ecc"})
			s.Set(map[string]string{"SAPMIGRATE_CAP_URL": "odata+" + s.URL, "SAPMIGRATE_CAP_USER": "anyone", "SAPMIGRATE_CAP_PASSWORD": "anything"})
			s.defineTables()
			test(t, s)
		})
	}
}

func (s *shop) defineTables() {
	field, decimal := harness.Field, harness.Decimal
	key := func(name string, kind ddic.DataType, length int) sim.Field {
		return sim.Field{Name: name, Type: kind, Length: length, Key: true}
	}
	id, position := key("ID", "CHAR", 20), key("POS", "INT4", 10)
	list, product, validFrom := key("LIST", "CHAR", 10), key("PRODUCT", "CHAR", 30), key("DATAB", "DATS", 8)
	for name, fields := range map[string][]sim.Field{
		"ZORDER": {
			id, field("CUSTOMER", "CHAR", 60), field("NOTE", "CHAR", 80), field("PRIO", "INT4", 10), decimal("SERIAL", "DEC", 19, 0),
			decimal("TOTAL", "DEC", 15, 2), field("URGENT", "CHAR", 1), field("ERDAT", "DATS", 8), field("CUTOFF", "TIMS", 6),
			decimal("PLACED", "DEC", 21, 7), field("TOKEN", "CHAR", 32), field("SEAL", "CHAR", 8), field("CITY", "CHAR", 40),
		},
		"ZITEM":     {id, position, field("PRODUCT", "CHAR", 18), decimal("ORDERED", "DEC", 13, 3)},
		"ZSCHEDULE": {id, position, key("LINE", "INT4", 10), field("DUE", "DATS", 8), decimal("CONFIRMED", "DEC", 13, 3)},
		"ZPRICE":    {list, product, validFrom, decimal("AMOUNT", "DEC", 25, 4)},
		"ZSCALE":    {list, product, validFrom, key("MINIMUM", "INT4", 10), decimal("DISCOUNT", "DEC", 5, 2)},
	} {
		require.NoError(s.T, s.ECC.DefineTable(name, append([]sim.Field{key("MANDT", "CLNT", 3)}, fields...)...))
	}
}

func (s *shop) definition(name string) spec.Definition {
	text, err := os.ReadFile("testdata/" + name + ".yaml")
	require.NoError(s.T, err)
	def := s.Define(string(text))
	def.TargetService = s.service
	return def
}

func (s *shop) id(number int) string { return fmt.Sprintf("%s-%04d", s.prefix, number) }

// putOrder gives ECC an order with a value of each type, and two items. Both have a schedule line 1, and the second has another.
func (s *shop) putOrder(number int) sim.Row {
	id := sim.Row{"ID": s.id(number)}
	s.Put(s.ECC, "ZORDER", harness.With(id, sim.Row{
		"CUSTOMER": `O'Neil & "Söhne" <株式会社> Ж 100%+\`, "NOTE": "Ring twice", "PRIO": "3", "SERIAL": "9007199254740993", "TOTAL": "-1234567890123.45", "URGENT": "X",
		"ERDAT": "19691231", "CUTOFF": "235901", "PLACED": "20240229123456.7890000", "TOKEN": "0123456789ABCDEF0123456789ABCDEF", "SEAL": "FBFFFE01", "CITY": "Zürich",
	}))
	s.Put(s.ECC, "ZITEM",
		harness.With(id, sim.Row{"POS": "10", "PRODUCT": "BOLT", "ORDERED": "0.001"}),
		harness.With(id, sim.Row{"POS": "20", "PRODUCT": "NUT", "ORDERED": "7.5"}))
	s.Put(s.ECC, "ZSCHEDULE",
		harness.With(id, sim.Row{"POS": "10", "LINE": "1", "DUE": "20240301", "CONFIRMED": "0.001"}),
		harness.With(id, sim.Row{"POS": "20", "LINE": "1", "DUE": "20240302", "CONFIRMED": "5"}),
		harness.With(id, sim.Row{"POS": "20", "LINE": "2", "DUE": "99991231", "CONFIRMED": "2.5"}))
	return id
}

// The server's entities, as it shows them in V4. Null leaves a field empty.
type (
	order struct {
		ID, LegacyID, Customer, Note string
		Priority                     int
		Serial, Total                json.Number
		Urgent                       bool
		OrderDate, CutOff, PlacedAt  string
		Token, Seal, Status          string
		Delivery                     struct{ City string }
		Items                        []item
	}
	item struct {
		Position  int
		Product   string
		Quantity  json.Number
		Schedules []schedule
	}
	schedule struct {
		Line     int
		Due      string
		Quantity json.Number
	}
)

// expectedOrder is what putOrder stands for. The server chooses the key, so it is taken from the order found.
func (s *shop) expectedOrder(number int, found order) order {
	expected := order{
		ID: found.ID, LegacyID: s.id(number), Customer: `O'Neil & "Söhne" <株式会社> Ж 100%+\`, Note: "Ring twice", Priority: 3,
		Serial: "9007199254740993", Total: "-1234567890123.45", Urgent: true, OrderDate: "1969-12-31", CutOff: "23:59:01",
		PlacedAt: "2024-02-29T12:34:56.789Z", Token: "01234567-89ab-cdef-0123-456789abcdef", Seal: "-__-AQ==", Status: "new",
		Items: []item{
			{10, "BOLT", "0.001", []schedule{{1, "2024-03-01", "0.001"}}},
			{20, "NUT", "7.500", []schedule{{1, "2024-03-02", "5.000"}, {2, "9999-12-31", "2.500"}}},
		},
	}
	expected.Delivery.City = "Zürich"
	return expected
}

func (s *shop) orders() []order {
	return readAll[order](s.T, "Orders?$filter=startswith(LegacyID,'"+s.prefix+"')&$orderby=LegacyID"+
		"&$expand=Delivery,Items($orderby=Position%3B$expand=Schedules($orderby=Line))")
}

func (s *shop) onlyOrder() order {
	orders := s.orders()
	require.Len(s.T, orders, 1)
	return orders[0]
}

// loadOrder loads the order with the number 1, and returns its key in ECC and what the server has of it.
func (s *shop) loadOrder() (sim.Row, order) {
	id := s.putOrder(1)
	harness.RequireMatch(s.T, s.Migrate(s.definition("orders")), spec.Counts{Loaded: 1})
	return id, s.onlyOrder()
}

// causes lists each cause of a reject as "key: source field".
func causes(audit spec.Audit) (listed []string) {
	for _, group := range audit.Rejects {
		for _, example := range group.Examples {
			listed = append(listed, example.Key+": "+group.Field)
		}
	}
	return listed
}
