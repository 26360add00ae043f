package rejects_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/control"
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
	result := r.Complete().Reconciliation.Controls[0]
	assert.Equal(t, []string{"0", string(spec.Mismatch)}, []string{result.Totals[0].Unexplained, string(result.Status)}, "an added row of unknown share could hide a missing one")
	assert.Contains(t, result.Note, "an added row could hide a missing one")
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
			result := l.Migrate(slice(describedMaterials(l), "MATNR", harness.SecondMaterial)).Reconciliation.Controls[0]
			require.Equal(t, spec.Mismatch, result.Status)
			assert.Equal(t, []string{harness.FirstMaterial}, result.Groups[0].Objects.Examples)
			assert.Equal(t, "1", result.Totals[0].Unexplained)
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

func TestAFigureFromBeforeARowWasAddedIsNotRecalled(t *testing.T) {
	for name, add := range map[string]func(*harness.Landscape, spec.Definition){
		"by a run without the control": func(l *harness.Landscape, def spec.Definition) {
			def.Controls = nil
			loadFirstSlice(l, def)
		},
		"by a plan that is pruned": func(l *harness.Landscape, def spec.Definition) {
			require.NoError(l.T, l.Env.Store.RemoveAll(plan.FolderOf(loadFirstSlice(l, def).Plan.ID)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := harness.New(t, 1)
			def := describedMaterials(l, `    source_filters: ["SPRAS <> 'D'"]`)
			l.Migrate(def)
			add(l, def)
			assert.Equal(t, spec.Mismatch, l.Migrate(slice(def, "MATNR", "OTHER")).Reconciliation.Controls[0].Status)
		})
	}
}

func TestAnAddedRowHidesNoMissingRowFromAControlWithItsOwnTable(t *testing.T) {
	l := harness.New(t, 1)
	def := describedMaterials(l, `    source_filters: ["SPRAS <> 'D'"]`)
	side := func(system, table, sql string) spec.ControlSide {
		return spec.ControlSide{System: system, Table: table, SQL: sql}
	}
	def.Controls = []spec.ControlTotal{
		{Name: "texts", Source: side("ecc", "MAKT", ""), Target: side("s4", "MAKT", "")},
		{Name: "keyless", Source: side("ecc", "MAKT", "SELECT SPRAS FROM makt"), Target: side("s4", "MAKT", "")},
		{Name: "materials", Source: side("ecc", "MARA", ""), Target: side("s4", "MARA", "")},
	}
	r := loadFirstSlice(l, def)
	assert.Contains(t, strings.Join(r.Preview.Warnings, "\n"), "corrections add rows to 1 object, and control keyless")
	assert.NotContains(t, strings.Join(r.Preview.Warnings, "\n"), "and control materials")
	for _, audit := range []spec.Audit{r.Reconcile(), l.Migrate(slice(def, "MATNR", "OTHER"))} {
		controls := audit.Reconciliation.Controls
		for _, c := range controls[:2] {
			require.Equal(t, spec.Mismatch, c.Status, c.Name)
			assert.Equal(t, "0", c.Totals[0].Unexplained)
			assert.Equal(t, []string{harness.FirstMaterial}, c.Groups[0].Objects.Examples)
			assert.Contains(t, c.Note, "an added row could hide a missing one")
		}
		assert.Equal(t, spec.Match, controls[2].Status, "no description counts as a material")
	}
}

func TestAnAddedRowHidesNoMissingRowFromAWavesControl(t *testing.T) {
	l := harness.New(t, 1)
	loadFirstSlice(l, describedMaterials(l, `    source_filters: ["SPRAS <> 'D'"]`))
	wave := control.Wave{Name: "wave", Cycle: "default", RunID: "run"}
	for _, table := range []string{"MAKT", "MARA"} {
		wave.Controls = append(wave.Controls, spec.ControlTotal{Name: table, Source: spec.ControlSide{System: "ecc", Table: table}, Target: spec.ControlSide{System: "s4", Table: table}})
	}
	results, err := l.Env.ReconcileWave(t.Context(), wave)
	require.NoError(t, err)
	require.Equal(t, []spec.Agreement{spec.Mismatch, spec.Match}, []spec.Agreement{results[0].Status, results[1].Status})
	assert.Equal(t, "0", results[0].Totals[0].Unexplained)
	assert.Equal(t, []string{"material:" + harness.FirstMaterial}, results[0].Groups[0].Objects.Examples)
}
