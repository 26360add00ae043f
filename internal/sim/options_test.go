package sim_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
)

func TestCollationDecidesOrderAndComparison(t *testing.T) {
	for collation, want := range map[string]struct{ sorted, below string }{
		"binary":     {"9 B Z _ a b ä", "9 B Z _ a"},
		"linguistic": {"_ 9 ä a b B Z", "_ 9 ä a"},
	} {
		system, c := start(t, sim.Options{Kind: "s4", Collation: collation})
		require.NoError(t, system.DefineTable("ZT", idField))
		for _, id := range "abBZ_9ä" {
			require.NoError(t, system.Put("ZT", row{"ID": string(id)}))
		}
		sorted := value("GET_SORTED", "X")
		assert.Equal(t, strings.Fields(want.sorted), c.read("ZT", "ID", sorted).lines(), collation)
		assert.Equal(t, strings.Fields(want.below), c.read("ZT", "ID", sorted, where("ID < 'b'")).lines(), collation)
	}
	_, err := sim.New(sim.Options{Kind: "s4", Collation: "german"})
	assert.ErrorContains(t, err, "use binary or linguistic")
}

func TestDeniedTablesAndFunctionsAreRefused(t *testing.T) {
	_, c := start(t, sim.Options{Kind: "ecc", Denied: []string{"T001", "RFC_PING"}})
	assert.Equal(t, "NOT_AUTHORIZED", c.read("T001", "BUKRS").exception())
	assert.Equal(t, "RFC Authority Error", c.call("RFC_PING").exception())
	assert.NotEmpty(t, c.read("T005", "LAND1").lines())
}

func TestReadTable2AnswersInTheSmallestTableThatFits(t *testing.T) {
	system, c := start(t, sim.Options{Kind: "ecc"})
	for _, function := range []string{"_-BODS_-RFC_READ_TABLE2", "_-SAPDS_-RFC_READ_TABLE2"} {
		for width, want := range map[int]string{128: "TBLOUT128", 129: "TBLOUT512", 513: "TBLOUT2048", 8192: "TBLOUT8192", 30000: "TBLOUT30000", 30001: ""} {
			require.NoError(t, system.DefineTable("ZT", idField, sim.Field{Name: "TEXT", Type: "CHAR", Length: width - 1}))
			require.NoError(t, system.Put("ZT", row{"ID": "1", "TEXT": "text"}))
			if want == "" {
				assert.Equal(t, "DATA_BUFFER_EXCEEDED", c.call(function, value("QUERY_TABLE", "ZT")).exception())
				continue
			}
			a := c.call(function, value("QUERY_TABLE", "ZT"), table(want))
			assert.Equal(t, want, a.at("OUT_TABLE").Text)
			assert.Equal(t, []string{"1text"}, a.at(want).column("WA"))
		}
	}
}
