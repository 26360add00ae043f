package migrationtest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

// syntax holds values that mean something in SQL, in ABAP's WHERE, in XML, in JSON or as a path.
var syntax = []string{
	`'; DROP TABLE objects; --`, `x' OR ID <> '`, `') OR ( ID = 'plain`, "`x` OR 1 = 1", `" comment`, `$1 ? %s %`, `pla_n`,
	`</ID></item><item><ID>x`, `<![CDATA[x]]> <!-- -->`, `&amp; &#0; &x;`, `"],["\u0000 \0 \\`,
	`../../ledger.db`, `/absolute`, `..\..\x`, `*`,
}

func newSyntaxLandscape(t *testing.T) *landscape {
	l := newLandscape(t, 0)
	fields := []sim.Field{{Name: "MANDT", Type: "CLNT", Key: true}, {Name: "ID", Type: "CHAR", Length: 30, Key: true}, field("NOTE", "CHAR", 30)}
	require.NoError(t, l.ecc.DefineTable("ZITEMS", fields...))
	require.NoError(t, l.s4.DefineTable("ZITEMS", fields...))
	l.put(l.ecc, "ZITEMS", sim.Row{"ID": "plain", "NOTE": "plain"})
	for _, text := range syntax {
		l.put(l.ecc, "ZITEMS", sim.Row{"ID": text, "NOTE": text})
	}
	return l
}

func TestKeysAndValuesThatLookLikeSyntaxArriveAsTheyAre(t *testing.T) {
	l := newSyntaxLandscape(t)
	def := l.define(itemsYAML, "batch_size: 4")

	requireMatch(t, l.migrate(def), spec.Counts{Loaded: len(syntax) + 1})

	assert.Equal(t, l.ecc.Rows("ZITEMS"), l.s4.Rows("ZITEMS"))
	requireMatch(t, l.migrate(def), spec.Counts{Skipped: len(syntax) + 1})
}

func TestAFilterValueThatLooksLikeSyntaxSelectsOnlyItsOwnRow(t *testing.T) {
	l := newSyntaxLandscape(t)
	for _, text := range syntax {
		def := l.define(itemsYAML)
		def.SourceFilters = []string{"NOTE = '" + strings.ReplaceAll(text, "'", "''") + "'"}

		preview := l.dryRun(def).preview

		require.Equal(t, spec.Counts{Selected: 1, Pending: 1}, preview.Counts, text)
		assert.Contains(t, preview.Samples[0].Fields, spec.SampleField{SourceField: "ID", Source: text, TargetField: "ID", Result: text})
	}
}

func TestANameThatLooksLikeSyntaxIsRefused(t *testing.T) {
	l := newLandscape(t, 0)
	for key, set := range map[string]func(*spec.Definition, string){
		"name":             func(d *spec.Definition, text string) { d.Name = text },
		"cycle":            func(d *spec.Definition, text string) { d.Cycle = text },
		"corrections":      func(d *spec.Definition, text string) { d.Corrections = text },
		"source_system":    func(d *spec.Definition, text string) { d.SourceSystem = text },
		"source_table":     func(d *spec.Definition, text string) { d.SourceTable = text },
		"target_table":     func(d *spec.Definition, text string) { d.TargetTable = text },
		"target_bapi":      func(d *spec.Definition, text string) { d.TargetBAPI = text },
		"bapi_table_param": func(d *spec.Definition, text string) { d.BAPITableParam = text },
		"key_fields":       func(d *spec.Definition, text string) { d.KeyFields = []string{text} },
		"mask":             func(d *spec.Definition, text string) { d.Mask = []string{text} },
		"source_field": func(d *spec.Definition, text string) {
			d.FieldMapping = []spec.FieldMapping{{SourceField: text, TargetField: "NOTE"}}
		},
	} {
		for _, text := range []string{`x"; DROP TABLE x; --`, `X' OR 'A' = 'A`, `X><Y`, `../x`, `..\x`, "x\ny"} {
			def := l.define(itemsYAML)
			set(&def, text)
			_, err := def.Complete()
			require.ErrorContains(t, err, key, text)
			require.ErrorContains(t, err, "is not valid", text)
		}
	}
}
