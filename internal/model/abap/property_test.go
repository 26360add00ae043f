package abap_test

import (
	"flag"
	"math/big"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

// TestMain fixes the seed, so that every run tries the same cases. The flag -rapid.seed overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func rational(t *rapid.T, text string) *big.Rat {
	number, ok := new(big.Rat).SetString(text)
	require.True(t, ok, "%q is not a number", text)
	return number
}

func TestFitTakesExactlyTheNumbersThatAFieldHolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		length := rapid.IntRange(1, 31).Draw(t, "length")
		decimals := rapid.IntRange(0, min(length, 14)).Draw(t, "decimals")
		text := rapid.StringMatching(`-?[0-9]{1,25}(\.[0-9]{1,6}0{0,3})?`).Draw(t, "text")

		units := new(big.Rat).Mul(rational(t, text), rational(t, "1"+strings.Repeat("0", decimals)))
		holds := units.IsInt() && len(strings.TrimPrefix(units.Num().String(), "-")) <= length

		got, err := abap.Fit(field(spec.Dec, length, decimals), text)
		require.Equal(t, holds, err == nil, "error: %v", err)
		if holds {
			require.Equal(t, rational(t, text).FloatString(decimals), got)
		}
	})
}

func TestFitNeverCutsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		length := rapid.IntRange(1, 12).Draw(t, "length")
		text := rapid.StringMatching(`[a ä钢😀]{0,12}`).Draw(t, "text")
		want := strings.TrimRight(text, " ")

		got, err := abap.Fit(field(spec.Char, length, 0), text)
		require.Equal(t, len(utf16.Encode([]rune(want))) <= length, err == nil, "error: %v", err)
		if err == nil {
			require.Equal(t, want, got)
		}
	})
}

func TestFitGivesAStableValueOrACause(t *testing.T) {
	values := rapid.OneOf(rapid.String(), rapid.StringMatching(`[0-9 .+-]{0,9}`), rapid.StringMatching(`(20)?[0-2][0-9]0[0-9][0-3][0-9]`))
	rapid.Check(t, func(t *rapid.T) {
		value := values.Draw(t, "value")
		for _, f := range []spec.Field{amount, date, clock, item, code, field(spec.Int2, 5, 0)} {
			once, err := abap.Fit(f, value)
			if err != nil {
				require.ErrorAs(t, err, new(*abap.UnfitError))
				continue
			}
			twice, err := abap.Fit(f, once)
			require.NoError(t, err)
			require.Equal(t, once, twice)
		}
	})
}
