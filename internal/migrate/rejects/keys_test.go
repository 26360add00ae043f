package rejects_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/rejects"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestAFileHasKeysAsPeopleWriteThemAndTakesThemInEitherForm(t *testing.T) {
	l := harness.New(t, 0)
	sub := sim.Field{Name: "SUB", Type: "CHAR", Length: 10, Key: true}
	l.DefineItems(l.ECC, sub, harness.Field("TEXT", "CHAR", 20))
	l.DefineItems(l.S4, sub, harness.Field("TEXT", "CHAR", 5))
	l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "A", "SUB": "B/C", "TEXT": "too long"}, sim.Row{"ID": "A/B", "SUB": "C", "TEXT": "fine"}, sim.Row{"ID": "R", "SUB": "47/24", "TEXT": "too long"})
	r := l.DryRun(l.Items())
	edited := strings.ReplaceAll(rejectsFile(r, rejects.CSV), ",too long,", ",short,")
	require.Contains(t, edited, "\nR/47/24,")
	require.Contains(t, edited, "\nA/B%2FC,", "another object is also written A/B/C")

	for _, content := range []string{edited, strings.Replace(edited, "R/47/24", "R/47%2F24", 1)} {
		corrections, problem := bringBack(r, rejects.CSV, content)
		require.Empty(t, problem)
		assert.Equal(t, []spec.Correction{{Key: "A/B%2FC", Field: "TEXT", From: "too long", To: "short"}, {Key: "R/47%2F24", Field: "TEXT", From: "too long", To: "short"}}, corrections)
	}
	_, problem := bringBack(r, rejects.CSV, strings.Replace(edited, "A/B%2FC", "A/B/C", 1))
	assert.Contains(t, problem, "fixed.csv:2: column key: A/B/C can mean 2 keys")
}
