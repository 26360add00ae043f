package bapi_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestUnitsKeepTheirOwnSessions(t *testing.T) {
	f := start(t, 0)
	other := rates()
	other.rows[0][0][0] = "0000000002"
	abandoned, _, err := f.send(other)
	require.NoError(t, err)
	f.save(rates())
	abandoned.Rollback(t.Context())
	f.save(materialIn())
	assert.Equal(t, []string{"0000000001 -12.50"}, f.stored("ZRATES", "100", "MANDT RATE_ID AMOUNT"))
}

func TestReturnTypes(t *testing.T) {
	for kind, failure := range map[string]bool{"": false, "S": false, "I": false, "W": false, "E": true, "A": true, "X": true} {
		f := start(t, 0)
		f.inject("Z_LOAD_ZRATES", sim.Fault{Return: &sim.Message{Type: kind, ID: "ZZ", Number: "1", Text: "Stopped"}})
		if failure {
			assert.Equal(t, []spec.Message{{Code: "ZZ 001", Text: "Stopped"}}, f.refused(rates()).Refusals)
			// This commit shares the refused unit's session.
			f.save(materialIn())
		} else {
			f.save(rates())
		}
		assert.Equal(t, failure, f.Count("ZRATES") == 0, kind)
	}
}

func TestRefusedUnitCannotBeCommitted(t *testing.T) {
	f := start(t, 0)
	f.inject("Z_LOAD_ZRATES", sim.Fault{Return: &sim.Message{Type: "A"}})
	unit, answer, err := f.send(rates())
	require.NoError(t, err)
	require.True(t, answer.Refused())
	_, err = unit.Commit(t.Context())
	require.Error(t, err)
	assert.Zero(t, f.Count("ZRATES"))
}

func TestCommitOutcomes(t *testing.T) {
	f := start(t, 0)
	commitWith := func(injected sim.Fault) (system.Answer, error) {
		f.inject(commit, injected)
		unit, _, err := f.send(rates())
		require.NoError(t, err)
		return unit.Commit(t.Context())
	}
	answer, err := commitWith(sim.Fault{FailUpdate: true})
	require.NoError(t, err)
	assert.True(t, answer.Refused())
	assert.Zero(t, f.Count("ZRATES"))

	answer, err = commitWith(sim.Fault{DropAnswer: true})
	require.Error(t, err)
	assert.False(t, answer.Refused() || fault.IsPermanent(err), "the outcome is unknown")
	assert.Equal(t, 2, f.Calls(commit))
}

func TestDumpIsARefusalUnlessTheFunctionCommitsItself(t *testing.T) {
	f := start(t, 0)
	f.inject("Z_LOAD_ZRATES", sim.Fault{Dump: "COMPUTE_BCD_OVERFLOW"})
	l := rates()
	assert.Equal(t, "COMPUTE_BCD_OVERFLOW", f.refused(l).Refusals[0].Code)
	l.def.BAPI.CommitsItself = true
	_, answer, err := f.send(l)
	require.ErrorContains(t, err, "COMPUTE_BCD_OVERFLOW")
	assert.False(t, answer.Refused())
}

func TestCallPerRowSharesOneCommit(t *testing.T) {
	f := start(t, 0)
	refusals := f.refused(materialIn("1000", "9999", "2000")).Refusals
	require.Len(t, refusals, 1, "RETURN repeats a row of RETURNMESSAGES")
	assert.Equal(t, "plant", refusals[0].Field)
	assert.Zero(t, f.Count("MARA"))

	f.save(materialIn("1000", "2000", "3000"))
	assert.Equal(t, 2+3, f.Calls("BAPI_MATERIAL_SAVEDATA"))
	assert.Equal(t, 1, f.Calls(commit))
	assert.Equal(t, []string{"ST 01"}, f.stored("MARA", "PUMP", "MATNR MEINS MATKL"))
	assert.Equal(t, []string{"Pumpe", "Pump"}, f.stored("MAKT", "PUMP", "MATNR MAKTX"))
	assert.Equal(t, []string{"1000 002", "2000 002", "3000 002"}, f.stored("MARC", "PUMP", "MATNR WERKS EKGRP"))
}

