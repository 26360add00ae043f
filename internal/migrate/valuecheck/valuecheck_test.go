package valuecheck_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/valuecheck"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestMain(m *testing.M) { os.Exit(backendtest.Run(m)) }

const fourthMaterial = "000000000000100004"

// withUnknownCodes has four materials: two with an unknown group, of which one also has an unknown type, and one with an unknown country.
func withUnknownCodes(t *testing.T) *harness.Landscape {
	l := harness.New(t, 4)
	l.Update(l.ECC, "MARA", sim.Row{"MATNR": harness.FirstMaterial}, sim.Row{"MATKL": "OLD-1", "MTART": "ZOLD"})
	l.Update(l.ECC, "MARA", sim.Row{"MATNR": harness.SecondMaterial}, sim.Row{"MATKL": "OLD-1"})
	l.Update(l.ECC, "MARC", sim.Row{"MATNR": fourthMaterial}, sim.Row{"HERKL": "YU"})
	return l
}

// unknownIn returns the values of each field as "VALUE WITH…: COUNT".
func unknownIn(preview spec.Preview) map[string][]string {
	found := map[string][]string{}
	for _, u := range preview.ValueCheck.Unknown {
		for _, value := range u.Values {
			found[u.TargetField] = append(found[u.TargetField], fmt.Sprintf("%s: %d", strings.Join(slices.Concat([]string{value.Value}, value.With), " "), value.Count))
		}
	}
	return found
}

func entry(entries []spec.FieldMapping, targetField string) *spec.FieldMapping {
	return &entries[slices.IndexFunc(entries, func(m spec.FieldMapping) bool { return m.TargetField == targetField })]
}

func TestAnUnknownGroupTypeAndCountryAreRejectedBeforeTheLoad(t *testing.T) {
	l := withUnknownCodes(t)
	r := l.DryRun(l.Materials())
	assert.Equal(t, spec.Counts{Selected: 4, Rejected: 3, Pending: 1}, r.Preview.Counts)
	assert.Equal(t, map[string][]string{"MARA-MATKL": {"OLD-1: 2"}, "MARA-MTART": {"ZOLD: 1"}, "MARC-HERKL": {"YU: 1"}}, unknownIn(r.Preview))
	assert.Equal(t, spec.UnknownValues{
		Field: "MATKL", TargetField: "MARA-MATKL", CheckTable: "T023", Rejects: true, Objects: 2, Distinct: 1, Values: []spec.UnknownValue{{Value: "OLD-1", Count: 2}},
	}, r.Preview.ValueCheck.Unknown[0])
	assert.Contains(t, r.Preview.Rejects, spec.RejectGroup{
		Code: valuecheck.CodeUnknownValue, Field: "plants.HERKL", Count: 1,
		Examples: []spec.Example{{Key: fourthMaterial, Text: `for MARC-HERKL: the target's table T005 has no "YU"`}},
	})
	assert.Empty(t, r.Preview.Warnings)
	assert.Equal(t, spec.Counts{Selected: 4, Rejected: 3, Loaded: 1}, r.Complete().Counts, "the load refuses no more than the dry run")

	l.Put(l.S4, "T023", sim.Row{"MATKL": "OLD-1"})
	corrected := l.Correct(l.Materials(), spec.Correction{Key: harness.FirstMaterial, Field: "MTART", From: "ZOLD", To: "FERT"})
	assert.Equal(t, map[string][]string{"MARC-HERKL": {"YU: 1"}}, unknownIn(l.DryRun(corrected).Preview))
}

func TestByDefaultAnUnknownValueIsAWarningAndTheLoadRefusesIt(t *testing.T) {
	l := withUnknownCodes(t)
	def := l.Materials()
	def.UnknownValues = ""
	r := l.DryRun(def)
	assert.Equal(t, spec.Counts{Selected: 4, Pending: 4}, r.Preview.Counts)
	assert.Len(t, r.Preview.ValueCheck.Unknown, 3)
	require.Len(t, r.Preview.Warnings, 1)
	assert.Contains(t, r.Preview.Warnings[0], "3 objects will be sent with values that the target lacks")
	assert.Equal(t, spec.Counts{Selected: 4, Rejected: 3, Loaded: 1}, r.Complete().Counts)
}

