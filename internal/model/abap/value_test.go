package abap_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

func field(t spec.DataType, length, decimals int) spec.Field {
	return spec.Field{Type: t, Length: length, Decimals: decimals}
}

var (
	amount = field(spec.Curr, 13, 2)
	date   = field(spec.Dats, 8, 0)
	clock  = field(spec.Tims, 6, 0)
	item   = field(spec.Numc, 6, 0)
	code   = field(spec.Char, 4, 0)
)

func TestFitStores(t *testing.T) {
	for _, tc := range []struct {
		field       spec.Field
		value, want string
	}{
		{field(spec.Dec, 9, 5), " 2.50750-", "-2.50750"},
		{field(spec.Quan, 13, 3), "0.040-", "-0.040"},
		{field(spec.Dec, 23, 2), "123456789012345678.91", "123456789012345678.91"},
		{field(spec.Dec, 3, 3), ".5", "0.500"},
		{field(spec.Dec, 3, 0), "12.00", "12"},
		{field(spec.Dec, 0, 2), "1234.5", "1234.50"},
		{amount, "", "0.00"},
		{amount, "-0.00", "0.00"},
		{amount, "+007.", "7.00"},
		{amount, "1.2300", "1.23"},
		{amount, "99999999999.99-", "-99999999999.99"},
		{field(spec.Int1, 3, 0), "255", "255"},
		{field(spec.Int2, 5, 0), "32768-", "-32768"},
		{field(spec.Int4, 10, 0), "", "0"},
		{field(spec.Int8, 19, 0), "-9223372036854775808", "-9223372036854775808"},
		{item, " 10 ", "000010"},
		{item, "", "000000"},
		{item, "00000123456", "123456"},
		{field(spec.Numc, 0, 0), "0120", "120"},
		{date, "00000000", abap.NoDate},
		{date, "        ", abap.NoDate},
		{date, "99991231", "99991231"},
		{date, "20240229", "20240229"},
		{clock, "240000", abap.EndOfDay},
		{clock, "      ", abap.Midnight},
		{clock, "235959", "235959"},
		{code, " AB    ", " AB"},
		{code, "😀😀", "😀😀"},
		{field(spec.Char, 40, 0), strings.Repeat("钢", 20), strings.Repeat("钢", 20)},
		{field(spec.Char, 35, 0), "Nuts; Bolts", "Nuts; Bolts"},
		{field(spec.Strg, 0, 0), "two\tlines\r\nof text", "two\tlines\r\nof text"},
	} {
		t.Run(tc.field.TypeText()+" "+tc.value, func(t *testing.T) {
			got, err := abap.Fit(tc.field, tc.value)
			require.NoError(t, err)
			assert.Equal(t, tc.want, got)
		})
	}
}

func TestFitRefuses(t *testing.T) {
	for _, tc := range []struct {
		field  spec.Field
		code   string
		values []string
	}{
		{amount, abap.CodeNotANumber, []string{"*765432109.00", "1,50", "1.234,50", "1 000", "1e3", "NaN", "-1-", "-", ".", "/3.74340", "١٢"}},
		{amount, abap.CodeTooPrecise, []string{"1.005", "0.001-"}},
		{amount, abap.CodeTooLarge, []string{"100000000000", "-100000000000.00"}},
		{field(spec.Int1, 3, 0), abap.CodeTooLarge, []string{"256", "-1"}},
		{field(spec.Int4, 10, 0), abap.CodeTooLarge, []string{"2147483648"}},
		{field(spec.Int4, 10, 0), abap.CodeTooPrecise, []string{"1.5"}},
		{field(spec.Int8, 19, 0), abap.CodeTooLarge, []string{"9223372036854775808"}},
		{item, abap.CodeNotANumber, []string{"1A", "-1", "1 2", "0 1"}},
		{item, abap.CodeTooLong, []string{"1234567"}},
		{date, abap.CodeNotADate, []string{"2024-03-15", "2024-03-", "20230229", "00000101", "2024031", "99999999"}},
		{clock, abap.CodeNotATime, []string{"240001", "126000", "235960", "12:00", "12000", "120000.5"}},
		{code, abap.CodeTooLong, []string{"10000", "😀😀A", "钢钢钢钢钢"}},
		{code, abap.CodeNotText, []string{"A\x00", "\xff", "\uffff"}},
	} {
		for _, value := range tc.values {
			t.Run(tc.field.TypeText()+" "+value, func(t *testing.T) {
				_, err := abap.Fit(tc.field, value)
				var unfit *abap.UnfitError
				require.ErrorAs(t, err, &unfit)
				assert.Equal(t, tc.code, unfit.Code)
			})
		}
	}
}

func TestCanonicalKeepsStoredNonsense(t *testing.T) {
	assert.Equal(t, "20231345", abap.Canonical(date, "20231345"))
	assert.Equal(t, "-1.50", abap.Canonical(amount, "1.5-"))
}

func TestIsInitial(t *testing.T) {
	assert.True(t, abap.IsInitial(amount, "0"))
	assert.True(t, abap.IsInitial(date, abap.NoDate))
	assert.True(t, abap.IsInitial(item, "000000"))
	assert.True(t, abap.IsInitial(code, "  "))
	assert.False(t, abap.IsInitial(code, "0"))
	assert.False(t, abap.IsInitial(clock, abap.EndOfDay))
	assert.False(t, abap.IsInitial(amount, "*.00"))
}
