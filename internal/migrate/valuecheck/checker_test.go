package valuecheck_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/valuecheck"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// layoutOf makes a layout whose root is stored in the first table. Each part is a table with some of its fields.
func layoutOf(parts ...[]string) (spec.Definition, *system.Layout) {
	def, layout := spec.Definition{Name: "test", TargetSystem: "s4", TargetBAPI: harness.SaveMaterial, Children: make([]spec.Child, len(parts)-1)}, &system.Layout{}
	for _, names := range parts {
		part := system.Part{Table: names[0]}
		for _, name := range names[1:] {
			part.Columns = append(part.Columns, system.Column{Stored: name, Origin: name, Type: spec.Field{Name: name, Type: spec.Char, Length: 40}})
		}
		layout.Parts = append(layout.Parts, part)
	}
	return def, layout
}

func newChecker(l *harness.Landscape, def spec.Definition, layout *system.Layout) *valuecheck.Checker {
	target, err := l.Env.Systems().Target(def)
	require.NoError(l.T, err)
	checker, err := valuecheck.New(l.T.Context(), def, layout, target, l.Env.Systems())
	require.NoError(l.T, err)
	return checker
}

func object(root system.Row, children ...system.Row) system.Object {
	return system.Object{Rows: [][]system.Row{{root}, children}}
}

func check(t *testing.T, checker *valuecheck.Checker, subject valuecheck.Subject) valuecheck.Findings {
	findings, err := checker.Check(t.Context(), []valuecheck.Subject{subject})
	require.NoError(t, err)
	return findings[0]
}

func TestRowsOfTheSameMigrationCountAsPresent(t *testing.T) {
	l := harness.New(t, 0)
	def, layout := layoutOf([]string{"MARA", "MATNR"}, []string{"STPO", "IDNRK"})
	checker := newChecker(l, def, layout)
	subject := valuecheck.Subject{Object: object(system.Row{"OWN"}, system.Row{"OWN"}, system.Row{"OTHER"}, system.Row{"OTHER"}, system.Row{""})}
	unknown := check(t, checker, subject).Unknown
	require.Len(t, unknown, 1)
	assert.Equal(t, `for STPO-IDNRK: the target's table MARA has no "OTHER"`, unknown[0].Message().Text)

	checker.Expect(object(system.Row{"OTHER"}))
	assert.Empty(t, check(t, checker, subject))
}

func TestAValueThatOnlyAnEarlierMigrationCreatesIsExpected(t *testing.T) {
	l := harness.New(t, 0)
	l.Put(l.S4, "MARA", sim.Row{"MATNR": "THERE"})
	def, layout := layoutOf([]string{"VBAK"}, []string{"VBAP", "MATNR"})
	checker := newChecker(l, def, layout)
	assert.Nil(t, checker.ExpectFrom(layoutOf([]string{"BNKA", "BANKL"})))

	products, layout := layoutOf([]string{"A_Product", "Product"})
	products.Name, products.FieldMapping = "product", []spec.FieldMapping{{TargetField: "Product", CheckedAs: "MARA-MATNR"}}
	expect := checker.ExpectFrom(products, layout)
	expect(object(system.Row{"100001"}))
	expect(object(system.Row{"THERE"}))
	findings := check(t, checker, valuecheck.Subject{Object: object(nil, system.Row{harness.FirstMaterial}, system.Row{"THERE"}, system.Row{"NOWHERE"})})
	assert.Equal(t, []valuecheck.Expected{{Migration: "product", Value: harness.FirstMaterial}}, findings.Expected)
	assert.Len(t, findings.Unknown, 1)
}

func TestAKeyThatIsNotWhole(t *testing.T) {
	l := harness.New(t, 0)
	l.Put(l.S4, "T001L", sim.Row{"WERKS": "ZZZZ", "LGORT": "FAR"})
	def, layout := layoutOf([]string{"VBAK"}, []string{"VBAP", "WERKS", "LGORT"})
	withoutPlant := valuecheck.Subject{Object: object(nil, system.Row{"", "FAR"}, system.Row{"", "NONE"})}
	assert.Len(t, check(t, newChecker(l, def, layout), withoutPlant).Unknown, 2)
	assert.Empty(t, check(t, newChecker(l, def, layout), valuecheck.Subject{Object: withoutPlant.Object, Incomplete: true}), "the plant has failed to convert")

	layout.Parts[1].Columns[0].Derived = true
	assert.Len(t, check(t, newChecker(l, def, layout), withoutPlant).Unknown, 1, "the target chooses the plant")

	def, layout = layoutOf([]string{"VBAK"}, []string{"VBAP", "LGORT"})
	checker := newChecker(l, def, layout)
	assert.Len(t, check(t, checker, valuecheck.Subject{Object: object(nil, system.Row{"FAR"}, system.Row{"NONE"})}).Unknown, 1)
	assert.Contains(t, checker.Result(1).Note, "VBAP-LGORT for any WERKS")
}

