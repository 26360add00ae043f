package profiler_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/profiler"
	"github.com/sapmigrate/sapmigrate/internal/model/profile"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

func tryWave(l *harness.Landscape, options profiler.Options, migrations ...spec.WaveMigration) (profile.Report, error) {
	options.Top = 3
	return profiler.Migrations(l.T.Context(), spec.Wave{Migrations: migrations}, l.Env.Systems(), options, func(string) {})
}

func profileAll(l *harness.Landscape, options profiler.Options, migrations ...spec.WaveMigration) []profile.Migration {
	l.T.Helper()
	report, err := tryWave(l, options, migrations...)
	require.NoError(l.T, err)
	for _, m := range report.Migrations {
		require.Empty(l.T, m.Error)
	}
	return report.Migrations
}

func profileAlone(l *harness.Landscape, def spec.Definition) profile.Migration {
	l.T.Helper()
	return profileAll(l, profiler.Options{}, spec.WaveMigration{Definition: &def})[0]
}

func leftBehind(table profile.Table) (fields []string) {
	for _, f := range table.LeftBehind() {
		fields = append(fields, fmt.Sprint(f.Name, " ", f.Filled, " ", f.Use))
	}
	return fields
}

func TestEachFilterIsCountedAloneAndWithTheOthers(t *testing.T) {
	l := withItems(t)
	m := profileAlone(l, l.Items(`source_filters: ["LVORM = ''", "KIND = 'RAW'"]`))
	assert.Equal(t, 2, m.Objects)
	assert.Equal(t, &profile.Scope{Unfiltered: new(5), Read: 2, Traced: true, Filters: []profile.Filter{
		{Text: "LVORM = ''", Removes: 2, Alone: 1}, {Text: "KIND = 'RAW'", Removes: 2, Alone: 1},
	}}, m.Tables[0].Scope)
	assert.Empty(t, m.Tables[0].Notes)
	assert.Empty(t, leftBehind(m.Tables[0]))
	assert.Empty(t, m.Duplicates.Compared)
}

func TestAFieldThatTheSQLDropsOrOnlyTestsIsLeftBehindInTheRowsInScope(t *testing.T) {
	l := withItems(t)
	m := profileAlone(l, l.Items(
		"sql: SELECT ID, max(COLUMNS('KIND|UNSENT')) FROM (SELECT ID, upper(OWNER) AS KIND, DAY AS UNSENT FROM zitems WHERE NET < 50 AND LVORM = '') GROUP BY ID",
	))
	assert.Equal(t, 3, m.Objects)
	table := m.Tables[0]
	assert.Equal(t, []int{5, 3, 0}, []int{table.Scope.Read, table.Rows, table.Flagged.Rows})
	assert.Equal(t, profile.Mapped, fieldOf(t, table, "OWNER").Use)
	assert.Equal(t, []string{"KIND 3 condition", "NET 3 condition", "DAY 1 condition", "POS 1 unused"}, leftBehind(table))
}

func TestAChildThatIsReadByKeysIsCountedOnlyForItsRoots(t *testing.T) {
	l := harness.New(t, 6)
	l.Update(l.ECC, "MARA", sim.Row{"MATNR": harness.FirstMaterial}, sim.Row{"LVORM": "X"})
	l.Update(l.ECC, "MARC", sim.Row{"MATNR": harness.FirstMaterial}, sim.Row{"LVORM": "X"})
	l.Update(l.ECC, "MARC", sim.Row{"MATNR": harness.SecondMaterial}, sim.Row{"LVORM": "X"})
	var rows, flagged int
	for _, plant := range l.ECC.Rows("MARC") {
		if l.Only(l.ECC.Rows("MARA"), sim.Row{"MATNR": plant["MATNR"]})["LVORM"] == "" {
			rows, flagged = rows+1, flagged+len(plant["LVORM"])
		}
	}
	plants := profileAlone(l, l.Materials()).Tables[2]
	require.Equal(t, "MARC", plants.Name)
	assert.Equal(t, &profile.Scope{
		ReadBy: "MATNR of the root", Unfiltered: &rows, Read: rows - flagged, Traced: true, Filters: []profile.Filter{{Text: "LVORM = ''", Removes: flagged, Alone: flagged}},
	}, plants.Scope)
}

