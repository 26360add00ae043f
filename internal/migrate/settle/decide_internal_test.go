package settle

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestATargetKeyWithASlashInAValueIsSplitByItsFieldsLengths(t *testing.T) {
	layout := &system.Layout{Key: []system.KeyField{{Field: spec.Field{Type: spec.Char, Length: 4}}, {Field: spec.Field{Type: spec.Char, Length: 16}}}}
	for given, want := range map[system.Key]system.Row{"1000/4711/2024": {"1000", "4711/2024"}, "A%2FB/C": {"A/B", "C"}, "1000": nil} {
		values, err := fieldsOf(given, layout)
		require.NoError(t, err)
		assert.Equal(t, want, values)
	}
	_, err := fieldsOf("A/B/C", layout)
	require.ErrorContains(t, err, "A/B/C can mean 2 keys")
}
