package migrationtest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestARerunSendsOnlyWhatIsNotLoaded(t *testing.T) {
	l := newLandscape(t, 3)
	l.update(l.ecc, "KNA1", sim.Row{"KUNNR": secondCustomer}, sim.Row{"LAND1": "XX"})
	first := l.dryRun(l.customers())
	assert.True(t, first.preview.Ledger.New)
	requireMatch(t, first.complete(), spec.Counts{Loaded: 2, Rejected: 1})

	l.update(l.ecc, "KNA1", sim.Row{"KUNNR": secondCustomer}, sim.Row{"LAND1": "US"})
	second := l.dryRun(l.customers())
	assert.Equal(t, spec.LedgerNote{Location: second.section.Location()}, second.preview.Ledger)
	requireMatch(t, second.complete(), spec.Counts{Loaded: 1, Skipped: 2})
	requireMatch(t, l.migrate(l.customers()), spec.Counts{Skipped: 3})
	assert.Equal(t, 4, l.s4.Calls(createPartner))
	assert.Equal(t, 3, l.s4.Count("BUT000"))
}

func TestANewNameANewCycleOrALostLedgerLoadsNothingTwice(t *testing.T) {
	t.Parallel()
	for _, f := range []form{tableForm, knownKey, assignedKey} {
		t.Run(f.name, func(t *testing.T) {
			l := newLandscape(t, 2)
			l.migrate(f.define(l))
			rejectsAll := func(def spec.Definition) {
				preview := l.dryRun(def).preview
				require.Equal(t, spec.Counts{Selected: 2, Rejected: 2}, preview.Counts)
				assert.Equal(t, readback.CodeInTarget, preview.Rejects[0].Code)
			}
			renamed, recycled := f.define(l), f.define(l)
			renamed.Name, recycled.Cycle = "renamed", "mock2"
			rejectsAll(renamed)
			rejectsAll(recycled)
			l.newHome()
			rejectsAll(f.define(l))
		})
	}
}

func TestARerunReportsWhatHasChangedOrGoneAndDoesNotSendIt(t *testing.T) {
	l := newLandscape(t, 3)
	l.migrate(l.customers())
	loaded := l.s4.Rows("BUT000")
	l.update(l.ecc, "KNA1", sim.Row{"KUNNR": firstCustomer}, sim.Row{"NAME1": "Renamed"})
	l.remove(l.ecc, "KNA1", sim.Row{"KUNNR": secondCustomer})

	r := l.dryRun(l.customers())
	assert.Equal(t, spec.Delta{
		Changed: spec.Keys{Count: 1, Examples: []string{firstCustomer}}, Gone: spec.Keys{Count: 1, Examples: []string{secondCustomer}},
	}, r.preview.Delta)
	assert.Len(t, r.preview.Warnings, 2)
	requireMatch(t, r.complete(), spec.Counts{Skipped: 2})
	assert.Equal(t, loaded, l.s4.Rows("BUT000"))
}

func TestARerunSendsChangedObjectsWhereTheFunctionIsRepeatable(t *testing.T) {
	l := newLandscape(t, 3)
	l.migrate(l.materials())
	changed := sim.Row{"MATNR": secondMaterial, "SPRAS": "D"}
	l.update(l.ecc, "MAKT", changed, sim.Row{"MAKTX": "Geändert"})

	r := l.dryRun(l.materials())
	assert.Equal(t, spec.Delta{Resent: spec.Keys{Count: 1, Examples: []string{secondMaterial}}}, r.preview.Delta)
	requireMatch(t, r.complete(), spec.Counts{Loaded: 1, Skipped: 2})
	assert.Equal(t, []string{"Geändert"}, values(where(l.s4.Rows("MAKT"), changed), "MAKTX"))
	assert.Equal(t, 4, l.s4.Calls(commit))
}

func TestARepeatableFunctionMovesNoObjectToAnotherKey(t *testing.T) {
	l := newLandscape(t, 2)
	l.migrate(l.materials())
	l.remove(l.ecc, "MARA", sim.Row{"MATNR": secondMaterial})
	for key, code := range map[string]string{"NEW": "target_key_changed", secondMaterial: "duplicate_target_key"} {
		r := l.dryRun(l.correct(l.materials(), spec.Correction{Key: firstMaterial, Field: "MATNR", From: firstMaterial, To: key}))
		assert.Equal(t, map[string]string{firstMaterial: code}, causes(r.preview.Rejects))
	}
}

