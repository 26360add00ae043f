package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
)

const ratesToSign = `name: rates
source_system: ecc
source_table: ZRATES
source_filters: ["LAND1 <> 'FR'"]
sql: SELECT RATE_ID, LAND1, AMOUNT * 2 AS AMOUNT FROM zrates
reject_if: [{sql: "AMOUNT < 0", message: "=it is negative"}]
target_system: s4
target_table: ZRATES
target_bapi: Z_LOAD_ZRATES
bapi_table_param: ROWS
value_maps: {countries: {file: countries.csv}}
field_mapping:
  - {source_field: LAND1, transform: {type: lookup, config: {map: countries}}}
`

func TestTheMappingToSignShowsEachRuleAndItsChecksumFollowsThem(t *testing.T) {
	s := newSandbox(t, 1, sim.Options{})
	write := func(workbook, definition, entries string) string {
		s.write("rates.yaml", definition)
		s.write("countries.csv", "Source value,Target value\n"+entries)
		return document[signOffResult](s.succeed("map", "rates.yaml", "--out", workbook, "--json")).Checksum
	}
	const entries = "DE,AT\n=1+1,CH\nUS,\n"

	checksum := write("mapping.xlsx", ratesToSign, entries)

	sheets := s.sheetTexts("mapping.xlsx")
	assert.Contains(t, sheets["Sign-off"], "\nSigned for checksum "+checksum+"|Name|Signature|Date\nBusiness owner\n")
	assert.Contains(t, sheets["Sign-off"], "|rates: LAND1|2 mapped, 1 not yet mapped\n")
	assert.Regexp(t, `\nmain record\|LAND1\|Country[^|]*\|CHAR 3\|Looked up in [^|]*countries[^|]*rejects the object\.\|ROWS-LAND1\|ZRATES-LAND1\|Country`, sheets["rates"])
	assert.Regexp(t, `\nmain record\|AMOUNT\|[^|]*\|[^|]*\|Made by the SQL on the sheet Selection\.`, sheets["rates"])
	assert.Contains(t, sheets["Selection"], "Only rows with LAND1 <> 'FR'\n")
	assert.Contains(t, sheets["Selection"], "|Rejects an object if|=it is negative\nAMOUNT < 0\n")
	assert.Contains(t, sheets["Not mapped"], "\nrates|Stays behind in the source|ZRATES|WAERS|", "the SQL drops this field")
	assert.NotContains(t, sheets["Not mapped"], "|LAND1|")
	assert.Contains(t, sheets["countries"], "\n=1+1||CH\n")
	assert.Contains(t, sheets["countries"], "\nUS||(not yet mapped)\n")

	assert.Equal(t, checksum, write("cutover.xlsx", ratesToSign+"cycle: cutover\nsessions: 9\n", "=1+1,CH\nDE,AT\n"))
	assert.NotEqual(t, checksum, write("entry.xlsx", ratesToSign, "DE,DE\n=1+1,CH\n"))
	assert.NotEqual(t, checksum, write("filter.xlsx", strings.Replace(ratesToSign, "'FR'", "'IT'", 1), entries))
	write("masked.xlsx", ratesToSign+"mask: [LAND1]\n", entries)
	assert.NotContains(t, s.sheetTexts("masked.xlsx")["countries"], "CH")

	assert.Contains(t, s.exits(exitUsage, "map", "rates.yaml", "--out", "mapping.xlsx").stderr.String(), "exists already")
}

func TestAMappingWithErrorsHasNoLinesToSign(t *testing.T) {
	s := newSandbox(t, 1, sim.Options{})
	s.write("rates.yaml", strings.Replace(ratesToSign, "source_field: LAND1", "source_field: NO_SUCH", 1))
	s.write("countries.csv", "Source value,Target value\nDE,AT\n")

	shown := s.exits(exitNotClean, "map", "rates.yaml", "--out", "mapping.xlsx").stdout.String()

	assert.Contains(t, shown, "It is not ready to sign")
	cover := s.sheetTexts("mapping.xlsx")["Sign-off"]
	assert.Contains(t, cover, "NO_SUCH")
	assert.NotContains(t, cover, "Signature|")
}

func TestTheMappingOfAWaveHasASheetForEachMigration(t *testing.T) {
	s := newSandbox(t, 1, sim.Options{})
	s.succeed("init", "company")

	s.succeed("map", "company.yaml", "--out", "mapping.xlsx")

	sheets := s.sheetTexts("mapping.xlsx")
	require.Contains(t, sheets, "business-partner")
	assert.Contains(t, sheets["material"], "\nmain record|MATKL|Material group|CHAR 9|Copied.|CLIENTDATA-MATL_GROUP|MARA-MATKL|Material group|")
	assert.Contains(t, sheets["open-receivables"], "|WAERS|Currency|CUKY 5|Copied.||BKPF-WAERS|Currency|CUKY 5|Not sent, only compared")
	assert.Contains(t, sheets["Selection"], "\ncompany|control ")
	assert.NotContains(t, sheets["Not mapped"], "\nmaterial|Stays behind in the source|MARC|MATNR|", "it joins the plants to their material")
	for name, sheet := range sheets {
		assert.NotRegexp(t, "To decide|holds less", sheet, "%s asks for action in a shipped definition", name)
	}
}
