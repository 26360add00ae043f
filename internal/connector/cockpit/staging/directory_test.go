package staging

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestATableIsFoundByProjectObjectAndStructure(t *testing.T) {
	f := newFixture(t, keyed)
	f.AddStructure("M01", "Z_QUOTE_M01", "S_HEAD", `"QUOTE" int`)
	f.AddStructure("M02", "Z_ORDER_M02", "S_HEAD", `"SECOND" int`)
	describe := func(project, object, structure string) (system.Schema, error) {
		f.parameters = "&project=" + project
		return f.area().Target(spec.Definition{TargetObject: object}).Describe(t.Context(), structure)
	}
	for _, c := range [][3]string{{"M01", "Z_ORDER", "ID"}, {"m01", "Z_QUOTE_M01", "QUOTE"}, {"M02", "Z_ORDER", "SECOND"}} {
		schema, err := describe(c[0], c[1], "S_HEAD")
		require.NoError(t, err)
		require.Equal(t, c[2], schema.Fields[0].Name)
	}
	for text, c := range map[string][3]string{
		"Add one of these to its URL: &project=M01&sysid=S4H, &project=M02&sysid=S4H": {"", "Z_ORDER", "S_HEAD"},
		"does not have the project":                          {"M03", "Z_ORDER", "S_HEAD"},
		"has no object Z_ORDER_M02. It has Z_ORDER, Z_QUOTE": {"M01", "Z_ORDER_M02", "S_HEAD"},
		"has no structure S_ITEM. It has S_/X/ITEM, S_HEAD":  {"M01", "Z_ORDER", "S_ITEM"},
	} {
		_, err := describe(c[0], c[1], c[2])
		requirePermanent(t, err, text)
	}
}

func TestEachStepReadsTheDirectoryAnew(t *testing.T) {
	f := newFixture(t, keyed)
	area := f.area()
	describe := func() (system.Schema, error) { return area.Target(f.def).Describe(t.Context(), "S_HEAD") }
	_, err := describe()
	require.NoError(t, err)

	f.Exec(`DELETE FROM "/1LT/DS_MAPPING"`)
	_, err = describe()
	requirePermanent(t, err, "Create the project")

	f.AddStructure("M01", "Z_ORDER_M01", "S_HEAD", `"RENEWED" int`)
	schema, err := describe()
	require.NoError(t, err)
	require.Equal(t, []string{"RENEWED"}, system.Names(schema.Fields))

	f.Exec(`DROP TABLE "/1LT/DS_MAPPING"`)
	_, err = describe()
	requirePermanent(t, err, "not the cockpit's staging schema")
}

func TestAStagingTableCanBeReadUnderItsStructuresName(t *testing.T) {
	f := newFixture(t, keyed)
	require.Empty(t, f.stage(order("A", "a", "1")))
	f.AddStructure("M01", "Z_QUOTE_M01", "S_HEAD", `"QUOTE" int`)
	source := f.area().Source()
	query, err := system.NewQuery(t.Context(), source, spec.Source{Table: "S_/X/ITEM"}, nil)
	require.NoError(t, err)
	rows, err := system.Collect(t.Context(), source, query)
	require.NoError(t, err)
	require.Equal(t, []system.Row{{"A", "1"}}, rows)

	_, err = source.Describe(t.Context(), "S_HEAD")
	requirePermanent(t, err, "/1LT/DSS4H000001 of Z_ORDER_M01, /1LT/DSS4H000003 of Z_QUOTE_M01")
	_, err = source.Describe(t.Context(), "S_OTHER")
	requirePermanent(t, err, "no such table or view: S_OTHER")
}
