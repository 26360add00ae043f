package rejects_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

func slice(def spec.Definition, field, value string) spec.Definition {
	def.SourceFilters = []string{field + " = '" + value + "'"}
	return def
}

// loadFirstSlice loads the first material alone, with an added description.
func loadFirstSlice(l *harness.Landscape, def spec.Definition) *harness.Run {
	added := spec.Correction{Key: harness.FirstMaterial, Part: "texts", Row: "new 1", Added: true}
	language, text := added, added
	language.Field, language.To, text.Field, text.To = "SPRAS", "I", "MAKTX", "Pompa"
	r := l.DryRun(l.Correct(slice(def, "MATNR", harness.FirstMaterial), text, language))
	require.Equal(l.T, 1, r.Complete().Counts.Loaded)
	return r
}

func TestARowThatAnEarlierSliceHasAddedCountsAsCorrected(t *testing.T) {
	l := harness.New(t, 2)
	first := loadFirstSlice(l, describedMaterials(l))
	second := slice(describedMaterials(l), "MATNR", harness.SecondMaterial)
	r := l.DryRun(second)
	assert.Equal(t, "1", r.Preview.Controls[0].Totals[0].Corrected)
	found := r.Complete().Reconciliation
	assert.Equal(t, spec.Match, found.Status)
	total := found.Controls[0].Totals[0]
	assert.Equal(t, []string{"5", "1", "0", "6"}, []string{total.Source, total.Corrected, total.Unexplained, total.Target})

	require.NoError(t, l.Env.Store.RemoveAll(plan.FolderOf(first.Plan.ID)))
	assert.Equal(t, "1", l.DryRun(second).Preview.Controls[0].Totals[0].Corrected, "the latest plan is enough")

	l.Remove(l.S4, "MAKT", sim.Row{"MATNR": harness.FirstMaterial, "SPRAS": "I"})
	assert.Equal(t, "1", r.Reconcile().Reconciliation.Controls[0].Totals[0].Unexplained, "the target has lost the added row")

	second.Controls[0].Target.SQL += " WHERE SPRAS <> 'S'"
	r = l.DryRun(second)
	assert.Equal(t, "0", r.Preview.Controls[0].Totals[0].Corrected, "the figure is that of another control")
	assert.Contains(t, strings.Join(r.Preview.Warnings, "\n"), "corrections add rows to 1 object")
	control := r.Complete().Reconciliation.Controls[0]
	assert.Equal(t, []string{"0", string(spec.Mismatch)}, []string{control.Totals[0].Unexplained, string(control.Status)}, "an added row of unknown share could hide a missing one")
	assert.Contains(t, control.Note, "an added row could hide a missing one")
}

func TestARowThatAnEarlierSliceHasAddedHidesNoMissingRow(t *testing.T) {
	for name, lose := range map[string]func(*harness.Landscape, spec.Definition){
		"the definition drops one": func(l *harness.Landscape, def spec.Definition) {
			def.Children[0].SourceFilters = []string{"SPRAS <> 'D'"}
			loadFirstSlice(l, def)
		},
		"the source gets one later": func(l *harness.Landscape, def spec.Definition) {
			loadFirstSlice(l, def)
			l.Put(l.ECC, "MAKT", sim.Row{"MATNR": harness.FirstMaterial, "SPRAS": "S", "MAKTX": "Bomba"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := harness.New(t, 2)
			lose(l, describedMaterials(l))
			control := l.Migrate(slice(describedMaterials(l), "MATNR", harness.SecondMaterial)).Reconciliation.Controls[0]
			require.Equal(t, spec.Mismatch, control.Status)
			assert.Equal(t, []string{harness.FirstMaterial}, control.Groups[0].Objects.Examples)
			assert.Equal(t, "1", control.Totals[0].Unexplained)
		})
	}
}

func TestACorrectedValueOfAnotherSliceExplainsOnlyItself(t *testing.T) {
	l := harness.New(t, 0)
	l.DefineItemsInBoth(harness.Decimal("WEIGHT", "DEC", 9, 0))
	l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "A", "WEIGHT": "10"}, sim.Row{"ID": "B", "WEIGHT": "20"}, sim.Row{"ID": "C", "WEIGHT": "30"})
	def := l.Items("controls: [{name: weights, source: {table: ZITEMS}, sums: WEIGHT}]")
	weigh := func(key, from, to string) spec.Correction {
		return spec.Correction{Key: key, Field: "WEIGHT", From: from, To: to}
	}
	weights := func(audit spec.Audit) []string {
		total := audit.Reconciliation.Controls[0].Totals[1]
		return []string{total.Corrected, total.Unexplained}
	}
	first := l.Correct(def, weigh("A", "10", "11"))
	first.SourceFilters = []string{"ID <> 'C'"}
	l.Migrate(first)

	r := l.DryRun(l.Correct(slice(def, "ID", "C"), weigh("B", "20", "24")))
	assert.Equal(t, []string{"1", "0"}, weights(r.Complete()))
	l.Update(l.S4, "ZITEMS", sim.Row{"ID": "A"}, sim.Row{"WEIGHT": "13"})
	assert.Equal(t, []string{"1", "-2"}, weights(r.Reconcile()), "the target was changed by hand")
	l.Update(l.S4, "ZITEMS", sim.Row{"ID": "B"}, sim.Row{"WEIGHT": "24"})
	assert.Equal(t, []string{"1", "-6"}, weights(r.Reconcile()), "no run has applied the correction of B")

	l.Update(l.ECC, "ZITEMS", sim.Row{"ID": "A"}, sim.Row{"WEIGHT": "50"})
	assert.Equal(t, []string{"0", "33"}, weights(l.Migrate(slice(def, "ID", "C"))), "the source has changed since")
}
