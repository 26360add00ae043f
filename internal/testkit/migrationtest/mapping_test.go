package migrationtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/mapping"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestFieldsPairByNameThenByDataElementUnlessTheDefinitionSaysOtherwise(t *testing.T) {
	l := newLandscape(t, 0)
	text := func(name, element string) sim.Field {
		return sim.Field{Name: name, Type: "CHAR", Length: 10, DataElement: element}
	}
	l.defineItems(l.ecc, text("SAME", "ZA"), text("OLD", "ZB"), text("FROM1", "ZC"), text("FROM2", "ZC"), text("SECRET", "ZD"), text("OTHER", "ZE"), text("BETTER", "ZF"))
	l.defineItems(l.s4, text("SAME", "ZX"), text("NEW", "ZB"), text("TO", "ZC"), text("SECRET", "ZD"), text("OTHER", "ZE"), text("FIXED", "ZG"))
	l.put(l.ecc, "ZITEMS", sim.Row{"ID": "A", "SAME": "same", "OLD": "old", "FROM1": "1", "FROM2": "2", "SECRET": "secret", "OTHER": "other", "BETTER": "better"})
	def := l.define(itemsYAML, `field_mapping:
  - {source_field: SECRET, skip: true}
  - {source_field: BETTER, target_field: OTHER}
  - {value: "010", target_field: FIXED}
  - {source_field: OLD, transform: uppercase}`)

	part := l.inspect(def).Mapping.Parts[0]
	var pairs []string
	for _, f := range part.Fields {
		pairs = append(pairs, fmt.Sprintf("%s>%s %s", f.SourceField, f.TargetField, f.MatchedBy))
	}
	assert.Equal(t, []string{"MANDT>MANDT name", "ID>ID name", "SAME>SAME name", "OLD>NEW definition", "BETTER>OTHER definition", ">FIXED definition"}, pairs)
	assert.Equal(t, []string{"FROM1", "FROM2", "SECRET", "OTHER"}, part.UnmappedSource)
	assert.Equal(t, []string{"TO", "SECRET"}, part.UnmappedTarget)
	assert.Equal(t, 55, part.CoveragePercent)
	assert.Contains(t, l.inspect(l.define(itemsYAML)).Mapping.Parts[0].Fields, spec.MappedField{
		SourceField: "OLD", SourceType: "CHAR 10", TargetField: "NEW", BAPIField: "ROWS-NEW", TargetType: "CHAR 10", MatchedBy: spec.ByDataElement,
	})

	requireMatch(t, l.migrate(def), spec.Counts{Loaded: 1})
	assert.Equal(t, []string{"same|OLD|||better|010"}, values(l.s4.Rows("ZITEMS"), "SAME", "NEW", "TO", "SECRET", "OTHER", "FIXED"))
}

// mismatchedItems has a target that holds less than the source, and in other types.
func mismatchedItems(l *landscape) {
	l.defineItems(l.ecc, field("TEXT", "CHAR", 30), field("NUMBER", "CHAR", 8), field("DAY", "CHAR", 10), decimal("WEIGHT", "DEC", 9, 3))
	l.defineItems(l.s4, field("TEXT", "CHAR", 20), field("NUMBER", "NUMC", 6), field("DAY", "DATS", 8), decimal("WEIGHT", "DEC", 5, 2))
}

