package harness

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/spec"
)

// RequireMatch requires a reconciliation that matches, with these counts. Selected is their sum.
func RequireMatch(t testing.TB, audit spec.Audit, counts spec.Counts) {
	t.Helper()
	counts.Selected = counts.Loaded + counts.Skipped + counts.Merged + counts.Rejected + counts.InDoubt + counts.Pending
	require.Equal(t, counts, audit.Counts, "%+v", audit.Rejects)
	require.Equal(t, spec.Match, audit.Reconciliation.Status, "%+v", audit.Reconciliation)
}

// Causes returns, for the key of each example of a reject, the code of the first cause that it is listed under.
func Causes(groups []spec.RejectGroup) map[string]string {
	codes := map[string]string{}
	for _, group := range groups {
		for _, example := range group.Examples {
			if codes[example.Key] == "" {
				codes[example.Key] = group.Code
			}
		}
	}
	return codes
}

// Findings validates a definition, and returns the messages of its failed checks of one severity, a line each.
func (l *Landscape) Findings(def spec.Definition, severity spec.Severity) string {
	l.T.Helper()
	inspection, err := l.Inspect(def)
	require.NoError(l.T, err)
	var messages []string
	for _, check := range inspection.Validation.Checks {
		if !check.Passed && check.Severity == severity {
			messages = append(messages, check.Message)
		}
	}
	return strings.Join(messages, "\n")
}
