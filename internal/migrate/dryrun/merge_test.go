package dryrun_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// merging returns a definition that merges one object into another, and gives up every row and amount that is in the way.
func merging(def spec.Definition, duplicate, survivor string) spec.Definition {
	def.Merge = &spec.Merge{Mapping: map[string]string{duplicate: survivor}, DropAmounts: true}
	for _, child := range def.Children {
		def.Merge.PreferSurvivor = append(def.Merge.PreferSurvivor, child.Name)
	}
	return def
}

func TestAMaterialTakesOverThePlantsOfItsDuplicateIfTheirUnitsAgree(t *testing.T) {
	l := harness.New(t, 2)
	def := merging(l.Materials(), "100002", "100001")
	first := l.Only(l.ECC.Rows("MARA"), sim.Row{"MATNR": harness.FirstMaterial})
	plants := slices.Compact(slices.Sorted(slices.Values(harness.Values(l.ECC.Rows("MARC"), "WERKS"))))
	require.Less(t, len(slices.DeleteFunc(l.ECC.Rows("MARC"), func(row sim.Row) bool { return row["MATNR"] != harness.FirstMaterial })), len(plants))

	l.Update(l.ECC, "MARA", sim.Row{"MATNR": harness.SecondMaterial}, sim.Row{"MEINS": "M3"})
	refused := l.DryRun(def)
	require.Len(t, refused.Preview.Rejects, 1)
	assert.Equal(t, []string{"merge_conflict", "MEINS"}, []string{refused.Preview.Rejects[0].Code, refused.Preview.Rejects[0].Field})
	refused.Reject()

	l.Update(l.ECC, "MARA", sim.Row{"MATNR": harness.SecondMaterial}, sim.Row{"MEINS": first["MEINS"], "GEWEI": first["GEWEI"], "VOLEH": first["VOLEH"]})
	l.Update(l.ECC, "MBEW", sim.Row{"MATNR": harness.SecondMaterial}, sim.Row{"BKLAS": l.ECC.Rows("MBEW")[0]["BKLAS"]})
	harness.RequireMatch(t, l.Migrate(def), spec.Counts{Loaded: 1, Merged: 1})
	assert.Equal(t, []string{harness.FirstMaterial}, harness.Values(l.S4.Rows("MARA"), "MATNR"))
	assert.ElementsMatch(t, plants, harness.Values(l.S4.Rows("MARC"), "WERKS"))
}

func TestASupplierThatIsMergedIntoACustomerKeepsItsSide(t *testing.T) {
	l := harness.New(t, 1)
	l.DefineItemsInBoth(harness.Field("PARTNER", "CHAR", 10))
	supplier := l.ECC.Rows("LFA1")[0]["LIFNR"]
	l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "A", "PARTNER": supplier})

	partners := merging(l.Example("business-partner"), "S"+supplier, "C"+l.ECC.Rows("KNA1")[0]["KUNNR"])
	harness.RequireMatch(t, l.Migrate(partners), spec.Counts{Loaded: 1, Merged: 1})
	items := l.Items("field_mapping: [{source_field: PARTNER, transform: [{type: prefix, config: {text: S}}, {type: xref, config: {migration: business-partner}}]}]")
	harness.RequireMatch(t, l.Migrate(items), spec.Counts{Loaded: 1})
	assert.Equal(t, 1, l.S4.Count("BUT000"))
	assert.Equal(t, strings.TrimLeft(l.S4.Rows("LFA1")[0]["LIFNR"], "0"), l.S4.Rows("ZITEMS")[0]["PARTNER"])
}

func TestAWaveAsksAboutANewMergeAlthoughItSendsNothing(t *testing.T) {
	l := harness.New(t, 2)
	def := l.Customers()
	def.SourceFilters = []string{"KUNNR = '0000100001'"}
	l.Migrate(def)

	def = merging(l.Customers(), "100002", "100001")
	wave := spec.Wave{Kind: spec.KindWave, Name: "wave", Cycle: "default", Migrations: []spec.WaveMigration{{Definition: &def}}}
	asked := l.StartWave(wave)
	require.True(t, asked.Waits())
	asked.Approve()
	again := l.StartWave(wave)
	require.False(t, again.Waits())
	assert.True(t, again.Status.Clean())
	assert.Equal(t, spec.Counts{Selected: 2, Skipped: 1, Merged: 1}, again.Status.Counts)
}