func TestCustomizingThatGivesAValueIsOnlyLookedUpAndBusinessDataIsNot(t *testing.T) {
	l := harness.New(t, 2)
	lookedUp := map[string]bool{}
	for _, table := range profileAlone(l, l.Example("open-receivables")).Tables {
		lookedUp[table.Name] = table.Scope.LookedUp
	}
	assert.Equal(t, map[string]bool{"BSID": false, "BSAD": false, "T001": true}, lookedUp)
}

func unknownValues(m profile.Migration) (values []string) {
	for _, u := range m.Values.Unknown {
		for _, value := range u.Values {
			values = append(values, fmt.Sprint(u.TargetField, " ", value.Value, " ", value.Count))
		}
	}
	return values
}

func TestValuesThatTheTargetLacksAreFoundWithoutACallThatWrites(t *testing.T) {
	l := harness.New(t, 4)
	center := l.ECC.Rows("CEPC")[0]["PRCTR"]
	for _, material := range []string{harness.FirstMaterial, harness.SecondMaterial} {
		l.Update(l.ECC, "MARA", sim.Row{"MATNR": material}, sim.Row{"MATKL": "OLD", "LVORM": ""})
	}
	l.Update(l.ECC, "MARC", sim.Row{"MATNR": harness.FirstMaterial}, sim.Row{"PRCTR": center})
	l.S4.Intercept(func(call sim.Call) sim.Fault {
		assert.NotContains(t, call.Function, "BAPI")
		return sim.Fault{}
	})
	materials, centers := l.Materials(), l.Example("profit-center-bapi")

	assert.ElementsMatch(t, []string{"MARA-MATKL OLD 2", "MARC-PRCTR " + center + " 1"}, unknownValues(profileAlone(l, materials)))

	wave := profileAll(l, profiler.Options{}, spec.WaveMigration{Definition: &materials, DependsOn: []string{centers.Name}}, spec.WaveMigration{Definition: &centers})
	assert.Equal(t, []string{"MARA-MATKL OLD 2"}, unknownValues(wave[0]))
}

func TestEveryObjectIsCountedWhenThousandsHaveAnUnknownValue(t *testing.T) {
	const customers = 10_500 // more than a page, and more than one engine counts
	l, folder := harness.New(t, 0), t.TempDir()
	lines := []string{"KUNNR,SORTL,NAME1,LAND1"}
	for i := range customers {
		lines = append(lines, fmt.Sprintf("%d,,Customer %[1]d,QQ", i+1))
	}
	require.NoError(t, os.WriteFile(filepath.Join(folder, "KNA1.csv"), []byte(strings.Join(lines, "\n")), 0o600))
	l.AddFolder("export", folder)
	def := l.Customers()
	def.SourceSystem, def.KeyFields, def.FieldMapping[4].CheckedAs = "export", []string{"KUNNR"}, "ADRC-COUNTRY"
	m := profileAlone(l, def)
	assert.Equal(t, []string{fmt.Sprint("ADRC-COUNTRY QQ ", customers)}, unknownValues(m))
	assert.Equal(t, "10500 10500 1..10500", figures(t, m.Tables[0], "KUNNR"))
	assert.Equal(t, "10500 10500 Customer 1..Customer 9999", figures(t, m.Tables[0], "NAME1"))
	assert.Equal(t, "10500 1 QQ..QQ QQ×10500", figures(t, m.Tables[0], "LAND1"))
}