func TestAValueThatIsPassedOverForAPredictedKeyDoesNotReadAsChecked(t *testing.T) {
	l := harness.New(t, 0)
	l.Put(l.S4, "T001L", sim.Row{"WERKS": "ZZZZ", "LGORT": "FAR"})
	def, layout := layoutOf([]string{"VBAK"}, []string{"VBAP", "WERKS", "LGORT"})
	def.Children[0].FieldMapping = []spec.FieldMapping{{TargetField: "WERKS", Transform: []spec.Transform{{Type: "xref", Config: spec.TransformConfig{Migration: "plant"}}}}}
	checker := newChecker(l, def, layout)

	check(t, checker, valuecheck.Subject{Object: object(nil, system.Row{"ZZZZ", "FAR"}, system.Row{"$1", "NONE"}), Predicted: []string{"$1"}})

	result := checker.Result(1)
	assert.NotContains(t, result.Checked, "VBAP-LGORT")
	require.Len(t, result.NotChecked, 1)
	assert.Equal(t, []string{"VBAP-LGORT"}, result.NotChecked[0].Fields)
}

func TestAFieldThatTiesARowToItsObjectCompletesAKey(t *testing.T) {
	l := harness.New(t, 0)
	l.Put(l.S4, "T001L", sim.Row{"WERKS": "ZZZZ", "LGORT": "FAR"})
	def, layout := layoutOf([]string{"MARC", "WERKS"}, []string{"MARD", "LGORT"})
	def.FieldMapping = []spec.FieldMapping{{TargetField: "WERKS", UnknownValues: spec.UnknownIgnore}}
	layout.Parts[1].Path = []system.Hop{{Table: "MARD", Fields: []string{"WERKS"}, ParentFields: []string{"WERKS"}}}
	checker := newChecker(l, def, layout)
	assert.Empty(t, check(t, checker, valuecheck.Subject{Object: object(system.Row{"ZZZZ"}, system.Row{"FAR"})}))
	elsewhere := valuecheck.Subject{Object: object(system.Row{"1000"}, system.Row{"FAR"})}
	assert.Len(t, check(t, checker, elsewhere).Unknown, 1)

	layout.Key = []system.KeyField{{Field: spec.Field{Name: "WERKS"}, Column: system.Assigned}}
	assert.Empty(t, check(t, newChecker(l, def, layout), elsewhere), "no row can exist under a key that the target has yet to assign")
}

func TestEachValueIsAskedForOnceAndTheListIsBounded(t *testing.T) {
	l := harness.New(t, 0)
	def, layout := layoutOf([]string{"VBAK"}, []string{"VBAP", "MATNR"})
	checker := newChecker(l, def, layout)
	var reads atomic.Int64
	l.S4.Intercept(func(call sim.Call) sim.Fault {
		if call.Value("QUERY_TABLE") == "MARA" {
			reads.Add(1)
		}
		return sim.Fault{}
	})
	rows := make([]system.Row, 300)
	for i := range rows {
		rows[i] = system.Row{fmt.Sprintf("M%03d", i)}
	}
	checker.Count(check(t, checker, valuecheck.Subject{Object: object(nil, rows...)}))
	first := reads.Load()
	checker.Count(check(t, checker, valuecheck.Subject{Object: object(nil, rows[7], rows[7])}))
	assert.Positive(t, first)
	assert.Equal(t, first, reads.Load())
	assert.Equal(t, []spec.UnknownValues{{
		Field: "MATNR", TargetField: "VBAP-MATNR", CheckTable: "MARA", Objects: 2, Distinct: 300,
		Values: []spec.UnknownValue{{Value: "M007", Count: 2}, {Value: "M000", Count: 1}},
	}}, checker.Result(2).Unknown)
}
