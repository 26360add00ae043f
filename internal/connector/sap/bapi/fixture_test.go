package bapi_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap/bapi"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/reader"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/saptest"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/sim/simtest"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	commit = "BAPI_TRANSACTION_COMMIT"
	// Generated data has this material in plant 1000, and this partner.
	material = "000000000000100001"
	partner  = "0000100001"
)

// load is a definition with its layout and one object.
type load struct {
	def spec.Definition
	// inputs lists each part's bapi_fields, apart by blanks.
	inputs   []string
	assigned []spec.Field
	rows     [][]system.Row
}

func (l load) objects() []system.Object { return []system.Object{{Rows: l.rows}} }

// layout gives each column its field's name, in lower case, as its origin.
func (l load) layout() *system.Layout {
	var layout system.Layout
	for _, inputs := range l.inputs {
		var part system.Part
		for _, input := range strings.Fields(inputs) {
			part.Columns = append(part.Columns, system.Column{Input: input, Origin: strings.ToLower(input[strings.Index(input, "-")+1:])})
		}
		layout.Parts = append(layout.Parts, part)
	}
	for _, field := range l.assigned {
		layout.Key = append(layout.Key, system.KeyField{Field: field, Column: system.Assigned})
	}
	return &layout
}

type fixture struct {
	*simtest.System
	t      *testing.T
	target bapi.Target
}

func start(t *testing.T, generate int) fixture {
	t.Helper()
	server := simtest.Start(t, sim.Options{Kind: "s4", Generate: generate})
	return fixture{server, t, bapi.NewTarget(reader.New(saptest.Connect(t, server.URL)))}
}

func (f fixture) prepare(l load) system.Writer {
	f.t.Helper()
	writer, err := f.target.Prepare(f.t.Context(), l.def, l.layout())
	require.NoError(f.t, err)
	return writer
}

// send leaves its unit open until the test ends.
func (f fixture) send(l load) (system.Unit, system.Answer, error) {
	f.t.Helper()
	unit, err := f.prepare(l).Begin(f.t.Context())
	require.NoError(f.t, err)
	f.t.Cleanup(func() { unit.Rollback(f.t.Context()) })
	answer, err := unit.Send(f.t.Context(), l.objects())
	return unit, answer, err
}

// refused sends an object that SAP must refuse, and rolls back.
func (f fixture) refused(l load) system.Answer {
	f.t.Helper()
	unit, answer, err := f.send(l)
	require.NoError(f.t, err)
	require.True(f.t, answer.Refused())
	unit.Rollback(f.t.Context())
	return answer
}

// save sends and commits, and returns the assigned key.
func (f fixture) save(l load) map[string]string {
	f.t.Helper()
	unit, sent, err := f.send(l)
	require.NoError(f.t, err)
	require.Empty(f.t, sent.Refusals)
	committed, err := unit.Commit(f.t.Context())
	require.NoError(f.t, err)
	require.Empty(f.t, committed.Refusals)
	return sent.Assigned
}

func (f fixture) inject(function string, fault sim.Fault) {
	f.Intercept(func(call sim.Call) sim.Fault {
		if call.Function == function {
			return fault
		}
		return sim.Fault{}
	})
}

// stored returns some fields, joined by blanks, of the rows whose first such field has this value.
func (f fixture) stored(table, first, fields string) []string {
	var lines []string
	for _, row := range f.Rows(table) {
		var values []string
		for _, field := range strings.Fields(fields) {
			values = append(values, row[field])
		}
		if values[0] == first {
			lines = append(lines, strings.Join(values[1:], " "))
		}
	}
	return lines
}

func child(table string) spec.Child { return spec.Child{Name: table, SourceTable: table} }

func rates() load {
	return load{
		def:    spec.Definition{TargetBAPI: "Z_LOAD_ZRATES", BAPITableParam: "ROWS"},
		inputs: []string{"ROWS-RATE_ID ROWS-AMOUNT"},
		rows:   [][]system.Row{{{"0000000001", "-12.50"}}},
	}
}