func TestAValueThatWouldBeDamagedRejectsItsObject(t *testing.T) {
	l := newLandscape(t, 0)
	mismatchedItems(l)
	steel := strings.Repeat("钢", 20)
	l.put(l.ecc, "ZITEMS",
		sim.Row{"ID": "GOOD", "TEXT": steel, "NUMBER": "4711", "DAY": "2024-03-15", "WEIGHT": "-1.500"}, sim.Row{"ID": "EMPTY"},
		sim.Row{"ID": "LONG", "TEXT": steel + "!"}, sim.Row{"ID": "LETTERS", "NUMBER": "47A11"}, sim.Row{"ID": "DIGITS", "NUMBER": "1234567"},
		sim.Row{"ID": "NO DAY", "DAY": "2024-02-30"}, sim.Row{"ID": "PRECISE", "WEIGHT": "1.005"}, sim.Row{"ID": "LARGE", "WEIGHT": "1000"})

	var open []string
	for _, suggestion := range l.inspect(l.define(itemsYAML)).Suggestions {
		if suggestion.Open() {
			open = append(open, suggestion.TargetField+" "+suggestion.Transform.Type)
		}
	}
	assert.Equal(t, []string{"TEXT truncate"}, open)

	audit := l.migrate(l.define(itemsYAML))
	requireMatch(t, audit, spec.Counts{Loaded: 2, Rejected: 6})
	assert.Equal(t, map[string]string{
		"LONG": abap.CodeTooLong, "LETTERS": mapping.CodeWouldLose, "DIGITS": abap.CodeTooLong,
		"NO DAY": abap.CodeNotADate, "PRECISE": abap.CodeTooPrecise, "LARGE": abap.CodeTooLarge,
	}, causes(audit.Rejects))
	assert.Equal(t, []string{"|000000|00000000|0.00", steel + "|004711|20240315|-1.50"}, values(l.s4.Rows("ZITEMS"), "TEXT", "NUMBER", "DAY", "WEIGHT"))
}

func TestLossesThatTheDefinitionAllowsAreCounted(t *testing.T) {
	l := newLandscape(t, 0)
	mismatchedItems(l)
	l.put(l.ecc, "ZITEMS", sim.Row{"ID": "A", "TEXT": "123456", "NUMBER": "47-11"}, sim.Row{"ID": "B", "TEXT": "1234567"}, sim.Row{"ID": "C", "TEXT": "12345"})
	r := l.dryRun(l.define(itemsYAML, `field_mapping:
  - {source_field: TEXT, transform: {type: truncate, config: {max_length: 5}}}
  - {source_field: NUMBER, transform: {type: numc_pad, config: {target_length: 6}}}`))
	assert.Equal(t, []spec.Loss{{Field: "NUMBER", Count: 1}, {Field: "TEXT", Count: 2}}, r.preview.Losses)
	assert.Contains(t, r.preview.Samples[0].Fields, spec.SampleField{SourceField: "NUMBER", Source: "47-11", TargetField: "NUMBER", Result: "004711"})
	requireMatch(t, r.complete(), spec.Counts{Loaded: 3})
}

func TestUnitsAreFoundByTheirISOCode(t *testing.T) {
	l := newLandscape(t, 0)
	l.put(l.ecc, "T006", sim.Row{"MSEHI": "FAS", "ISOCODE": "BA"}, sim.Row{"MSEHI": "UR", "ISOCODE": "HUR"})
	for i, unit := range []string{"KAR", "STD", "UR", "", "FAS"} {
		l.put(l.ecc, "ZRATES", sim.Row{"RATE_ID": rateID(i), "MEINS": unit})
	}
	audit := l.migrate(l.example("rates"))
	assert.Equal(t, []string{"CAR", "STD", "H", ""}, values(l.s4.Rows("ZRATES"), "MEINS"))
	assert.Equal(t, map[string]string{rateID(4): mapping.CodeNotInMap}, causes(audit.Rejects))
}

func TestAValueMapFromATableListsWhatItLacks(t *testing.T) {
	l := newLandscape(t, 0)
	l.defineItems(l.s4, field("OLD", "CHAR", 3), field("NEW", "CHAR", 3))
	l.put(l.s4, "ZITEMS", sim.Row{"ID": "1", "OLD": "DE", "NEW": "AT"}, sim.Row{"ID": "2", "OLD": "US", "NEW": "CA"})
	for i, country := range []string{"DE", "US", "FR", "JP", "JP"} {
		l.put(l.ecc, "ZRATES", sim.Row{"RATE_ID": rateID(i), "LAND1": country})
	}
	def := l.define(ratesYAML, `field_mapping:
  - source_field: LAND1
    transform: {type: lookup, config: {from: {system: s4, table: ZITEMS, key: OLD, value: NEW}, mapping: {US: MX}}}`)
	r := l.dryRun(def)
	assert.Equal(t, []spec.MissingValues{{Field: "LAND1", Distinct: 2, Values: []spec.ValueCount{{Value: "JP", Count: 2}, {Value: "FR", Count: 1}}}}, r.preview.MissingValues)
	requireMatch(t, r.complete(), spec.Counts{Loaded: 2, Rejected: 3})
	assert.Equal(t, []string{"AT", "MX"}, values(l.s4.Rows("ZRATES"), "LAND1"))

	l.put(l.s4, "ZITEMS", sim.Row{"ID": "3", "OLD": "DE", "NEW": "CH"})
	assert.Contains(t, findings(l.inspect(def).Validation, spec.CheckTransforms, spec.SeverityError), `maps OLD "DE" to both`)
}

