package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestADuplicateIsFoundMergedInTheWorkbookAndAccountedFor(t *testing.T) {
	const survivor, duplicate = "0000100001", "0000100002"
	s := newSandbox(t, 3, sim.Options{})
	s.change(s.ecc, "KNA1", sim.Row{"KUNNR": survivor}, sim.Row{"NAME1": "Müller & Söhne", "STCEG": "DE811907980"})
	s.change(s.ecc, "KNA1", sim.Row{"KUNNR": duplicate}, sim.Row{"NAME1": "Mueller und Soehne", "STCEG": "DE811907980"})
	s.write("customer.yaml", `
name: customer
source_system: ecc
source_table: KNA1
target_system: s4
target_table: BUT000
target_bapi: BAPI_BUPA_CREATE_FROM_DATA
bapi: {key_from: {PARTNER: BUSINESSPARTNER}, legacy_reference: BPEXT}
value_maps: {same: {file: maps.xlsx}}
merge: {map: same}
field_mapping:
  - {value: "2", bapi_field: PARTNERCATEGORY, target_field: TYPE}
  - {source_field: KUNNR, bapi_field: CENTRALDATA-PARTNEREXTERNAL, target_field: BPEXT}
  - {source_field: NAME1, bapi_field: CENTRALDATAORGANIZATION-NAME1, target_field: NAME_ORG1}
  - {source_field: LAND1, bapi_field: ADDRESSDATA-COUNTRY}
controls: [{name: customers, source: {table: KNA1}}]
`)
	s.succeed("maps", "customer.yaml")
	book := s.openWorkbook("maps.xlsx")
	rows := book.rows("same")
	require.Len(t, rows, 3)
	assert.Equal(t, "100002", rows[2][0])
	assert.Regexp(t, `^Mueller und Soehne; .*; like 100001 \(same STCEG and similar name`, rows[2][1])
	require.NoError(t, book.SetCellInt("same", "D3", 100001))
	require.NoError(t, book.Save())

	s.write("masked.yaml", s.read("customer.yaml")+"\nmask: [NAME1]\n")
	s.succeed("map", "masked.yaml", "--out", "mapping.xlsx")
	signed := s.sheetTexts("mapping.xlsx")
	assert.Contains(t, signed["same"], "\n100002||100001")
	assert.NotContains(t, signed["same"]+signed["Sign-off"], "not yet mapped", "the survivor needs no entry")

	d := s.dev()
	proposed := d.propose("customer.yaml")
	s.approve(proposed)
	s.requireClean(d.finished(proposed.ID), spec.Counts{Selected: 3, Loaded: 2, Merged: 1})
	assert.Contains(t, s.succeed("status", proposed.ID).stdout.String(), "3 selected = 2 loaded + 0 skipped + 1 merged")

	keys := strings.Fields(s.succeed("keys", proposed.ID).stdout.String())
	require.Len(t, keys, 4)
	assert.Equal(t, "source_key,target_key,merged_into", keys[0])
	assert.Equal(t, strings.Replace(keys[1], survivor, duplicate, 1)+survivor, keys[3])

	s.succeed("report", proposed.ID, "--out", "report.html")
	for _, text := range []string{"Merged into these as duplicates: 1.", duplicate + " into " + survivor, "- Merged"} {
		assert.Contains(t, s.read("report.html"), text)
	}
}
