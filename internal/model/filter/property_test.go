package filter_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sapmigrate/sapmigrate/internal/model/filter"
)

// TestMain fixes the seed, so that every run tries the same cases. The flag -rapid.seed overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// drawFilter returns a condition and one way of writing it.
func drawFilter(t *rapid.T, depth int) (filter.Expr, string) {
	shape := rapid.IntRange(0, min(depth+1, 4)).Draw(t, "shape")
	if shape > 1 {
		left, leftText := drawFilter(t, depth-1)
		if shape == 2 {
			return not(left), "NOT (" + leftText + ")"
		}
		right, rightText := drawFilter(t, depth-1)
		op := rapid.SampledFrom([]filter.Op{filter.And, filter.Or}).Draw(t, "op")
		return filter.Expr{Op: op, Operands: []filter.Expr{left, right}}, fmt.Sprintf("(%s)%s(%s)", leftText, op, rightText)
	}
	field := rapid.StringMatching(`(Z|/Z/)[A-Z0-9_]{0,8}`).Draw(t, "field")
	values := rapid.SliceOfN(rapid.OneOf(rapid.String(), rapid.StringMatching(`[', ()]{0,5}`)), 1, 4).Draw(t, "values")
	literals := make([]string, len(values))
	for i, value := range values {
		literals[i] = "'" + strings.ReplaceAll(value, "'", "''") + "'"
	}
	gap := rapid.SampledFrom([]string{"", " ", "\n\t"}).Draw(t, "gap")
	if shape == 1 {
		return filter.Compare(field, filter.In, values...), field + " in" + gap + "(" + strings.Join(literals, ","+gap) + ")"
	}
	op := rapid.SampledFrom([]filter.Op{
		filter.Equal, filter.NotEqual, filter.Less, filter.LessEqual, filter.Greater, filter.GreaterEqual,
	}).Draw(t, "op")
	return filter.Compare(field, op, values[0]), field + gap + string(op) + gap + literals[0]
}

func TestParseReadsBackAnyCondition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, text := drawFilter(t, 5)
		got, err := filter.Parse(text)
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}

func TestADamagedFilterNeverSelectsEverything(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		_, text := drawFilter(t, 3)
		from := rapid.IntRange(0, len(text)).Draw(t, "from")
		to := rapid.IntRange(from, len(text)).Draw(t, "to")
		got, err := filter.Parse(text[:from] + text[to:])
		require.True(t, err != nil || !got.IsZero())
	})
}