func TestLockMessages(t *testing.T) {
	f := start(t, 0)
	release, err := f.HoldLock("MARA", "PUMP", time.Hour)
	require.NoError(t, err)
	assert.True(t, f.refused(materialIn()).Locked)
	release()
	assert.False(t, f.refused(materialIn("9999")).Locked)

	f.inject("Z_LOAD_ZRATES", sim.Fault{Return: &sim.Message{Type: "E", ID: "ZZ", Number: "9"}})
	l := rates()
	assert.False(t, f.refused(l).Locked)
	l.def.BAPI.LockMessages = []string{"ZZ 009"}
	assert.True(t, f.refused(l).Locked)
}

func TestSalesOrderIsCreatedAndChanged(t *testing.T) {
	f := start(t, 1)
	number := f.save(salesOrder())["VBELN"]
	assert.Equal(t, []string{"000010 2.000 20.00", "000020 3.000 0.30"}, f.stored("VBAP", number, "VBELN POSNR KWMENG NETWR"))

	f.save(load{
		def: spec.Definition{
			TargetBAPI: "BAPI_SALESORDER_CHANGE", BAPIImportTemplate: spec.Parameters{"ORDER_HEADER_INX-UPDATEFLAG": "U"},
			Children: []spec.Child{child("VBAP")},
		},
		inputs: []string{"SALESDOCUMENT ORDER_HEADER_IN-PURCH_NO_C", "ORDER_ITEM_IN-ITM_NUMBER ORDER_ITEM_IN-REASON_REJ ORDER_ITEM_INX-UPDATEFLAG"},
		rows:   [][]system.Row{{{number, "PO-2"}}, {{"000020", "01", "U"}}},
	})
	assert.Equal(t, []string{"PO-2 20.00"}, f.stored("VBAK", number, "VBELN BSTNK NETWR"))
}

func TestTwinsCarryKeysAndFlags(t *testing.T) {
	f := start(t, 1)
	var xFields []sim.Row
	f.Intercept(func(call sim.Call) sim.Fault {
		xFields = append(xFields, call.Table("POITEMX")...)
		return sim.Fault{}
	})
	key := f.save(load{
		def: spec.Definition{
			TargetBAPI: "BAPI_PO_CREATE1", BAPIImportTemplate: spec.Parameters{"POHEADER-DOC_TYPE": "NB", "NO_PRICE_FROM_PO": "X"},
			BAPI: spec.BAPI{KeyFrom: map[string]string{"EBELN": "EXPHEADER-PO_NUMBER"}}, Children: []spec.Child{child("EKPO")},
		},
		inputs: []string{
			"POHEADER-COMP_CODE POHEADER-VENDOR POHEADER-PURCH_ORG POHEADER-PUR_GROUP",
			"POITEM-PO_ITEM POITEM-MATERIAL POITEM-PLANT POITEM-QUANTITY POITEM-NET_PRICE",
		},
		assigned: []spec.Field{{Name: "EBELN", Type: spec.Char, Length: 10}},
		rows:     [][]system.Row{{{"1000", partner, "1000", "001"}}, {{"00010", material, "1000", "4", "2.50"}}},
	})
	assert.Equal(t, []string{"4.000 2.50"}, f.stored("EKPO", key["EBELN"], "EBELN MENGE NETPR"))
	require.Len(t, xFields, 1)
	assert.Subset(t, xFields[0], sim.Row{"PO_ITEM": "00010", "PO_ITEMX": "X", "NET_PRICE": "X", "SHORT_TEXT": ""})
}