func TestARefreshedTargetIsReportedBeforeApprovalAndNeverMatches(t *testing.T) {
	l := newLandscape(t, 2)
	l.migrate(l.customers())
	number := l.s4.Rows("BUT000")[0]["PARTNER"]
	l.replaceTarget(sim.Options{Kind: "s4"})
	l.put(l.s4, "BUT000", sim.Row{"PARTNER": number, "BPEXT": "ANOTHER"})

	r := l.dryRun(l.customers())
	assert.Equal(t, 2, r.preview.Delta.NotInTarget.Count)
	assert.Contains(t, r.preview.Warnings[0], "new cycle")
	assert.Equal(t, spec.Mismatch, r.complete().Reconciliation.Status)
}

// narrowItems has one item whose text is too long for the target.
func narrowItems(l *landscape) spec.Definition {
	l.defineItems(l.ecc, field("TEXT", "CHAR", 20))
	l.defineItems(l.s4, field("TEXT", "CHAR", 5))
	l.put(l.ecc, "ZITEMS", sim.Row{"ID": "A", "TEXT": "far too long"}, sim.Row{"ID": "B", "TEXT": "fine"})
	return l.define(itemsYAML)
}

func textOfA(from, to string) spec.Correction {
	return spec.Correction{Key: "A", Field: "TEXT", From: from, To: to}
}

func TestAnApprovedCorrectionLastsAcrossReruns(t *testing.T) {
	l := newLandscape(t, 0)
	def := narrowItems(l)
	corrected := l.correct(def, textOfA("far too long", "short"))
	assert.Equal(t, spec.Corrections{Applied: 1, Examples: []spec.Correction{textOfA("far too long", "short")}}, l.dryRun(corrected).preview.Corrections)
	requireMatch(t, l.migrate(def), spec.Counts{Loaded: 1, Rejected: 1})
	requireMatch(t, l.migrate(corrected), spec.Counts{Loaded: 1, Skipped: 1})
	assert.Equal(t, []string{"short", "fine"}, values(l.s4.Rows("ZITEMS"), "TEXT"))

	for _, again := range []spec.Definition{def, corrected} {
		r := l.dryRun(again)
		assert.Equal(t, spec.Corrections{Applied: 1, Earlier: 1}, r.preview.Corrections)
		assert.Zero(t, r.preview.Delta)
		requireMatch(t, r.complete(), spec.Counts{Skipped: 2})
	}
}

func TestASecondEditOfOneRejectsFileReplacesTheFirst(t *testing.T) {
	l := newLandscape(t, 0)
	def := narrowItems(l)
	firstTry := l.correct(def, textOfA("far too long", "too long"))
	requireMatch(t, l.migrate(firstTry), spec.Counts{Loaded: 1, Rejected: 1})
	requireMatch(t, l.migrate(l.correct(def, textOfA("far too long", "short"))), spec.Counts{Loaded: 1, Skipped: 1})
	assert.Equal(t, []string{"short", "fine"}, values(l.s4.Rows("ZITEMS"), "TEXT"))

	for _, again := range []spec.Definition{def, firstTry} {
		preview := l.dryRun(again).preview
		assert.Zero(t, preview.Delta)
		assert.Empty(t, preview.Warnings)
	}
}

func TestACorrectionDoesNotApplyOnceTheSourceHasAnotherValue(t *testing.T) {
	l := newLandscape(t, 0)
	def := l.correct(narrowItems(l), textOfA("far too long", "short"))
	l.update(l.ecc, "ZITEMS", sim.Row{"ID": "A"}, sim.Row{"TEXT": "fixed"})
	r := l.dryRun(def)
	assert.Equal(t, []string{"A"}, r.preview.Corrections.Outdated.Examples)
	assert.Contains(t, strings.Join(r.preview.Warnings, ""), "will not be applied")
	r.complete()
	assert.Equal(t, []string{"fixed", "fine"}, values(l.s4.Rows("ZITEMS"), "TEXT"))
}
