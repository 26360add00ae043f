package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/present/report"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

// defineGroups makes the shipped materials look their groups up in maps.xlsx.
func (s *sandbox) defineGroups(more ...string) {
	s.define("material", append(more, "value_maps: {groups: {file: maps.xlsx}}")...)
	const entry = "bapi_field: CLIENTDATA-MATL_GROUP"
	require.Contains(s, s.read("material.yaml"), entry)
	s.write("material.yaml", strings.Replace(s.read("material.yaml"), entry, entry+", transform: {type: lookup, config: {map: groups}}", 1))
}

// editGroups hands the sheet's rows to a change, and saves the workbook.
func (s *sandbox) editGroups(change func(rows [][]string, set func(cell, value string))) {
	file := s.openWorkbook("maps.xlsx")
	rows := file.rows("groups")
	change(rows, func(cell, value string) { require.NoError(s, file.SetCellStr("groups", cell, value)) })
	require.NoError(s, file.Save())
}

func TestAWorkbookOfMapsIsWrittenFilledInAndLoadedAsItWasApproved(t *testing.T) {
	const objects, unused = 6, 50_000
	s := newSandbox(t, objects, sim.Options{})
	s.defineGroups()
	assert.Contains(t, s.exits(exitUsage, "validate", "material.yaml").stderr.String(), "write the sheet with `sapmigrate maps`")

	written := document[mapsResult](s.succeed("maps", "material.yaml", "--json")).Maps[0]
	require.Positive(t, written.NotMapped)
	chosen := s.ecc.Rows("MARA")[0]["MATKL"]
	mapAll := func(to string) {
		s.editGroups(func(rows [][]string, set func(cell, value string)) {
			assert.NotEmpty(t, rows[1][1], "the source's description")
			for i := range written.Values {
				set(fmt.Sprint("D", 2+i), to)
			}
			for i := len(rows); i < 1+written.Values+unused; i++ {
				set(fmt.Sprint("A", i+1), fmt.Sprint("UNUSED-GROUP-WITH-A-LONG-NAME-", i))
				set(fmt.Sprint("D", i+1), chosen)
			}
		})
	}
	mapAll(chosen)

	d := s.dev()
	proposed := d.propose("material.yaml")
	mapAll("UNKNOWN")
	s.approve(proposed)
	s.requireClean(d.finished(proposed.ID), spec.Counts{Selected: objects, Loaded: objects})
	for _, row := range s.s4.Rows("MARA") {
		assert.Equal(t, chosen, row["MATKL"])
	}
	used := document[report.Report](s.succeed("report", proposed.ID, "--json", "--out", "report.html")).ValueMaps[0]
	assert.Len(t, used.Entries, written.Values+unused)
	assert.Contains(t, used.Entries, spec.MapEntry{Source: chosen, Target: chosen})
	assert.Contains(t, s.read("report.html"), "Value map groups")
}

func TestAMaskedTextDescribesNoValueOfAMap(t *testing.T) {
	s := newSandbox(t, 2, sim.Options{})
	description := s.ecc.Rows("MAKT")[0]["MAKTX"]
	require.NoError(t, s.s4.Put("MARA", sim.Row{"MATNR": "NEW"}))
	require.NoError(t, s.s4.Put("MAKT", sim.Row{"MATNR": "NEW", "SPRAS": "E", "MAKTX": description}))
	s.defineGroups()
	s.write("plants.yaml", `
name: plants
source_system: ecc
source_table: MARC
target_system: s4
target_table: MARC
target_bapi: BAPI_MATERIAL_SAVEDATA
bapi: {repeatable: true}
value_maps: {materials: {file: maps.xlsx}}
field_mapping:
  - {source_field: MATNR, bapi_field: HEADDATA-MATERIAL_LONG, target_field: MATNR, transform: {type: lookup, config: {map: materials}}}
  - {source_field: WERKS, bapi_field: PLANTDATA-PLANT, target_field: WERKS}
`)
	s.write("wave.yaml", "{kind: wave, migrations: [{file: material.yaml}, {file: plants.yaml}]}")
	s.succeed("maps", "wave.yaml", "--out", "plain.xlsx")
	plain := s.sheetTexts("plain.xlsx")
	require.Regexp(t, `\n100001\|\w`, plain["materials"])
	require.Contains(t, plain["Valid materials"], description)

	s.write("material.yaml", s.read("material.yaml")+"\nmask: [MAKTX]\n")
	assert.Contains(t, s.succeed("maps", "wave.yaml").stdout.String(), "materials has no descriptions")

	masked := s.sheetTexts("maps.xlsx")
	assert.Contains(t, masked["materials"], "\n100001||")
	assert.NotContains(t, masked["Valid materials"], description)
	assert.Equal(t, plain["groups"], masked["groups"], "the mask does not name their texts")
}

func TestLikelyDuplicatesHaveTheirKeysAsPeopleWriteThem(t *testing.T) {
	s := newSandbox(t, 0, sim.Options{})
	s.defineSlashed("parts", sim.Row{"ID": "R", "SUB": "47/24", "TEXT": "Pump"}, sim.Row{"ID": "R", "SUB": "48/24", "TEXT": "PUMP"})
	s.write("parts.yaml", strings.Replace(s.read("parts.yaml"), "}",
		", sql: 'SELECT *, TEXT AS MAKTX FROM zparts', key_fields: [ID, SUB], value_maps: {same: {file: maps.xlsx}}, merge: {map: same}}", 1))

	s.succeed("maps", "parts.yaml")
	assert.Contains(t, s.sheetTexts("maps.xlsx")["same"], "\nR/47/24|Pump; like R/48/24 ")
	assert.Contains(t, s.succeed("profile", "parts.yaml", "--out", "profile.xlsx").stdout.String(), "R/47/24")
	assert.Contains(t, s.sheetTexts("profile.xlsx")["Likely duplicates"], "|R/48/24|")
}