func materialIn(plants ...string) load {
	l := load{
		def: spec.Definition{
			TargetBAPI:         "BAPI_MATERIAL_SAVEDATA",
			BAPIImportTemplate: spec.Parameters{"HEADDATA-BASIC_VIEW": "X", "HEADDATA-PURCHASE_VIEW": "X", "CLIENTDATA-MATL_GROUP": "01"},
			Children:           []spec.Child{child("MAKT"), {SourceTable: "MARC", CallPerRow: true}},
		},
		inputs: []string{
			"HEADDATA-MATERIAL_LONG HEADDATA-IND_SECTOR HEADDATA-MATL_TYPE CLIENTDATA-BASE_UOM",
			"MATERIALDESCRIPTION-LANGU MATERIALDESCRIPTION-MATL_DESC", "PLANTDATA-PLANT PLANTDATA-PUR_GROUP",
		},
		rows: [][]system.Row{{{"PUMP", "M", "FERT", "ST"}}, {{"D", "Pumpe"}, {"E", "Pump"}}, nil},
	}
	for _, plant := range plants {
		l.rows[2] = append(l.rows[2], system.Row{plant, "002"})
	}
	return l
}

func salesOrder() load {
	return load{
		def: spec.Definition{
			TargetBAPI: "BAPI_SALESORDER_CREATEFROMDAT2",
			BAPI:       spec.BAPI{KeyFrom: map[string]string{"VBELN": "SALESDOCUMENT"}, TestRun: spec.Parameters{"TESTRUN": "X"}},
			Children:   []spec.Child{child("VBPA"), child("VBAP"), child("KONV")},
		},
		inputs: []string{
			"ORDER_HEADER_IN-DOC_TYPE ORDER_HEADER_IN-SALES_ORG ORDER_HEADER_IN-DISTR_CHAN ORDER_HEADER_IN-DIVISION",
			"ORDER_PARTNERS-PARTN_ROLE ORDER_PARTNERS-PARTN_NUMB",
			"ORDER_ITEMS_IN-ITM_NUMBER ORDER_ITEMS_IN-MATERIAL_LONG ORDER_SCHEDULES_IN-ITM_NUMBER ORDER_SCHEDULES_IN-REQ_QTY",
			"ORDER_CONDITIONS_IN-ITM_NUMBER ORDER_CONDITIONS_IN-COND_TYPE ORDER_CONDITIONS_IN-COND_VALUE ORDER_CONDITIONS_IN-CURRENCY",
		},
		assigned: []spec.Field{{Name: "VBELN", Type: spec.Char, Length: 10}},
		rows: [][]system.Row{
			{{"TA", "1000", "10", "00"}}, {{"AG", partner}},
			{{"000010", material, "000010", "2.000"}, {"000020", material, "000020", "3.000"}},
			{{"000010", "PR00", "10.00", "EUR"}, {"000020", "PR00", "0.10", "EUR"}},
		},
	}
}

func journalEntry(credit string) load {
	return load{
		def: spec.Definition{
			TargetBAPI: "BAPI_ACC_DOCUMENT_POST",
			BAPIImportTemplate: spec.Parameters{
				"DOCUMENTHEADER-USERNAME": "DEMO", "DOCUMENTHEADER-DOC_TYPE": "SA", "DOCUMENTHEADER-DOC_DATE": "20240315",
			},
			BAPI: spec.BAPI{
				KeyFrom: map[string]string{"BELNR": "OBJ_KEY+0(10)", "GJAHR": "OBJ_KEY+14(4)"}, CheckFunction: "BAPI_ACC_DOCUMENT_CHECK",
			},
			Children: []spec.Child{child("BSEG")},
		},
		inputs: []string{
			"DOCUMENTHEADER-COMP_CODE DOCUMENTHEADER-PSTNG_DATE",
			"ACCOUNTGL-ITEMNO_ACC ACCOUNTGL-GL_ACCOUNT CURRENCYAMOUNT-ITEMNO_ACC CURRENCYAMOUNT-CURRENCY CURRENCYAMOUNT-AMT_DOCCUR",
		},
		assigned: []spec.Field{{Name: "BELNR", Type: spec.Char, Length: 10}, {Name: "GJAHR", Type: spec.Numc, Length: 4}},
		rows: [][]system.Row{
			{{"5000", "20240315"}},
			{{"1", "0000400000", "1", "HUF", "4500"}, {"2", "0000113100", "2", "HUF", credit}},
		},
	}
}
