package odata_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

func TestLabelsAreDescriptions(t *testing.T) {
	t.Parallel()
	inBothVersions(t, func(s *service) {
		meanings, err := system.Explain(s.Context(), s.source, "KNB1")
		require.NoError(s, err)
		assert.Equal(s, "Company code data of customers", meanings.Description)
		assert.Equal(s, system.Meaning{Description: "Terms of payment"}, meanings.Fields["ZTERM"])
		assert.Equal(s, system.Meaning{Description: "Deletion flag for the company code", MarksDeletion: true}, meanings.Fields["LOEVM"])
	})
}
