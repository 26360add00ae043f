package reader

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestNumberInAnyUsersFormatIsExactOrRefused(t *testing.T) {
	quantity, count := spec.Field{Type: spec.Quan, Length: 13, Decimals: 3}, spec.Field{Type: spec.Int4, Length: 10}
	for field, cases := range map[spec.Field]map[string]string{
		quantity: {
			"1.409": "1.409", "1,409": "1.409", "1.409,500-": "-1409.500", "1,409.500": "1409.500", "1 409,500": "1409.500", "-1409.500": "-1409.500",
			"1409": "", "1.409.500": "", "1409,5": "", "*409,500": "", "": "",
		},
		count: {"1.409.196.102": "1409196102", "1,409-": "-1409", "7": "7", "1,40": "", "1.409,196": "", "9.999.999.999": "", "": ""},
	} {
		for shown, want := range cases {
			value, whole := userNumber(field, shown)
			assert.Equal(t, want, value, shown)
			assert.Equal(t, want != "", whole, shown)
		}
	}
}

func TestRowWhoseSlotsHaveShiftedIsNoticed(t *testing.T) {
	slots := []slot{{0, 4}, {5, 8}}
	row, shifted := cut("钢|  |Ulm", slots)
	assert.Equal(t, system.Row{"钢|", "Ulm"}, row)
	assert.Equal(t, -1, shifted)

	_, shifted = cut("钢铁|Ulm", slots)
	assert.Equal(t, 1, shifted, "the system counted bytes")
}
