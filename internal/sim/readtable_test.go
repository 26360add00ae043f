package sim_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
)

var generations = []string{"classic", "early", "current"}

func (c *caller) read(name, fields string, more ...string) answer {
	c.t.Helper()
	var columns []row
	for _, field := range strings.Fields(fields) {
		columns = append(columns, row{"FIELDNAME": field})
	}
	return c.call("RFC_READ_TABLE", append(more, value("QUERY_TABLE", name), table("FIELDS", columns...), table("DATA"))...)
}

func where(lines ...string) string {
	rows := make([]row, len(lines))
	for i, line := range lines {
		rows[i] = row{"TEXT": line}
	}
	return table("OPTIONS", rows...)
}

func (a answer) lines() []string { return a.at("DATA").column("WA") }

var idField = sim.Field{Name: "ID", Type: "CHAR", Length: 1, Key: true}

func TestValuesInALine(t *testing.T) {
	amount := sim.Field{Type: "CURR", Length: 13, Decimals: 2}
	for _, test := range []struct {
		field sim.Field
		value string
		// want is by generation.
		want [3]string
	}{
		{amount, "-12.50", [3]string{"       12.50-", "12.50-", "         12.50-"}},
		{amount, "1234567890.12", [3]string{"1234567890.12", "1234567890.12", " 1234567890.12"}},
		{amount, "12345678901.23", [3]string{"*345678901.23", "12345678901.23", "12345678901.23"}},
		{amount, "-12345678901.23", [3]string{"*45678901.23-", "12345678901.23", "12345678901.23-"}},
		{sim.Field{Type: "DEC", Length: 3, Decimals: 1}, "10.0", [3]string{"*.0", "10.0", "10.0"}},
		{sim.Field{Type: "INT2"}, "-32768", [3]string{"*768-", "*768-", "*768-"}},
		{sim.Field{Type: "RAW", Length: 4}, "0a0b0c0d", [3]string{"0A0B", "0A0B", "0A0B"}},
		{sim.Field{Type: "FLTP"}, "1.23456789019999", [3]string{"1.2345678902E+00", "1.2345678902E+00", "1.2345678902E+00"}},
		{sim.Field{Type: "CHAR", Length: 9}, " <a&b>\n", [3]string{" <a&b>\n", " <a&b>\n", " <a&b>\n"}},
	} {
		for g, generation := range generations {
			system, c := start(t, sim.Options{Kind: "ecc", Reader: generation})
			test.field.Name = "VALUE"
			require.NoError(t, system.DefineTable("ZT", idField, test.field))
			require.NoError(t, system.Put("ZT", row{"ID": "1", "VALUE": test.value}))
			assert.Equal(t, []string{test.want[g]}, c.read("ZT", "VALUE").lines(), "%s on %s", test.value, generation)
		}
	}
}

func TestGenerationsDiffer(t *testing.T) {
	for generation, want := range map[string]struct {
		order, amountLength, unknownField, emptyWideTable, badWhere, stringDump string
	}{
		"classic": {"MTART MATNR", "000015", "FIELD_NOT_VALID", "DATA_BUFFER_EXCEEDED", "Internal Server Error", "ASSIGN_CASTING_ILLEGAL_CAST"},
		"early":   {"MATNR MTART", "000015", "", "", "OPTION_NOT_VALID", ""},
		"current": {"MTART MATNR", "000017", "TABLE_WITHOUT_DATA", "", "OPTION_NOT_VALID", ""},
	} {
		t.Run(generation, func(t *testing.T) {
			system, c := start(t, sim.Options{Kind: "ecc", Reader: generation})
			c.query = ""
			assert.Equal(t, want.order, strings.Join(c.read("MARA", "MTART MATNR").at("FIELDS").column("FIELDNAME"), " "))
			assert.Equal(t, []string{want.amountLength}, c.read("ZRATES", "AMOUNT").at("FIELDS").column("LENGTH"))
			assert.Equal(t, want.unknownField, c.read("MARA", "MATNR NONE").exception())
			assert.Equal(t, want.emptyWideTable, c.read("MARA", "").exception())
			assert.Equal(t, want.badWhere, c.read("MARA", "MATNR", where("MTART='ROH'")).exception())
			assert.Equal(t, want.badWhere, c.read("MARA", "MATNR", where("MANDT = '100'")).exception())
			assert.Equal(t, "SAPSQL_DATA_LOSS", c.read("T001", "BUKRS", where("BUKRS = '10000'")).dump())
			assert.Equal(t, "TABLE_NOT_AVAILABLE", c.read("NONE", "").exception())
			assert.Equal(t, "TABLE_WITHOUT_DATA", c.read("BAPIRET2", "").exception())

			require.NoError(t, system.DefineTable("ZT", idField, sim.Field{Name: "NOTE", Type: "STRG"}))
			a := c.read("ZT", "ID NOTE")
			assert.Equal(t, want.stringDump, a.dump())
			assert.NotContains(t, a.at("FIELDS").column("FIELDNAME"), "NOTE")
		})
	}
}

func TestLineHolds512Characters(t *testing.T) {
	for _, generation := range generations {
		system, c := start(t, sim.Options{Kind: "ecc", Reader: generation, Generate: 1})
		require.NoError(t, system.DefineTable("ZT", idField, sim.Field{Name: "TEXT", Type: "CHAR", Length: 511}))
		require.NoError(t, system.Put("ZT", row{"ID": "1", "TEXT": strings.Repeat("钢", 511)}))
		assert.Equal(t, []string{"1" + strings.Repeat("钢", 511)}, c.read("ZT", "").lines())
		assert.Equal(t, "DATA_BUFFER_EXCEEDED", c.read("ZT", "", value("DELIMITER", "|")).exception())
		assert.Equal(t, "DATA_BUFFER_EXCEEDED", c.read("MARA", "").exception())
		assert.Equal(t, "DATA_BUFFER_EXCEEDED", c.read("CDPOS", "").exception())
		assert.Empty(t, c.read("CDPOS", "", value("NO_DATA", "X")).exception())
	}
}

