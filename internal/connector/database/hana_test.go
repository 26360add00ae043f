package database

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// No HANA runs these tests. They hold the dialect to what go-hdb takes and hands over.

func hanaTable() *Table {
	table := &Table{db: &DB{dialect: hana, client: "100"}, quoted: `"S"."/1LT/T"`, Columns: []Column{
		hana.column("MANDT", "NVARCHAR", 3, -1), hana.column("DAY", "DATE", 10, -1), hana.column("AMOUNT", "DECIMAL", 31, 2),
	}}
	table.findClient()
	return table
}

func TestHANAGetsOneRowsPlaceholdersWithTheValuesOfAll(t *testing.T) {
	st := &statement{Table: hanaTable()}
	text := st.insert([]string{"DAY", "AMOUNT"}, []system.Row{{"20240229", "1.50"}, {"00000000", "0.00"}})
	require.Equal(t, `INSERT INTO "S"."/1LT/T" ("DAY", "AMOUNT", "MANDT") VALUES (TO_DATE(?, 'YYYYMMDD'), ?, ?)`, text)
	require.Equal(t, []any{"20240229", "1.50", "100", nil, "0.00", "100"}, st.args)
}

func TestHANAGetsValuesInTheOrderOfTheirPlaceholders(t *testing.T) {
	st := &statement{Table: hanaTable()}
	text := st.where(st.filter(filter.AnyOf(filter.Compare("AMOUNT", filter.In, "1", "2"), filter.Compare("DAY", filter.Less, "20240101"))))
	require.Equal(t, ` WHERE ((COALESCE("AMOUNT", 0) IN (?, ?)) OR (COALESCE(TO_VARCHAR("DAY", 'YYYYMMDD'), '00000000') < (?))) AND "MANDT" = ?`, text)
	require.Equal(t, []any{"1.00", "2.00", "20240101", "100"}, st.args)
}

func TestHANAsValuesArriveExactlyOrNotAtAll(t *testing.T) {
	const large = "-12345678901234567890123456789.01"
	exact, _ := new(big.Rat).SetString(large)
	// go-hdb sets the denominator of a floating decimal without reducing the fraction.
	unreduced := new(big.Rat).SetInt64(15000)
	unreduced.Denom().SetInt64(10000)
	amount, text := hanaTable().Columns[2], hana.column("TEXT", "VARCHAR", 5, -1)
	for _, c := range []struct {
		column Column
		from   any
		want   string
	}{
		{amount, exact, large}, {amount, unreduced, "1.50"}, {amount, nil, "0.00"}, {amount, big.NewRat(1, 1000), ""},
		{text, []byte("Köln "), "Köln"}, {text, []byte("K\xf6ln"), ""},
		{hana.column("DATA", "BLOB", 0, -1), []byte{0, 0xff}, "00FF"},
	} {
		var scanned cell
		require.NoError(t, scanned.Scan(c.from))
		got, err := c.column.internal(string(scanned))
		require.Equal(t, c.want, got)
		require.Equal(t, c.want == "", err != nil, "%v: %v", c.from, err)
	}
}