func TestAReferenceThatIsNotLoadedInThisCycleRejectsAndIsNamed(t *testing.T) {
	l := newLandscape(t, 2)
	l.update(l.ecc, "KNA1", sim.Row{"KUNNR": secondCustomer}, sim.Row{"LAND1": "XX"})
	l.migrate(l.customers())
	l.items(field("KUNNR", "CHAR", 10))
	l.put(l.ecc, "ZITEMS", sim.Row{"ID": "A", "KUNNR": firstCustomer}, sim.Row{"ID": "B", "KUNNR": secondCustomer}, sim.Row{"ID": "C"})
	def := l.define(itemsYAML, "field_mapping: [{source_field: KUNNR, transform: {type: xref, config: {migration: customer}}}]")

	otherCycle := def
	otherCycle.Cycle = "mock2"
	assert.Equal(t, 2, l.dryRun(otherCycle).preview.Counts.Rejected)

	audit := l.migrate(def)
	assert.Equal(t, []spec.RejectGroup{{Code: mapping.CodeNotLoaded, Field: "KUNNR", Count: 1, Examples: []spec.Example{
		{Key: "B", Text: "for KUNNR: refers to customer " + secondCustomer + ", which is not loaded in this cycle"},
	}}}, audit.Rejects)
	assert.Equal(t, []string{l.s4.Rows("BUT000")[0]["PARTNER"], ""}, values(l.s4.Rows("ZITEMS"), "KUNNR"))
}

func TestObjectsThatShareAKeyAreAllRejected(t *testing.T) {
	l := newLandscape(t, 0)
	l.items(field("TEXT", "CHAR", 10))
	l.put(l.ecc, "ZITEMS", sim.Row{"ID": "A", "TEXT": "x"}, sim.Row{"ID": "a", "TEXT": "y"}, sim.Row{"ID": "B", "TEXT": "y"})

	preview := l.dryRun(l.define(itemsYAML, "key_fields: [TEXT]")).preview
	assert.Equal(t, spec.Counts{Selected: 3, Rejected: 2, Pending: 1}, preview.Counts)
	assert.Equal(t, map[string]string{"y": "duplicate_source_key"}, causes(preview.Rejects))

	audit := l.migrate(l.define(itemsYAML, "field_mapping: [{source_field: ID, transform: uppercase}]"))
	assert.Equal(t, map[string]string{"A": "duplicate_target_key", "a": "duplicate_target_key"}, causes(audit.Rejects))
	assert.Equal(t, []string{"B"}, values(l.s4.Rows("ZITEMS"), "ID"))
}

func TestASharedOrBlankLegacyReferenceRejects(t *testing.T) {
	l := newLandscape(t, 4)
	l.update(l.ecc, "KNA1", sim.Row{"KUNNR": secondCustomer}, sim.Row{"SORTL": "C1"})
	l.update(l.ecc, "KNA1", sim.Row{"SORTL": "C3"}, sim.Row{"SORTL": ""})
	def := l.customers()
	def.BAPI.LegacyReference = []string{"BU_SORT1"}
	assert.Equal(t, map[string]string{
		firstCustomer: "duplicate_legacy_reference", secondCustomer: "duplicate_legacy_reference", "0000100003": mapping.CodeNoReference,
	}, causes(l.dryRun(def).preview.Rejects))
}

