package spec_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/spec"
)

func TestADefinitionPastALimitIsRefusedInFewWords(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	for name, test := range map[string]struct{ text, want string }{
		"size":                   {"# " + strings.Repeat("x", spec.MaxDefinitionBytes), "larger than 512 KiB"},
		"nesting":                {"children: " + strings.Repeat("[", 100_000), "exceeded max depth"},
		"nesting with no sense":  {"children: " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000), "expected keys with values"},
		"a list within itself":   {"children: &a [*a]", "expected keys with values"},
		"a merge of itself":      {"bapi: &a {<<: *a}", "other than its own"},
		"aliases of a long text": {"source_filters: [&a " + long + strings.Repeat(", *a", 50_000) + "]", "of text once aliases are expanded"},
		"aliases of a long key":  {"field_mapping: [&a {transform: {config: {mapping: {? " + long + " : x}}}}" + strings.Repeat(", *a", 50_000) + "]", "of text once aliases are expanded"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := spec.Parse("rates.yaml", []byte(test.text))
			require.ErrorContains(t, err, test.want)
			assert.Less(t, len(err.Error()), 500)
		})
	}
}
