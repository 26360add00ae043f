package abap_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestBytesFloatsAndStringsFitWholeOrNotAtAll(t *testing.T) {
	raw, float := spec.Field{Type: spec.Raw, Length: 2}, spec.Field{Type: spec.Fltp, Length: 16, Decimals: 16}
	for _, test := range []struct {
		field             spec.Field
		value, want, code string
	}{
		{field: raw, value: "0aff", want: "0AFF"},
		{field: raw, value: "", want: "0000"},
		{field: raw, value: "0A", code: abap.CodeNotHex},
		{field: raw, value: "0AXF", code: abap.CodeNotHex},
		{field: raw, value: "0AFF00", code: abap.CodeTooLong},
		{field: spec.Field{Type: spec.Rstr}, value: "0a", want: "0A"},
		{field: spec.Field{Type: spec.Rstr}, value: "0AF", code: abap.CodeNotHex},
		{field: spec.Field{Type: spec.Strg}, value: " a ", want: " a "},
		{field: float, value: "", want: "0"},
		{field: float, value: "-0.0", want: "0"},
		{field: float, value: "1.0000000000000001E-01", want: "0.1"},
		{field: float, value: "-12.50", want: "-12.5"},
		{field: float, value: "0.30000000000000004", want: "0.30000000000000004"},
		{field: float, value: "9007199254740993", code: abap.CodeTooPrecise},
		{field: float, value: "1e-999", code: abap.CodeTooPrecise},
		{field: float, value: "1e999", code: abap.CodeTooLarge},
		{field: float, value: "NaN", code: abap.CodeNotANumber},
	} {
		got, err := abap.Fit(test.field, test.value)
		if test.code == "" {
			require.NoError(t, err)
			assert.Equal(t, test.want, got)
			continue
		}
		var unfit *abap.UnfitError
		require.ErrorAs(t, err, &unfit, test.value)
		assert.Equal(t, test.code, unfit.Code, test.value)
	}
}
