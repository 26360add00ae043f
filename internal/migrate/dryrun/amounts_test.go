package dryrun_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/mapping"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
)

// pricesYAML sends an amount to a field that takes real amounts, as a BAPI's does. It is only for dry runs.
// The test appends the entry for the amount.
const pricesYAML = `
name: prices
source_system: ecc
source_table: ZITEMS
target_system: s4
target_table: ZITEMS
target_bapi: Z_LOAD_ZPRICES
bapi_table_param: ROWS
field_mapping:`

func TestAnAmountIsRejectedIfItsDecimalsMatterAndTheDefinitionIsSilent(t *testing.T) {
	l := harness.New(t, 0)
	l.DefineItemsInBoth(harness.Amount("AMOUNT", 13, 2), harness.Field("WAERS", "CUKY", 5))
	// These are 45 euros and 4500 forints.
	l.Put(l.ECC, "ZITEMS", sim.Row{"ID": "EUR", "AMOUNT": "45.00", "WAERS": "EUR"}, sim.Row{"ID": "HUF", "AMOUNT": "45.00", "WAERS": "HUF"})
	require.NoError(t, l.S4.DefineTable("ZPRICES", sim.Field{Name: "MANDT", Type: "CLNT", Key: true},
		sim.Field{Name: "ID", Type: "CHAR", Length: 10, Key: true}, harness.Decimal("AMOUNT", "DEC", 23, 4), harness.Field("WAERS", "CUKY", 5)))
	const (
		negated  = "{type: custom_expression, config: {sql: -AMOUNT}}"
		computed = "sql: SELECT ID, WAERS, sum(AMOUNT) AS TOTAL FROM zitems GROUP BY ALL"
		asStored = "{type: currency_amount, config: {currency_field: WAERS}}"
		asItIs   = "{type: currency_shift, config: {shift: 0, direction: left}}"
	)
	for _, c := range []struct {
		entry, sql string
		// forints is what is sent, or empty for a reject.
		forints string
	}{
		{"source_field: AMOUNT", "", ""},
		{"source_field: AMOUNT, transform: custom_expression", "", ""},
		{"source_field: AMOUNT, transform: " + negated, "", ""},
		{"source_field: TOTAL", computed, ""},
		{"source_field: AMOUNT, transform: " + asStored, "", "4500.0000"},
		{"source_field: AMOUNT, transform: [" + negated + ", " + asStored + "]", "", "-4500.0000"},
		{"source_field: TOTAL, transform: " + asStored, computed, "4500.0000"},
		{"source_field: TOTAL, transform: " + asItIs, computed, "45.0000"},
	} {
		preview := l.DryRun(l.Define(pricesYAML, "  - {target_field: AMOUNT, "+c.entry+"}", c.sql)).Preview
		if c.forints == "" {
			assert.Equal(t, map[string]string{"HUF": mapping.CodeCurrencyDecimals}, harness.Causes(preview.Rejects), c.entry)
		} else if assert.Empty(t, preview.Rejects, c.entry) {
			for _, f := range preview.Samples[1].Fields {
				if f.TargetField == "AMOUNT" {
					assert.Equal(t, c.forints, f.Result, c.entry)
				}
			}
		}
	}
}
