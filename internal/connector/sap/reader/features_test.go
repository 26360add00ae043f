package reader_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap/reader"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
)

const bods, sapds = "/BODS/RFC_READ_TABLE2", "/SAPDS/RFC_READ_TABLE2"

func TestFeaturesComeFromTheInterface(t *testing.T) {
	for _, test := range []struct {
		options sim.Options
		want    reader.Features
	}{
		{sim.Options{Reader: "classic"}, reader.Features{Function: readTable, Generation: "classic", RowWidth: 512}},
		{sim.Options{Reader: "early"}, reader.Features{Function: readTable, Generation: "early", Sorted: true, Strings: true, RowWidth: 512}},
		{sim.Options{Reader: "current"}, reader.Features{Function: readTable, Generation: "current", Sorted: true, Strings: true, RowWidth: 512}},
		{
			sim.Options{Reader: "current", Denied: []string{"TCURX"}},
			reader.Features{Function: readTable, Generation: "early or current", Sorted: true, Strings: true, RowWidth: 512},
		},
		{sim.Options{Reader: "current"}, reader.Features{Function: bods, Generation: "table2", RowWidth: 30000}},
		{sim.Options{Reader: "current"}, reader.Features{Function: sapds, Generation: "table2", Sorted: true, RowWidth: 30000}},
	} {
		f := startWith(t, test.options)
		f.reader.FunctionName = test.want.Function
		features, err := f.reader.Features(t.Context())
		require.NoError(t, err)
		assert.Equal(t, test.want, features)
	}
}

func TestFunctionThatCannotReadIsNeverCalled(t *testing.T) {
	f := start(t, "classic", 0)
	f.reader.FunctionName = "BAPI_BANK_CREATE"
	require.ErrorContains(t, f.refusal("T001", ""), "BAPI_BANK_CREATE cannot read tables, as it lacks QUERY_TABLE")
	assert.Zero(t, f.Calls("BAPI_BANK_CREATE"))
}

func TestRefusedTableIsRecognisable(t *testing.T) {
	f := startWith(t, sim.Options{Denied: []string{"MARA"}})
	for _, function := range []string{readTable, bods, sapds} {
		f.reader.FunctionName = function
		require.ErrorIs(t, f.refusal("MARA", ""), reader.ErrNotAuthorized)
		assert.NotEmpty(t, f.read("T001", ""))
	}
}

func TestEveryFunctionReadsRowsWiderThan512Whole(t *testing.T) {
	inEachGeneration(t, 10, func(t *testing.T, f fixture) {
		f.reader.PageSize = 9
		for _, function := range []string{readTable, bods, sapds} {
			f.reader.FunctionName = function
			assert.Equal(t, f.stored("CDPOS", ""), f.read("CDPOS", ""), function)
			assert.Empty(t, f.read("CDPOS", "", "FNAME = 'NONE'"), function)
		}
	})
}

func TestValuesFollowTheReturnedFields(t *testing.T) {
	f := start(t, "early", 0)
	require.NoError(t, f.Put("MARA", sim.Row{"MATNR": "BOLT", "MTART": "FERT", "MEINS": "ST"}))
	assert.Equal(t, []system.Row{{"FERT", "BOLT"}}, f.read("MARA", "MTART MATNR"))
	assert.Equal(t, []system.Row{{"ST", "FERT", "BOLT"}}, f.read("MARA", "MEINS MTART MATNR"))
}

func TestDroppedColumnIsAnError(t *testing.T) {
	f := start(t, "early", 0)
	f.define("ZT", sim.Field{Type: "CHAR", Length: 1}, "X")
	query := f.query("ZT", "")
	require.NoError(t, f.DefineTable("ZT", idField))
	_, err := f.try(query)
	assert.ErrorContains(t, err, "RFC_READ_TABLE left out the field VALUE")
}

func TestFilterThatTripsTheScreenIsExplained(t *testing.T) {
	f := start(t, "current", 0)
	assert.ErrorContains(t, f.refusal("MAKT", "", "MAKTX = 'Door left front'"), `SAP refuses a condition that holds "left "`)
}
