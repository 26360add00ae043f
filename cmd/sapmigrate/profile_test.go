package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
)

func TestProfileOfATable(t *testing.T) {
	s := newSandbox(t, 0, sim.Options{})
	scratch := t.TempDir()
	s.set("SAPMIGRATE_EXPORT_URL=file://"+s.folder, "TMPDIR="+scratch)
	s.write("PEOPLE.csv", "ID,NAME,TEAM,LOEVM,SPARE\n007,Kowalczyk,=1+1,,\n008,Nakamura,=1+1,X,\n009,,north,,\n010,Okafor,south,,\n")

	shown := s.succeed("profile", "export", "people", "--where", "TEAM <> 'south'", "--by", "team", "--mask", "name", "--out", "profile.xlsx").stdout.String()

	assert.Contains(t, shown, "PEOPLE in export: 3 rows where TEAM <> 'south'\nFlagged for deletion (LOEVM is set): 1 (33%)\n")
	assert.Regexp(t, `NAME +2 \(67%\) +2 +\*\*\* +\*\*\* +\*\*\*\n`, shown)
	assert.Contains(t, shown, "Never filled: SPARE\n")
	sheets := s.sheetTexts("profile.xlsx")
	assert.Contains(t, sheets["Fields"], "\nID||CELL|3|100.0%|3|007|009|3|007 (1), 008 (1), 009 (1)\n")
	assert.Contains(t, sheets["Values"], "\nTEAM||=1+1||2|66.7%\n")
	assert.Contains(t, sheets["Groups"], "\n=1+1||2|66.7%|1|100.0%|50.0%\n")
	for name, sheet := range sheets {
		assert.NotContains(t, sheet, "Nakamura", name)
	}
	left, err := os.ReadDir(scratch)
	require.NoError(t, err)
	assert.Empty(t, left, "the copy of the rows must be removed")

	for cause, args := range map[string][]string{
		"exists already":    {"export", "people", "--out", "profile.xlsx"},
		"must end in .xlsx": {"export", "people", "--out", "people.csv"},
		`no field "NAEM"`:   {"export", "people", "--mask", "naem"},
		"Add the table":     {"export"},
		"are for a table":   {"material.yaml", "--where", "A = '1'"},
	} {
		assert.Contains(t, s.exits(exitUsage, append([]string{"profile"}, args...)...).stderr.String(), cause)
	}
}

func TestProfileOfADefinition(t *testing.T) {
	s := newSandbox(t, 3, sim.Options{})
	s.define("material")
	changed, err := s.ecc.Update("MARA", sim.Row{"LVORM": ""}, sim.Row{"MATKL": "OLD", "FERTH": "memo"})
	require.NoError(t, err)
	require.Equal(t, 3, changed)

	report := document[profileResult](s.succeed("profile", "material.yaml", "--out", "material.xlsx", "--json"))

	assert.Equal(t, 3, report.Migrations[0].Objects)
	sheets := s.sheetTexts(report.File)
	assert.Contains(t, sheets["Filters"], "\nmaterial|MARA|LVORM = ''|")
	assert.Regexp(t, `\nmaterial\|MARA\|FERTH\|[^|]*\|3\|100.0%\|1\|memo \(3\)\|not used\n`, sheets["Filled but not mapped"])
	assert.NotContains(t, sheets["Filled but not mapped"], "|MATKL|")
	assert.Contains(t, sheets["Missing in the target"], "\nmaterial|MATKL|MARA-MATKL|OLD||3|table T023|")
	assert.NoDirExists(t, s.path(".sapmigrate"))
}