func TestAnEntryHasItsOwnSetting(t *testing.T) {
	l := withUnknownCodes(t)
	def := l.Materials()
	entry(def.FieldMapping, "MATKL").UnknownValues = spec.UnknownIgnore
	entry(def.FieldMapping, "MTART").UnknownValues = spec.UnknownWarn
	preview := l.DryRun(def).Preview
	assert.Equal(t, map[string]string{fourthMaterial: valuecheck.CodeUnknownValue}, harness.Causes(preview.Rejects))
	assert.Equal(t, map[string][]string{"MARA-MTART": {"ZOLD: 1"}, "MARC-HERKL": {"YU: 1"}}, unknownIn(preview))
	assert.NotContains(t, preview.ValueCheck.Checked, "MARA-MATKL")
	assert.Contains(t, preview.ValueCheck.Note, "The definition exempts MARA-MATKL")
}

func TestAStorageLocationIsSoughtInItsPlantAndFixedValuesCount(t *testing.T) {
	l := harness.New(t, 2)
	plant := harness.Where(l.ECC.Rows("MARC"), sim.Row{"MATNR": harness.FirstMaterial})[0]["WERKS"]
	l.Put(l.S4, "T001L", sim.Row{"WERKS": "ZZZZ", "LGORT": "FAR"}, sim.Row{"WERKS": plant, "LGORT": "NEAR"})
	l.Update(l.ECC, "MARC", sim.Row{"MATNR": harness.FirstMaterial, "WERKS": plant}, sim.Row{"LGFSB": "FAR", "LGPRO": "NEAR", "BESKZ": "Q"})
	preview := l.DryRun(l.Materials()).Preview
	assert.Equal(t, map[string][]string{"MARC-LGFSB": {"FAR " + plant + ": 1"}, "MARC-BESKZ": {"Q: 1"}}, unknownIn(preview))
	var texts []string
	for _, group := range preview.Rejects {
		texts = append(texts, group.Examples[0].Text)
	}
	assert.ElementsMatch(t, []string{
		`for MARC-BESKZ: "Q" is not among the field's fixed values in the target`,
		`for MARC-LGFSB: the target's table T001L has no "FAR" for WERKS "` + plant + `"`,
	}, texts)
}

func TestATableThatCannotBeReadIsAWarningThatNamesTheField(t *testing.T) {
	l := withUnknownCodes(t)
	l.StartSystem("s4", sim.Options{Kind: "s4", Denied: []string{"T023"}})
	preview := l.DryRun(l.Materials()).Preview
	assert.Equal(t, map[string][]string{"MARA-MTART": {"ZOLD: 1"}, "MARC-HERKL": {"YU: 1"}}, unknownIn(preview))
	assert.NotContains(t, preview.ValueCheck.Checked, "MARA-MATKL")
	require.Len(t, preview.Warnings, 1)
	assert.Contains(t, preview.Warnings[0], "the values of MARA-MATKL were NOT checked against the target's customizing: check table T023 cannot be read")

	l.StartSystem("s4", sim.Options{Kind: "s4", Denied: []string{"DD08L"}})
	preview = l.DryRun(l.Materials()).Preview
	assert.Equal(t, 4, preview.Counts.Pending)
	assert.Contains(t, strings.Join(preview.Warnings, "\n"), "MARA-MATKL")
	assert.Contains(t, preview.ValueCheck.NotChecked[0].Reason, "DD08L")
}

