package spec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/spec"
)

func TestADifferenceNamesItsPlaceAndBothSides(t *testing.T) {
	assert.Equal(t, `ADRC field CITY1: expected "Ulm", found "Neu-Ulm"`, spec.Difference{Table: "ADRC", Field: "CITY1", Expected: "Ulm", Found: "Neu-Ulm"}.String())
	assert.Equal(t, "ADRC: expected a row, found no row", spec.Difference{Table: "ADRC", Expected: "a row", Found: "no row"}.String())
}
