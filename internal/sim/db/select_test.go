package db

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// grid returns a table with the key A, B and the further column C, and a row for each key up to the given sizes.
func grid(t *testing.T, as, bs int) (*Database, *ddic.Structure) {
	t.Helper()
	layout, err := ddic.NewStructure("ZGRID", ddic.Table, ddic.Field{Name: "MANDT", Type: ddic.Client, Key: true},
		ddic.Field{Name: "A", Type: "INT4", Key: true}, ddic.Field{Name: "B", Type: "INT4", Key: true}, ddic.Field{Name: "C", Type: "INT4"})
	require.NoError(t, err)
	database := New([]*ddic.Structure{layout}, Binary)
	var rows []ddic.Record
	for i := range as * bs {
		values := []string{Client, strconv.Itoa(i/bs - 2), strconv.Itoa(i%bs - 2), strconv.Itoa(i % 7)}
		rows = append(rows, ddic.Record{Structure: layout, Values: values})
	}
	require.NoError(t, database.Apply(Changes(Insert, rows...)))
	return database, layout
}

// clause is a condition as text, with what it means.
type clause struct {
	text  string
	holds func(row []int) bool
}

func drawClause(t *rapid.T, depth int) clause {
	column, number := rapid.IntRange(0, 2).Draw(t, "column"), rapid.IntRange(-3, 12)
	name, literal := string(rune('A'+column)), number.Draw(t, "literal")
	switch kind := rapid.IntRange(0, 3+3*min(depth, 1)).Draw(t, "kind"); kind {
	case 0:
		return clause{fmt.Sprintf("%s = %d", name, literal), func(row []int) bool { return row[column] == literal }}
	case 1:
		return clause{fmt.Sprintf("%s < %d", name, literal), func(row []int) bool { return row[column] < literal }}
	case 2:
		return clause{fmt.Sprintf("%s <= %d", name, literal), func(row []int) bool { return row[column] <= literal }}
	case 3:
		list := rapid.SliceOfN(number, 1, 3*minIndexed).Draw(t, "list")
		text := name + " IN (" + strings.ReplaceAll(strings.Trim(fmt.Sprint(list), "[]"), " ", ",") + ")"
		return clause{text, func(row []int) bool { return slices.Contains(list, row[column]) }}
	case 4:
		inner := drawClause(t, depth-1)
		return clause{"NOT " + inner.text, func(row []int) bool { return !inner.holds(row) }}
	default:
		a, b := drawClause(t, depth-1), drawClause(t, depth-1)
		if kind == 5 {
			return clause{"( " + a.text + " AND " + b.text + " )", func(row []int) bool { return a.holds(row) && b.holds(row) }}
		}
		return clause{"( " + a.text + " OR " + b.text + " )", func(row []int) bool { return a.holds(row) || b.holds(row) }}
	}
}

func TestSelectAgreesWithTheClauseOnEveryRow(t *testing.T) {
	database, layout := grid(t, 14, 14)
	rapid.Check(t, func(t *rapid.T) {
		drawn := drawClause(t, 4)
		var want [][]string
		for _, row := range database.All(layout.Name) {
			numbers := make([]int, 3)
			for i := range numbers {
				numbers[i], _ = strconv.Atoi(row.Values[i+1])
			}
			if drawn.holds(numbers) {
				want = append(want, row.Values)
			}
		}
		where, err := ParseWhere(layout, drawn.text, Binary)
		require.NoError(t, err)
		assert.Equal(t, want, database.Select(layout.Name, where, 0), drawn.text)
		assert.Equal(t, want[:min(3, len(want))], database.Select(layout.Name, where, 3), drawn.text)
	})
}

func TestLongListsAskOnlyThePartThatCanMatch(t *testing.T) {
	const size = 300
	database, layout := grid(t, size, size)
	for pattern, rows := range map[string]int{
		"A = %d AND B = 5": size - 2,
		"C = %d":           size * size,
		"C < 7 AND B = %d": size * (size - 2),
	} {
		parts, compared := make([]Condition, 500), 0
		for i := range parts {
			part, err := ParseWhere(layout, fmt.Sprintf(pattern, i), Binary)
			require.NoError(t, err)
			parts[i] = allOf(counted{&compared}, part)
		}
		assert.Len(t, database.Select(layout.Name, anyOf(parts...), 0), rows, pattern)
		assert.Equal(t, rows, compared, pattern)
	}
}

// counted holds for every row, and counts how often it is asked.
type counted struct{ calls *int }

func (c counted) holds([]string) bool {
	*c.calls++
	return true
}

func (c counted) literals(_ int, found []string) []string { return found }
func (c counted) within(segment) Condition                { return c }