func TestConditions(t *testing.T) {
	system, c := start(t, sim.Options{Kind: "ecc", Reader: "early"})
	require.NoError(t, system.Put("ZRATES",
		row{"RATE_ID": "1", "LAND1": "DE", "AMOUNT": "9.00", "DESCRIPTION": "it's 5%"},
		row{"RATE_ID": "2", "LAND1": "FR", "AMOUNT": "10.00", "DESCRIPTION": `a "b"`},
		row{"RATE_ID": "3", "AMOUNT": "-1.00"},
		row{"MANDT": "200", "RATE_ID": "4", "LAND1": "DE"}))
	full := func(text string) string { return fmt.Sprintf("%72s", text) }
	for _, test := range []struct {
		lines []string
		// want lists the ids, or is "refused".
		want string
	}{
		{nil, "123"},
		{[]string{"land1 eq 'DE'"}, "1"},
		{[]string{"LAND1 = 'de'"}, ""},
		{[]string{"LAND1 = ''"}, "3"},
		{[]string{"RATE_ID = '1'"}, ""},
		{[]string{"AMOUNT > 9"}, "2"},
		{[]string{"AMOUNT BETWEEN '1-' AND '9.5'"}, "13"},
		{[]string{"LAND1 NOT IN ('DE','FR') OR", "NOT ( AMOUNT < 10 )"}, "23"},
		{[]string{"DESCRIPTION LIKE 'it''s _#%' ESCAPE '#'"}, "1"},
		{[]string{"* LAND1 = 'DE'", `DESCRIPTION = 'a "b"' " comment`}, "2"},
		{[]string{"LAND1 IS NULL"}, ""},
		{[]string{full("LAND1 = 'D"), "E'"}, "1"},
		{[]string{full("LAND1 = 'DE' OR"), "LAND1 = 'FR'"}, "refused"},
		{[]string{full("LAND1 = 'DE'") + " AND AMOUNT = 0"}, "1"},
		{[]string{"LAND1 ='DE'"}, "refused"},
		{[]string{"( LAND1 = 'DE'"}, "refused"},
		{[]string{"LAND1 = DE"}, "refused"},
		{[]string{"NONE = 'DE'"}, "refused"},
	} {
		a := c.read("ZRATES", "RATE_ID", where(test.lines...), value("GET_SORTED", "X"))
		got := strings.ReplaceAll(strings.Join(a.lines(), ""), "0", "")
		if a.exception() == "OPTION_NOT_VALID" {
			got = "refused"
		}
		assert.Equal(t, test.want, got, "%q", test.lines)
	}
}

func TestCurrentGenerationChecksLiteralsForInjection(t *testing.T) {
	_, c := start(t, s4)
	for _, text := range []string{"a|b", "{", "turn left now", "Select("} {
		assert.Equal(t, "OPTION_NOT_VALID", c.read("ZRATES", "RATE_ID", where("DESCRIPTION = '"+text+"'")).exception(), text)
	}
	assert.Empty(t, c.read("ZRATES", "RATE_ID", where("DESCRIPTION = 'leftover'")).exception())
}

func TestOrderNeedsGetSorted(t *testing.T) {
	const count = 200
	var first []string
	for id := range count / 2 {
		first = append(first, fmt.Sprintf("%010d", id+1))
	}
	page, sorted := value("ROWCOUNT", strconv.Itoa(count/2)), value("GET_SORTED", "X")

	_, c := start(t, sim.Options{Kind: "ecc", Generate: count})
	lines := c.read("ZRATES", "RATE_ID", page, sorted).lines()
	assert.Len(t, lines, count/2)
	assert.False(t, slices.IsSorted(lines), "the classic generation has no GET_SORTED")
	assert.NotEqual(t, first, slices.Sorted(slices.Values(lines)))

	_, c = start(t, sim.Options{Kind: "s4", Generate: count})
	assert.Equal(t, first, c.read("ZRATES", "RATE_ID", page, sorted).lines())
	assert.Equal(t, first[1:3], c.read("ZRATES", "RATE_ID", value("ROWSKIPS", "1"), value("ROWCOUNT", "2"), sorted).lines())
	assert.Equal(t, "OPTION_NOT_VALID", c.read("ZRATES", "RATE_ID", value("ROWSKIPS", "1")).exception())
}

func TestUnboundedLines(t *testing.T) {
	for generation, amount := range map[string]string{"early": "1.234,50-", "current": "1234.50-"} {
		system, c := start(t, sim.Options{Kind: "s4", Reader: generation})
		require.NoError(t, system.DefineTable("ZT", idField, sim.Field{Name: "COUNT", Type: "INT4"},
			sim.Field{Name: "AMOUNT", Type: "CURR", Length: 13, Decimals: 2}, sim.Field{Name: "GUID", Type: "RAW", Length: 2},
			sim.Field{Name: "NOTE", Type: "STRG"}))
		note := strings.Repeat("a|b", 300)
		require.NoError(t, system.Put("ZT", row{"ID": "1", "COUNT": "1409196102", "AMOUNT": "-1234.5", "GUID": "ABCD", "NOTE": note}))
		a := c.read("ZT", "", value("USE_ET_DATA_4_RETURN", "X"), value("DELIMITER", "|"))
		assert.Equal(t, []string{"1|1.409.196.102|" + amount + "|ABCD|" + note}, a.at("ET_DATA").column("LINE"))
		assert.Empty(t, a.lines())
	}
}
