package odata

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnErrorsAnnotationsAreReadUnderAnyAlias(t *testing.T) {
	for _, alias := range []string{"@SAP__common", "@Common", "@com.sap.vocabularies.Common.v1"} {
		said, isOwn := parseProblem([]byte(`{"error": {"code": "MULTIPLE_ERRORS", "message": "Several", "details": [
			{"code": "V1/001", "message": "Only a warning", "` + alias + `.numericSeverity": 3},
			{"code": "V1/002", "message": "Too large", "target": "Quantity", "` + alias + `.numericSeverity": 4, "@Core.ContentID": "2"},
			{"code": "V1/002", "message": "Too large", "target": "Quantity", "@SAP__core.ContentID": "3"}]}}`))
		require.True(t, isOwn)
		assert.Equal(t, []problem{
			{code: "V1 002", text: "Too large", target: "Quantity", contentID: "2"},
			{code: "V1 002", text: "Too large", target: "Quantity", contentID: "3"},
		}, said.causes(), alias)
	}
}