func TestAPlanIsRefusedIfAnotherHasMergedOrLoadedItsObjectSince(t *testing.T) {
	for name, mergesFirst := range map[string]bool{"merged": true, "loaded": false} {
		t.Run(name, func(t *testing.T) {
			l := harness.New(t, 2)
			defs := []spec.Definition{l.Customers(), merging(l.Customers(), "100002", "100001")}
			if mergesFirst {
				slices.Reverse(defs)
			}
			older, newer := l.DryRun(defs[0]), l.DryRun(defs[1])
			loaded := older.Complete().Counts.Loaded
			newer.Approve()
			assert.Contains(t, newer.Status.Error, "since this plan's dry run, another plan has")
			assert.False(t, newer.Status.Clean())
			assert.Equal(t, loaded, l.S4.Count("BUT000"))
		})
	}
}

func TestAMergeMapWithTwoSurvivorsForOneKeyIsRefused(t *testing.T) {
	l := harness.New(t, 3)
	def := merging(l.Customers(), "100002", "100001")
	def.Merge.Mapping["0000100002"] = "100003"
	assert.Contains(t, l.Start(def).Status.Error, "0000100002 is merged into both 0000100003 and 0000100001")
}

func TestAMergeThatWouldLoseAnAmountIsRefusedUnlessTheDefinitionDropsIt(t *testing.T) {
	for name, inChild := range map[string]bool{"in the root": false, "in an equal row": true} {
		t.Run(name, func(t *testing.T) {
			l := harness.New(t, 1)
			l.DefineItemsInBoth(harness.Field("WAERS", "CUKY", 5), harness.Amount("WRBTR", 13, 2))
			l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "A", "WAERS": "EUR", "WRBTR": "5.00"}, sim.Row{"ID": "B", "WAERS": "EUR", "WRBTR": "5.00"}, sim.Row{"ID": "C", "WAERS": "EUR"})
			def, duplicate, field := l.Items("merge: {mapping: {B: A, C: A}}"), "B", "WRBTR"
			if inChild {
				supplier := l.ECC.Rows("LFM1")[0]
				duplicate, field = "S0000999999", "purchasing.MINBW"
				l.Update(l.ECC, "LFM1", supplier, sim.Row{"MINBW": "100.00"})
				for _, table := range []string{"LFA1", "LFM1"} {
					l.Put(l.ECC, table, harness.With(l.ECC.Rows(table)[0], sim.Row{"LIFNR": duplicate[1:]}))
				}
				def = l.Example("business-partner")
				def.Merge = &spec.Merge{Mapping: map[string]string{duplicate: "S" + supplier["LIFNR"]}}
			}

			refused := l.DryRun(def)
			require.Equal(t, map[string]string{duplicate: "merge_drops_amount"}, harness.Causes(refused.Preview.Rejects))
			assert.Contains(t, refused.Preview.Rejects[0].Examples[0].Text, field)
			refused.Reject()

			def.Merge.DropAmounts = true
			allowed := l.DryRun(def).Preview
			assert.Empty(t, allowed.Rejects)
			assert.Regexp(t, "1 object will be merged without adding these amounts or quantities to the survivor's: .*"+field, strings.Join(allowed.Warnings, "\n"))
		})
	}
}

func TestABankAccountThatOpenItemsCanNameIsNeverGivenUp(t *testing.T) {
	l := harness.New(t, 2)
	def := merging(l.Example("business-partner"), "C0000100002", "C0000100001")
	l.Put(l.ECC, "KNBK", harness.With(l.Only(l.ECC.Rows("KNBK"), sim.Row{"KUNNR": "0000100001"}), sim.Row{"KUNNR": "0000100002", "BANKN": "4711"}))
	unnamed := l.DryRun(def)
	require.Empty(t, unnamed.Preview.Rejects)
	assert.Regexp(t, "1 object will be merged without rows that differ from the survivor's, in banks", strings.Join(unnamed.Preview.Warnings, "\n"))
	unnamed.Reject()

	l.Update(l.ECC, "KNBK", sim.Row{"KUNNR": "0000100002"}, sim.Row{"BVTYP": "0001"})
	rejects := l.DryRun(def).Preview.Rejects
	require.Equal(t, map[string]string{"C0000100002": "merge_conflict"}, harness.Causes(rejects))
	assert.Contains(t, rejects[0].Examples[0].Text, "name this row by BVTYP")
}

