package transform_test

import (
	"flag"
	"math/big"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

// TestMain fixes the seed, so that every run tries the same cases. The flag -rapid.seed overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

var (
	texts   = rapid.StringMatching(`[a1 ä钢😀]{0,14}`)
	lengths = rapid.IntRange(1, 12)
)

func units(text string) int { return len(utf16.Encode([]rune(text))) }

func rational(t *rapid.T, text string) *big.Rat {
	number, ok := new(big.Rat).SetString(text)
	require.True(t, ok, "%q is not a number", text)
	return number
}

func TestTruncateKeepsTheLongestPrefixAndOwnsUpToALoss(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, length := texts.Draw(t, "text"), lengths.Draw(t, "length")
		got := mustConvert(t, mustCompile(t, transform.Truncate, config{MaxLength: length}, env), text)
		cut, isPrefix := strings.CutPrefix(text, got.Text)
		require.True(t, isPrefix)
		require.True(t, utf8.ValidString(got.Text))
		require.LessOrEqual(t, units(got.Text), length)
		require.Equal(t, strings.Trim(cut, " ") != "", got.Lost)
		if cut != "" {
			next, _ := utf8.DecodeRuneInString(cut)
			require.Greater(t, units(got.Text+string(next)), length)
		}
	})
}

func TestCharPadOnlyAddsBlanks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, length := texts.Draw(t, "text"), lengths.Draw(t, "length")
		got := mustConvert(t, mustCompile(t, transform.CharPad, config{TargetLength: length}, env), text)
		require.Equal(t, strings.TrimRight(text, " "), strings.TrimRight(got.Text, " "))
		require.Equal(t, max(length, units(text)), units(got.Text))
	})
}

func TestPaddingKeepsTheNumber(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		digits, length := rapid.StringMatching(`0{0,4}[0-9]{1,14}`).Draw(t, "digits"), lengths.Draw(t, "length")
		significant := strings.TrimLeft(digits, "0")
		for _, kind := range []string{transform.NumcPad, transform.Alpha, transform.Matn1} {
			got, err := mustCompile(t, kind, config{TargetLength: length}, env)(transform.Value{Text: digits})
			if kind == transform.NumcPad && len(significant) > length {
				require.Error(t, err)
				continue
			}
			require.NoError(t, err)
			require.False(t, got.Lost)
			require.Len(t, got.Text, max(length, len(significant)))
			require.Equal(t, significant, strings.TrimLeft(got.Text, "0"))
		}
	})
}

func TestCurrencyShiftIsExactAndReversible(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		amount := rapid.StringMatching(`-?[0-9]{1,25}(\.[0-9]{1,14})?`).Draw(t, "amount")
		shift := rapid.IntRange(0, 31).Draw(t, "shift")
		right := mustConvert(t, mustCompile(t, transform.CurrencyShift, config{Shift: &shift, Direction: "right"}, env), amount).Text
		back := mustConvert(t, mustCompile(t, transform.CurrencyShift, config{Shift: &shift, Direction: "left"}, env), right).Text

		want := new(big.Rat).Mul(rational(t, amount), rational(t, "1"+strings.Repeat("0", shift)))
		require.Regexp(t, `^-?\d+(\.\d+)?$`, right)
		require.Equal(t, want.String(), rational(t, right).String())
		require.Equal(t, rational(t, amount).String(), rational(t, back).String())
	})
}

func TestSpellingsAgreeWithPackageTime(t *testing.T) {
	type spelling struct{ format, layout string }
	spellings := map[string][]spelling{
		transform.DatsFormat: {{"YYYYMMDD", "20060102"}, {"YYYY-MM-DD", "2006-01-02"}, {"DD.MM.YYYY", "02.01.2006"}, {"MM/DD/YYYY", "01/02/2006"}},
		transform.TimsFormat: {{"HHMMSS", "150405"}, {"HH:MM:SS", "15:04:05"}, {"HH.MM.SS", "15.04.05"}},
	}
	first, last := time.Time{}, time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)
	rapid.Check(t, func(t *rapid.T) {
		moment := time.Unix(rapid.Int64Range(first.Unix(), last.Unix()).Draw(t, "moment"), 0).UTC()
		kind := rapid.SampledFrom([]string{transform.DatsFormat, transform.TimsFormat}).Draw(t, "kind")
		from, to := rapid.SampledFrom(spellings[kind]).Draw(t, "from"), rapid.SampledFrom(spellings[kind]).Draw(t, "to")
		convert := mustCompile(t, kind, config{SourceFormat: from.format, TargetFormat: to.format}, env)
		require.Equal(t, moment.Format(to.layout), mustConvert(t, convert, moment.Format(from.layout)).Text)
	})
}

func TestSuggestionsThatApplyByThemselvesCompile(t *testing.T) {
	types := rapid.SampledFrom([]spec.DataType{spec.Char, spec.Numc, spec.Dats, spec.Tims, spec.Curr, spec.Unit, spec.Dec, spec.Strg})
	rapid.Check(t, func(t *rapid.T) {
		source := typed(types.Draw(t, "source"), rapid.IntRange(0, 12).Draw(t, "source length"))
		target := typed(types.Draw(t, "target"), lengths.Draw(t, "target length"))
		if got, found := transform.Suggest(source, target, "200"); found && !got.NeedsDecision {
			_, err := transform.Compile([]spec.Transform{got.Transform}, transform.Env{Source: source, Target: target})
			require.NoError(t, err)
		}
	})
}
