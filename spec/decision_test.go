package spec_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/spec"
)

func TestParseDecisionTrimsPastedText(t *testing.T) {
	decision, err := spec.ParseDecision([]byte(`{"plan": " 3f9a1c07be42\n", "by": "Ada "}` + "\n"))
	require.NoError(t, err)
	assert.Equal(t, spec.Decision{Plan: "3f9a1c07be42", By: "Ada"}, decision)
}

func TestParseDecisionSaysWhyItRefuses(t *testing.T) {
	for _, tc := range []struct{ payload, want string }{
		{"", "is empty"},
		{"null", "is empty"},
		{"true", "malformed"},
		{`"3f9a1c07be42"`, "malformed"},
		{`{"plan": 123456789012, "by": "Ada"}`, "malformed"},
		{`{"plan": "3f9a1c07be42", "by": "Ada", "approved": false}`, `unknown field "approved"`},
		{`{"plan": "3f9a1c07be42", "by": "Ada"} {"by": "Bob"}`, "malformed"},
		{`{"plan": "3f9a1c07be42", "by": " "}`, `"by" is empty`},
		{`{"by": "` + strings.Repeat("a", 5000) + `"}`, "larger than"},
	} {
		_, err := spec.ParseDecision([]byte(tc.payload))
		require.ErrorContains(t, err, tc.want, "%.80s", tc.payload)
	}
}
