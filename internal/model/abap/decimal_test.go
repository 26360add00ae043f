package abap_test

import (
	"testing"

	"github.com/cockroachdb/apd/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
)

func TestAmountsAddExactly(t *testing.T) {
	var total apd.Decimal
	for _, text := range []string{"0.10", "0.20"} {
		number, err := abap.ParseDecimal(text)
		require.NoError(t, err)
		_, err = apd.BaseContext.Add(&total, &total, number)
		require.NoError(t, err)
	}
	assert.Equal(t, "0.30", total.Text('f'))
}

func TestCurrenciesMoveThePointAndBack(t *testing.T) {
	currencies := abap.Currencies{"HUF": 0, "KWD": 3}
	for _, tc := range []struct{ currency, stored, real string }{
		{"HUF", "45.00", "4500"},
		{"HUF", "-0.01", "-1"},
		{"HUF", "0.00", "0"},
		{"KWD", "12.34", "1.234"},
		{"EUR", "45.00", "45.00"},
	} {
		t.Run(tc.stored+" "+tc.currency, func(t *testing.T) {
			got, err := currencies.Real(tc.stored, tc.currency, 2)
			require.NoError(t, err)
			assert.Equal(t, tc.real, got)

			got, err = currencies.Stored(tc.real, tc.currency, 2)
			require.NoError(t, err)
			assert.Equal(t, tc.stored, got)
		})
	}
}