func TestAMergeTellsKeysApartByLeadingZerosWhereTheyCount(t *testing.T) {
	l := harness.New(t, 1)
	l.DefineItemsInBoth()
	l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "100"}, sim.Row{"ID": "0100"}, sim.Row{"ID": "A"})
	const withoutTwin = `source_filters: ["ID <> '100'"]`
	preview := func(lines ...string) spec.Preview { return previewOf(l, l.Items(lines...)) }

	asDuplicate := preview(withoutTwin, "merge: {mapping: {100: A}}")
	assert.Equal(t, spec.Counts{Selected: 2, Pending: 2}, asDuplicate.Counts)
	assert.Contains(t, strings.Join(asDuplicate.Warnings, "\n"), "100 is not the selected 0100, because leading zeros count in ID")

	asSurvivor := preview(withoutTwin, "merge: {mapping: {A: 100}}")
	require.Equal(t, map[string]string{"A": "survivor_not_selected"}, harness.Causes(asSurvivor.Rejects))
	assert.Contains(t, asSurvivor.Rejects[0].Examples[0].Text, "100 is not the selected 0100")

	assert.Zero(t, preview("merge: {mapping: {100: 07, 7: A}}").Counts.Merged, "07 and 7 are no chain")
	assert.Equal(t, []spec.Example{{Key: "0100", Text: "into 100"}}, preview("merge: {mapping: {0100: 100}}").Merges.Examples)
}

func TestAMergeRefusesAKeyWhoseZerosASpreadsheetMayHaveDropped(t *testing.T) {
	l := harness.New(t, 1)
	l.DefineItemsInBoth()
	l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "100"}, sim.Row{"ID": "0100"}, sim.Row{"ID": "A"})
	folder := t.TempDir()
	var filters []string
	start := func(file string) spec.Status {
		def := l.Items("dry_run: true", "value_maps: {same: {file: '"+filepath.Join(folder, file)+"'}}", "merge: {map: same}")
		def.SourceFilters = filters
		require.NoError(t, l.Env.FreezeMaps(t.Context(), def))
		return l.Start(def).Status
	}
	withRow := func(row ...any) spec.Status {
		book := excelize.NewFile()
		require.NoError(t, book.SetSheetName("Sheet1", "same"))
		require.NoError(t, book.SetSheetRow("same", "A1", &[]string{"Source value", "Target value"}))
		require.NoError(t, book.SetSheetRow("same", "A2", &row))
		require.NoError(t, book.SaveAs(filepath.Join(folder, "maps.xlsx")))
		return start("maps.xlsx")
	}
	const why = `has 100, which may also stand for the key "0100", because a spreadsheet drops the leading zeros of a number and they count in ID`
	assert.Contains(t, withRow(100, "A").Error, why)
	assert.Contains(t, withRow("A", 100).Error, why)
	assert.Equal(t, spec.Counts{Selected: 3, Pending: 2, Merged: 1}, withRow("100", "A").Counts)
	for _, line := range []string{"100,A", "A,100", " 100 ,A"} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, "same.csv"), []byte("Source value,Target value\n"+line+"\n"), 0o600))
		assert.Contains(t, start("same.csv").Error, why, line)
	}

	filters = []string{"ID <> '0100'"}
	assert.Contains(t, withRow(100, "A").Error, why, "a filter hides the other key")
	l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "1234567890"})
	assert.Equal(t, 1, withRow(1234567890, "A").Counts.Merged, "the field has no room for a zero")
	filters = nil
	l.Remove(l.ECC, "ZITEMS", sim.Row{"ID": "0100"})
	assert.Equal(t, 1, withRow(100, "A").Counts.Merged, "the source has no other key")
}