func TestALostAnswerIsAskedAgainAndIsNoWarning(t *testing.T) {
	l := withUnknownCodes(t)
	var reads atomic.Int64
	l.S4.Intercept(func(call sim.Call) sim.Fault {
		return sim.Fault{DropAnswer: call.Value("QUERY_TABLE") == "T023" && reads.Add(1) == 1}
	})
	preview := l.DryRun(l.Materials()).Preview
	assert.Greater(t, reads.Load(), int64(1))
	assert.Equal(t, []string{"OLD-1: 2"}, unknownIn(preview)["MARA-MATKL"])
	assert.Empty(t, preview.Warnings)
}

func TestALoadedObjectThatIsNotSentAgainIsNotChecked(t *testing.T) {
	l := harness.New(t, 2)
	l.Migrate(l.Materials())
	group := l.Only(l.S4.Rows("MARA"), sim.Row{"MATNR": harness.FirstMaterial})["MATKL"]
	l.Remove(l.S4, "T023", sim.Row{"MATKL": group})
	assert.Equal(t, spec.Counts{Selected: 2, Skipped: 2}, l.DryRun(l.Materials()).Preview.Counts)

	l.Update(l.ECC, "MARA", sim.Row{"MATNR": harness.FirstMaterial}, sim.Row{"GROES": "LARGER"})
	assert.Equal(t, map[string][]string{"MARA-MATKL": {group + ": 1"}}, unknownIn(l.DryRun(l.Materials()).Preview))
}

func TestAMaskedValueIsCountedAndNotShown(t *testing.T) {
	l := withUnknownCodes(t)
	def := l.Materials()
	def.Mask = []string{"MATKL"}
	r := l.DryRun(def)
	assert.Equal(t, []string{"***: 2"}, unknownIn(r.Preview)["MARA-MATKL"])
	status, err := json.Marshal(r.Status)
	require.NoError(t, err)
	assert.NotContains(t, string(status), "OLD-1")
}

func TestValuesForTheCockpitAreCheckedInTheCustomizingSystem(t *testing.T) {
	l := harness.New(t, 2)
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("../../../examples/samples/customer")))
	l.AddFolder("upload", folder)
	l.Update(l.ECC, "KNA1", sim.Row{"KUNNR": harness.FirstCustomer}, sim.Row{"LAND1": "YU"})
	def := l.Example("customer")
	entry(def.FieldMapping, "COUNTRY").CheckedAs = "ADRC-COUNTRY"
	assert.Contains(t, strings.Join(l.DryRun(def).Preview.Warnings, "\n"), "ADRC-COUNTRY were NOT checked")

	def.CustomizingSystem = "s4"
	assert.Equal(t, map[string][]string{"ADRC-COUNTRY": {"YU: 1"}}, unknownIn(l.DryRun(def).Preview))
}

func TestAServiceIsCheckedWhereAnEntrySaysAsWhat(t *testing.T) {
	l := harness.New(t, 2)
	l.Update(l.ECC, "KNA1", sim.Row{"KUNNR": harness.FirstCustomer}, sim.Row{"LAND1": "YU"})
	def := l.Partners()
	def.UnknownValues = spec.UnknownReject
	preview := l.DryRun(def).Preview
	assert.Equal(t, 2, preview.Counts.Pending)
	assert.Equal(t, "no value was checked. This target does not say which values it takes, so only entries with checked_as are checked", preview.ValueCheck.Note)

	country := entry(def.Children[0].FieldMapping, "Country")
	country.CheckedAs = "ADRC-COUNTRY"
	assert.Equal(t, map[string]string{harness.FirstCustomer: valuecheck.CodeUnknownValue}, harness.Causes(l.DryRun(def).Preview.Rejects))

	for name, reason := range map[string]string{"ADRC-CONTRY": "there is no field CONTRY", "T005-LAND1": "not the check table's own key", "ADRC-LANGU": "conversion exit ISOLA"} {
		country.CheckedAs = name
		preview = l.DryRun(def).Preview
		require.Len(t, preview.ValueCheck.NotChecked, 1, name)
		assert.Contains(t, preview.ValueCheck.NotChecked[0].Reason, reason)
	}
}