func withTwins(t *testing.T) *harness.Landscape {
	l := harness.New(t, 4)
	l.Update(l.ECC, "KNA1", sim.Row{"KUNNR": harness.FirstCustomer}, sim.Row{"NAME1": "Müller & Söhne", "NAME2": "", "STCEG": "DE811907980", "STRAS": "Lindenweg 1"})
	l.Update(l.ECC, "KNA1", sim.Row{"KUNNR": harness.SecondCustomer}, sim.Row{"NAME1": "Mueller und Soehne", "NAME2": "", "STCEG": "DE811907980", "STRAS": "Lindenweg 1"})
	return l
}

func TestDuplicatesAreFoundByFieldsThatAreNotMapped(t *testing.T) {
	l := withTwins(t)
	def := l.Customers()
	def.Merge = &spec.Merge{Mapping: map[string]string{"100002": "100001"}}
	found := profileAlone(l, def).Duplicates
	require.Len(t, found.Groups, 1)
	members := found.Groups[0].Members
	require.Len(t, members, 2)
	assert.EqualValues(t, harness.FirstCustomer, members[0].Key)
	assert.Equal(t, "Mueller und Soehne", members[1].Name)
	assert.Contains(t, members[1].Identifiers, "DE811907980")
	assert.Equal(t, []system.Key{"", "100001"}, []system.Key{members[0].MergedInto, members[1].MergedInto})
}

func TestOneMigrationsMaskHoldsForTheWaveThroughSQLAndForUnmappedFields(t *testing.T) {
	l := withTwins(t)
	plain, masked := l.Customers(), l.Customers()
	masked.Name, masked.SQL, masked.Mask = "masked", "SELECT KUNNR, SORTL, LAND1, upper(NAME1) AS FIRMA FROM kna1", []string{"FIRMA"}
	masked.FieldMapping[3].SourceField = "FIRMA"
	plain.FieldMapping[4].CheckedAs = "ADRC-COUNTRY"
	l.Update(l.ECC, "KNA1", sim.Row{"KUNNR": harness.FirstCustomer}, sim.Row{"LAND1": "QQ", "SORTL": "A"})
	l.Update(l.ECC, "KNA1", sim.Row{"KUNNR": harness.SecondCustomer}, sim.Row{"SORTL": "B"})

	wave := profileAll(l, profiler.Options{By: []string{"NAME1"}, Mask: []string{"LAND1"}}, spec.WaveMigration{Definition: &plain}, spec.WaveMigration{Definition: &masked})

	assert.Equal(t, []string{"ADRC-COUNTRY *** 1"}, unknownValues(wave[0]))
	require.Len(t, wave[0].Duplicates.Groups, 1)
	assert.EqualValues(t, harness.FirstCustomer, wave[0].Duplicates.Groups[0].Members[0].Key)
	assert.Empty(t, regexp.MustCompile(`(?i).{0,80}(Müller|Mueller|DE811907980|Lindenweg|"QQ")`).FindAllString(asJSON(t, wave), -1))
}

func TestAWaveGoesOnAfterAMigrationThatCannotBeRead(t *testing.T) {
	l := withItems(t)
	broken, whole := l.Items(), l.Items()
	broken.Name, broken.SourceTable = "broken", "ZNONE"
	report, err := tryWave(l, profiler.Options{}, spec.WaveMigration{Definition: &broken}, spec.WaveMigration{Definition: &whole, DependsOn: []string{"broken"}})
	require.NoError(t, err)
	assert.False(t, report.Complete())
	assert.Contains(t, report.Migrations[0].Error, "ZNONE")
	assert.Equal(t, 5, report.Migrations[1].Objects)
	assert.Contains(t, asJSON(t, report.Migrations[1].Notes), "The objects of broken are not known")

	for _, options := range []profiler.Options{{Mask: []string{"OWNR"}}, {By: []string{"OWNR"}}} {
		_, err = tryWave(l, options, spec.WaveMigration{Definition: &whole})
		require.ErrorAs(t, err, new(profiler.NameError))
	}
}
