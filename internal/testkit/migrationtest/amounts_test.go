package migrationtest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/mapping"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

const codeDecimals = mapping.CodeCurrencyDecimals

// pricesYAML sends an amount to a field that takes real amounts, as a BAPI's does. It serves dry runs only.
// Its entry for the amount is to be appended.
const pricesYAML = `
name: prices
source_system: ecc
source_table: ZITEMS
target_system: s4
target_table: ZITEMS
target_bapi: Z_LOAD_ZPRICES
bapi_table_param: ROWS
field_mapping:`

// euroAndForint has 45.00 in both: 45 euros and 4500 forints.
func euroAndForint(l *landscape, source, target sim.Field) {
	l.defineItems(l.ecc, source, field("WAERS", "CUKY", 5))
	l.defineItems(l.s4, target, field("WAERS", "CUKY", 5))
	l.put(l.ecc, "ZITEMS", sim.Row{"ID": "EUR", "AMOUNT": "45.00", "WAERS": "EUR"}, sim.Row{"ID": "HUF", "AMOUNT": "45.00", "WAERS": "HUF"})
}

func TestAnAmountInForintsGoesToTheBAPIWholeAndIsStoredAsBefore(t *testing.T) {
	l := newLandscape(t, 5)
	l.remove(l.ecc, "BSEG", sim.Row{"BUKRS": "5000"})
	header := where(l.ecc.Rows("BKPF"), sim.Row{"BUKRS": "5000"})[0]
	line := sim.Row{"BUKRS": "5000", "BELNR": header["BELNR"], "GJAHR": header["GJAHR"], "HKONT": "0000100000", "WRBTR": "45.00", "DMBTR": "45.00"}
	l.put(l.ecc, "BSEG", with(line, sim.Row{"BUZEI": "1", "SHKZG": "S"}), with(line, sim.Row{"BUZEI": "2", "SHKZG": "H"}))
	def := l.example("accounting-document")
	def.SourceFilters = []string{"BUKRS = '5000'"}
	sent := make(chan []string, 1)
	l.s4.Intercept(func(call sim.Call) sim.Fault {
		if call.Function == "BAPI_ACC_DOCUMENT_POST" {
			sent <- values(call.Table("CURRENCYAMOUNT"), "CURRENCY", "AMT_DOCCUR")
		}
		return sim.Fault{}
	})
	requireMatch(t, l.migrate(def), spec.Counts{Loaded: 1})
	assert.Equal(t, []string{"HUF|4500.0000", "HUF|-4500.0000"}, <-sent)
	assert.Equal(t, []string{"S|45.00", "H|45.00"}, values(l.s4.Rows("BSEG"), "SHKZG", "WRBTR"))
}

func TestAnAmountWhosePointNobodyHasDecidedOnIsRejectedWhereItMatters(t *testing.T) {
	l := newLandscape(t, 0)
	euroAndForint(l, amount("AMOUNT", 13, 2), amount("AMOUNT", 13, 2))
	require.NoError(t, l.s4.DefineTable("ZPRICES", sim.Field{Name: "MANDT", Type: "CLNT", Key: true},
		sim.Field{Name: "ID", Type: "CHAR", Length: 10, Key: true}, decimal("AMOUNT", "DEC", 23, 4), field("WAERS", "CUKY", 5)))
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
		preview := l.dryRun(l.define(pricesYAML, "  - {target_field: AMOUNT, "+c.entry+"}", c.sql)).preview
		if c.forints == "" {
			assert.Equal(t, map[string]string{"HUF": codeDecimals}, causes(preview.Rejects), c.entry)
		} else if assert.Empty(t, preview.Rejects, c.entry) {
			for _, f := range preview.Samples[1].Fields {
				if f.TargetField == "AMOUNT" {
					assert.Equal(t, c.forints, f.Result, c.entry)
				}
			}
		}
	}
}

func TestAnAmountWithNoKnownCurrencyCannotGoToABAPI(t *testing.T) {
	l := newLandscape(t, 0)
	def := l.example("accounting-document")
	for i, entry := range def.Children[1].FieldMapping {
		if entry.SourceField == "DMBTR" {
			def.Children[1].FieldMapping[i].Transform = entry.Transform[:1]
		}
	}
	assert.Contains(t, findings(l.inspect(def).Validation, spec.CheckTransforms, spec.SeverityError), "local_amounts.DMBTR")
}

func TestACopyBetweenFieldsThatCountOtherwiseIsRejected(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		source, target sim.Field
		rejected       map[string]string
	}{
		"longer":        {amount("AMOUNT", 13, 2), amount("AMOUNT", 23, 2), map[string]string{}},
		"more decimals": {amount("AMOUNT", 13, 2), amount("AMOUNT", 13, 3), map[string]string{"EUR": codeDecimals, "HUF": codeDecimals}},
		"from a number": {decimal("AMOUNT", "DEC", 13, 2), amount("AMOUNT", 13, 2), map[string]string{"HUF": codeDecimals}},
		"from text":     {field("AMOUNT", "CHAR", 13), amount("AMOUNT", 13, 2), map[string]string{"HUF": codeDecimals}},
		"to a number":   {amount("AMOUNT", 13, 2), decimal("AMOUNT", "DEC", 13, 2), map[string]string{"HUF": codeDecimals}},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLandscape(t, 0)
			euroAndForint(l, c.source, c.target)
			assert.Equal(t, c.rejected, causes(l.dryRun(l.define(itemsYAML)).preview.Rejects))
		})
	}
}

func TestACurrencyWithOtherDecimalsInTheTargetKeepsItsRealAmount(t *testing.T) {
	l := newLandscape(t, 0)
	euroAndForint(l, amount("AMOUNT", 13, 2), amount("AMOUNT", 13, 2))
	l.remove(l.s4, "TCURX", sim.Row{"CURRKEY": "HUF"})
	assert.Equal(t, map[string]string{"HUF": codeDecimals}, causes(l.dryRun(l.define(itemsYAML)).preview.Rejects))

	def := l.define(itemsYAML, "field_mapping: [{source_field: AMOUNT, transform: {type: currency_amount, config: {currency_field: WAERS}}}]")
	requireMatch(t, l.migrate(def), spec.Counts{Loaded: 2})
	assert.Equal(t, []string{"45.00", "4500.00"}, values(l.s4.Rows("ZITEMS"), "AMOUNT"))
}
