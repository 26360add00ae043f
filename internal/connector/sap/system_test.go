package sap_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestDescribeAsksOnce(t *testing.T) {
	server, erp := start(t, sim.Options{Kind: "ecc"})
	for range 2 {
		schema, err := erp.Describe(t.Context(), "ZRATES")
		require.NoError(t, err)
		assert.Equal(t, []string{"RATE_ID"}, system.Names(schema.Key()))
		assert.Contains(t, schema.Fields, spec.Field{
			Name: "AMOUNT", Type: spec.Curr, Length: 15, Decimals: 2, DataElement: "ZRATE_AMOUNT", RefTable: "ZRATES", RefField: "WAERS",
		})
	}
	assert.Equal(t, 1, server.Calls("DDIF_FIELDINFO_GET"))
}

func TestFunctionHasShapesAndFields(t *testing.T) {
	_, erp := start(t, sim.Options{Kind: "s4"})
	read, err := erp.Function(t.Context(), "RFC_READ_TABLE", everything)
	require.NoError(t, err)
	assert.Contains(t, read.Exceptions, "DATA_BUFFER_EXCEEDED")
	for name, want := range map[string]struct {
		shape    sap.Shape
		typeText string
	}{
		"QUERY_TABLE": {sap.Scalar, "CHAR 30"}, "GET_SORTED": {sap.Scalar, "CHAR 1"},
		"OPTIONS": {sap.Table, "CHAR 72"}, "ET_DATA": {sap.Table, "STRG"},
	} {
		assert.Equal(t, want.shape, read.Param(name).Shape, name)
		assert.Equal(t, want.typeText, read.Param(name).Fields[0].TypeText(), name)
	}
	order, err := erp.Function(t.Context(), "BAPI_PO_CREATE1", everything)
	require.NoError(t, err)
	assert.Equal(t, sap.Structure, order.Param("POHEADER").Shape)
	assert.False(t, order.Param("POHEADER").Optional)
}

func TestValuesSurviveACall(t *testing.T) {
	server, erp := start(t, sim.Options{Kind: "s4"})
	require.NoError(t, server.DefineTable("Z/VALUES", sim.Field{Name: "/NS/TEXT", Type: "CHAR", Length: 40, Key: true},
		sim.Field{Name: "AMOUNT", Type: "DEC", Length: 23, Decimals: 2}, sim.Field{Name: "DAY", Type: "DATS"}, sim.Field{Name: "TIME", Type: "TIMS"}))
	load, err := erp.Function(t.Context(), "Z_LOAD_Z/VALUES", everything)
	require.NoError(t, err)
	rows := []sap.Record{
		{"/NS/TEXT": " <a & b>\r\n'\"", "AMOUNT": "-123456789012345678.91", "DAY": "00000000", "TIME": "240000"},
		{"/NS/TEXT": strings.Repeat("钢", 40), "AMOUNT": "0.10", "DAY": "99991231", "TIME": "000000"},
	}
	lease, err := erp.Lease(t.Context())
	require.NoError(t, err)
	defer lease.Return()
	out, err := lease.Call(t.Context(), load, sap.Params{Tables: map[string][]sap.Record{"ROWS": rows}})
	require.NoError(t, err)
	assert.Equal(t, rows, out.Tables["ROWS"])
	_, err = lease.Call(t.Context(), sap.Commit, wait)
	require.NoError(t, err)
	assert.Equal(t, []sim.Row{sim.Row(rows[0]), sim.Row(rows[1])}, server.Rows("Z/VALUES"))
}

func TestWhatSAPWouldDropIsNeverSent(t *testing.T) {
	server, erp := start(t, sim.Options{Kind: "s4"})
	load, err := erp.Function(t.Context(), "Z_LOAD_ZRATES", everything)
	require.NoError(t, err)
	for want, tables := range map[string]map[string][]sap.Record{
		"field LAND1":       {"ROWS": {{"LAND1": "GERMANY"}}},
		"field VALID_FROM":  {"ROWS": {{"VALID_FROM": "2024-03-15"}}},
		"has no field LAND": {"ROWS": {{"LAND": "DE"}}},
		"no input LINES":    {"LINES": nil},
	} {
		_, err := erp.Call(t.Context(), load, sap.Params{Tables: tables})
		require.ErrorContains(t, err, want)
		assert.True(t, fault.IsPermanent(err))
	}
	assert.Zero(t, server.Calls(load.Name))
}