func TestKeyFromSubstrings(t *testing.T) {
	f := start(t, 0)
	assert.Equal(t, map[string]string{"BELNR": "0100000000", "GJAHR": "2024"}, f.save(journalEntry("-4500")))
	assert.Equal(t, []string{"S 45.00", "H 45.00"}, f.stored("BSEG", "0100000000", "BELNR SHKZG WRBTR"))
	assert.Equal(t, []spec.Message{{Code: "F5 702", Text: "Balance in transaction currency", Field: "amt_doccur"}},
		f.refused(journalEntry("-1")).Refusals, "the headline is dropped")
}

func TestAnswerWithoutAKeyIsARefusal(t *testing.T) {
	l := salesOrder()
	l.def.BAPIImportTemplate = spec.Parameters{"TESTRUN": "X"}
	assert.Equal(t, "no_key", start(t, 1).refused(l).Refusals[0].Code)
}

func TestTestNeverCommits(t *testing.T) {
	f := start(t, 1)
	for _, test := range []struct {
		load    load
		method  string
		refused bool
	}{
		{salesOrder(), "BAPI_SALESORDER_CREATEFROMDAT2 with TESTRUN", false},
		{journalEntry("-4500"), "BAPI_ACC_DOCUMENT_CHECK", false},
		{journalEntry("-1"), "BAPI_ACC_DOCUMENT_CHECK", true},
	} {
		writer := f.prepare(test.load)
		assert.Equal(t, test.method, writer.TestMethod())
		answer, err := writer.Test(t.Context(), test.load.objects())
		require.NoError(t, err)
		assert.Equal(t, test.refused, answer.Refused())
	}
	assert.Zero(t, f.Calls(commit)+f.Calls("BAPI_ACC_DOCUMENT_POST"))
	assert.Equal(t, 3, f.Calls("BAPI_TRANSACTION_ROLLBACK"))
	assert.Empty(t, f.prepare(materialIn()).TestMethod())
}

func TestPrepareRefusesWhatCannotWork(t *testing.T) {
	f := start(t, 0)
	for want, spoil := range map[string]func(*load){
		"has no function BAPI_NONE":                         func(l *load) { l.def.TargetBAPI = "BAPI_NONE" },
		"ORDER_PARTNERS has no field ROLE":                  func(l *load) { l.inputs[1] = "ORDER_PARTNERS-ROLE" },
		"PARTNERS is not a parameter that can be used here": func(l *load) { l.inputs[1] = "PARTNERS-ROLE" },
		"ORDER_HEADER_IN holds one row":                     func(l *load) { l.inputs[1] = "ORDER_HEADER_IN-REF_1" },
		"ORDER_HEADER_IN is not filled":                     func(l *load) { l.inputs[0] = "" },
		"DOC_TYPE is filled twice":                          func(l *load) { l.def.BAPIImportTemplate = spec.Parameters{"ORDER_HEADER_IN-DOC_TYPE": "TA"} },
		"does not lie within CHAR 10":                       func(l *load) { l.def.BAPI.KeyFrom["VBELN"] = "SALESDOCUMENT+4(10)" },
		"TEST_RUN is not a parameter that can be used here": func(l *load) { l.def.BAPI.TestRun = spec.Parameters{"TEST_RUN": "X"} },
		"makes one document per call: 200 row":              func(l *load) { l.inputs, l.def.BAPITableParam = l.inputs[1:2], "ORDER_PARTNERS" },
	} {
		l := salesOrder()
		l.def.BatchSize = 200
		spoil(&l)
		_, err := f.target.Prepare(t.Context(), l.def, l.layout())
		require.ErrorContains(t, err, want)
		assert.True(t, fault.IsPermanent(err), want)
	}
}

func TestDescribeInput(t *testing.T) {
	f := start(t, 0)
	for name, want := range map[string]string{"ORDER_CONDITIONS_IN-COND_VALUE": "DEC 28,9", "SALESDOCUMENTIN": "CHAR 10"} {
		field, err := f.target.DescribeInput(t.Context(), salesOrder().def, name)
		require.NoError(t, err)
		assert.Equal(t, want, field.TypeText())
	}
}
