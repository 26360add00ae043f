package dryrun_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// syntax holds values that mean something in SQL, in ABAP's WHERE, in XML, in JSON or as a path.
var syntax = []string{
	`'; DROP TABLE objects; --`, `x' OR ID <> '`, `') OR ( ID = 'plain`, "`x` OR 1 = 1", `" comment`, `$1 ? %s %`, `pla_n`,
	`</ID></item><item><ID>x`, `<![CDATA[x]]> <!-- -->`, `&amp; &#0; &x;`, `"],["\u0000 \0 \\`,
	`../../ledger.db`, `/absolute`, `..\..\x`, `*`,
}

func newSyntaxLandscape(t *testing.T) *harness.Landscape {
	l := harness.New(t, 0)
	fields := []sim.Field{{Name: "MANDT", Type: "CLNT", Key: true}, {Name: "ID", Type: "CHAR", Length: 30, Key: true}, harness.Field("NOTE", "CHAR", 30)}
	require.NoError(t, l.ECC.DefineTable("ZITEMS", fields...))
	require.NoError(t, l.S4.DefineTable("ZITEMS", fields...))
	l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "plain", "NOTE": "plain"})
	for _, text := range syntax {
		l.Put(l.ECC, "ZITEMS", sim.Row{"ID": text, "NOTE": text})
	}
	return l
}

func TestKeysAndValuesThatLookLikeSyntaxArriveAsTheyAre(t *testing.T) {
	l := newSyntaxLandscape(t)
	def := l.Items("batch_size: 4")

	harness.RequireMatch(t, l.Migrate(def), spec.Counts{Loaded: len(syntax) + 1})

	assert.Equal(t, l.ECC.Rows("ZITEMS"), l.S4.Rows("ZITEMS"))
	harness.RequireMatch(t, l.Migrate(def), spec.Counts{Skipped: len(syntax) + 1})
}

func TestAFilterValueThatLooksLikeSyntaxSelectsOnlyItsOwnRow(t *testing.T) {
	l := newSyntaxLandscape(t)
	for _, text := range syntax {
		def := l.Items()
		def.SourceFilters = []string{"NOTE = '" + strings.ReplaceAll(text, "'", "''") + "'"}

		preview := l.DryRun(def).Preview

		require.Equal(t, spec.Counts{Selected: 1, Pending: 1}, preview.Counts, text)
		assert.Contains(t, preview.Samples[0].Fields, spec.SampleField{SourceField: "ID", Source: text, TargetField: "ID", Result: text})
	}
}