func TestALegacyReferenceOfZerosRejects(t *testing.T) {
	l := newLandscape(t, 0)
	l.items(field("OLD", "NUMC", 6))
	l.put(l.ecc, "ZITEMS", sim.Row{"ID": "A"}, sim.Row{"ID": "B", "OLD": "1"})
	preview := l.dryRun(l.define(itemsYAML, "bapi: {legacy_reference: OLD}")).preview
	assert.Equal(t, map[string]string{"A": mapping.CodeNoReference}, causes(preview.Rejects))
}

func TestTheDryRunAsksTheTargetAndNeverCommits(t *testing.T) {
	l := newLandscape(t, 6)
	l.update(l.ecc, "BKPF", sim.Row{"BUKRS": "2000"}, sim.Row{"BUDAT": "20190101"})
	def := l.example("accounting-document")
	preview := l.dryRun(def).preview
	assert.Equal(t, spec.TestRun{Tested: 6, Note: "the target has checked 6 of 6 objects, through BAPI_ACC_DOCUMENT_CHECK"}, preview.TestRun)
	assert.Equal(t, spec.Counts{Selected: 6, Rejected: 1, Pending: 5}, preview.Counts)
	require.Len(t, preview.Rejects, 1)
	assert.Regexp(t, `^\w+ \d{3}$`, preview.Rejects[0].Code)
	assert.Contains(t, preview.NotReconciled, "CURRENCYAMOUNT-AMT_DOCCUR")

	def.BAPI.TestSample = 2
	assert.Equal(t, 2, l.dryRun(def).preview.TestRun.Tested)
	assert.Equal(t, 6+2, l.s4.Calls("BAPI_ACC_DOCUMENT_CHECK"))

	assert.Contains(t, l.dryRun(l.customers()).preview.TestRun.Note, createPartner+" has no test run")
	for _, function := range []string{"BAPI_ACC_DOCUMENT_POST", createPartner, commit} {
		assert.Zero(t, l.s4.Calls(function), function)
	}
}

func TestATestRunThatReallyPostsLeavesNothingForALaterCommit(t *testing.T) {
	l := newLandscape(t, 2)
	def := l.materials()
	def.BAPI.TestRun = spec.Parameters{"NO_ROLLBACK_WORK": "X"}
	assert.Equal(t, 2, l.dryRun(def).preview.TestRun.Tested)
	requireMatch(t, l.migrate(l.banks()), spec.Counts{Loaded: 2})
	assert.Zero(t, l.s4.Count("MARA"))

	calls := l.s4.Calls(saveMaterial)
	def.BAPI.CommitsItself = true
	assert.Zero(t, l.dryRun(def).preview.TestRun.Tested)
	assert.Equal(t, calls, l.s4.Calls(saveMaterial), "a function that commits by itself is never called")
}

func TestATestRunOfABatchRejectsTheBadRowAloneAndNoLockedOne(t *testing.T) {
	l := newLandscape(t, 6)
	require.NoError(t, l.s4.DefineTable("ZCHECK", sim.Field{Name: "RATE_ID", Type: "NUMC", Length: 10, Key: true}))
	def := l.define(ratesYAML, withSQL("SELECT RATE_ID FROM zrates"), "bapi: {check_function: Z_LOAD_ZCHECK}")
	l.s4.Intercept(func(call sim.Call) sim.Fault {
		for id, message := range map[string]sim.Message{rateID(2): {Type: "E", ID: "ZZ", Number: "001"}, rateID(5): {Type: "E", ID: "MC", Number: "601"}} {
			if call.Function == "Z_LOAD_ZCHECK" && len(where(call.Table("ROWS"), sim.Row{"RATE_ID": id})) > 0 {
				return sim.Fault{Return: &message}
			}
		}
		return sim.Fault{}
	})
	preview := l.dryRun(def).preview
	assert.Equal(t, map[string]string{rateID(2): "ZZ 001"}, causes(preview.Rejects))
	assert.Equal(t, "the target has checked 5 of 6 objects, through Z_LOAD_ZCHECK; 1 could not be checked because of a lock", preview.TestRun.Note)
}
