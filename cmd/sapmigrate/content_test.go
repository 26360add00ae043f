package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestAMigrationRunsItsReportOnceAndJoinsTextsAndFunctions(t *testing.T) {
	s := newSandbox(t, 2, sim.Options{})
	s.ecc.DefineReport("ZFEES", sim.Report{Run: func(string) ([]string, error) {
		return []string{"-----", "|Order|Company|Fee      |", "-----", "|10001|1000   |1.234,50-|", "|10002|1000   |    7,00 |", "|*    |       |1.227,50-|"}, nil
	}})
	s.write("fees.yaml", `
name: fees
source_system: ecc
source_table: report:zfees(subtotals='drop')
sources:
  notes: {table: "text_lines:VBBK", filters: "LINE = 1"}
  company: {table: "function:BAPI_COMPANYCODE_GETDETAIL(COMPANYCODEID='1000')"}
sql: |
  SELECT "ORDER" AS RATE_ID, FEE AS AMOUNT, CURRENCY AS WAERS, TDLINE AS DESCRIPTION
  FROM zfees JOIN notes ON cell_key(TDNAME) = cell_key("ORDER") JOIN company ON COMP_CODE = zfees.COMPANY
key_fields: RATE_ID
target_system: s4
target_table: ZRATES
target_bapi: Z_LOAD_ZRATES
bapi_table_param: ROWS`)
	require.Contains(t, s.exits(exitNotClean, "validate", "fees.yaml").stdout.String(), "add it to SAPMIGRATE_ECC_REPORTS")
	s.set("SAPMIGRATE_ECC_REPORTS=ZFEES", "SAPMIGRATE_ECC_FUNCTIONS=BAPI_COMPANYCODE_GETDETAIL")
	s.requireClean(s.dev().migrate("fees.yaml"), spec.Counts{Selected: 2, Loaded: 2})
	require.Equal(t, "AMOUNT,WAERS,DESCRIPTION\n-1234.50,EUR,\"Deliver to gate 1, and\"\n7.00,EUR,\"Deliver to gate 2, and\"\n",
		s.succeed("read", "s4", "ZRATES", "--fields", "AMOUNT,WAERS,DESCRIPTION").stdout.String())
	require.Equal(t, []int{1, 1}, []int{s.ecc.Calls("BAPI_XBP_JOB_OPEN"), s.ecc.Calls("BAPI_COMPANYCODE_GETDETAIL")})

	require.Contains(t, s.succeed("read", "ecc", "documents:drw(name='PART 2*')").stdout.String(), `C:\Drawings\part 2.txt,30`)
	require.Contains(t, s.succeed("describe", "ecc", "bapi_company*").stdout.String(), "BAPI_COMPANYCODE_GETLIST")
}
