package filter_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestMatcherSelectsAsADatabaseWould(t *testing.T) {
	fields := []spec.Field{
		{Name: "ID", Type: spec.Char, Length: 1}, {Name: "NAME", Type: spec.Char, Length: 10},
		{Name: "AMOUNT", Type: spec.Curr, Length: 13, Decimals: 2}, {Name: "DAY", Type: spec.Dats, Length: 8},
	}
	rows := [][]string{
		{"a", "50% off", "9.00", "20240131"},
		{"b", "50 off", "10.00", "00000000"},
		{"c", "a.c\nd", "-100.00", "20240201"},
		{"d", "", "0.00", "20231231"},
	}
	for text, want := range map[string]string{
		"AMOUNT > 9":                                "b",
		"AMOUNT <= 9":                               "acd",
		"AMOUNT BETWEEN -100 AND 0":                 "cd",
		"AMOUNT IN (10, 0)":                         "bd",
		"AMOUNT <> 0":                               "abc",
		"DAY >= '20240101' AND DAY < '20240201'":    "a",
		"DAY IS NULL OR NAME = ''":                  "bd",
		"NAME LIKE '50%'":                           "ab",
		"NAME LIKE '50#%%' ESCAPE '#'":              "a",
		"NAME LIKE 'a.c_d'":                         "c",
		"NAME LIKE '5.%'":                           "",
		"NOT (ID = 'a' OR ID NOT IN ('a','b','c'))": "bc",
	} {
		where, err := filter.Compile([]string{text}, fields)
		require.NoError(t, err)
		got, matches := "", filter.Matcher(where, fields)
		for _, row := range rows {
			if matches(row) {
				got += row[0]
			}
		}
		require.Equal(t, want, got, text)
	}
	require.True(t, filter.Matcher(filter.Expr{}, fields)(rows[0]))
}
