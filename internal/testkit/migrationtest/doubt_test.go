package migrationtest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/settle"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// unclear loses the answer to the second customer's commit, and changes that partner before anyone looks.
func unclear(l *landscape, changes sim.Row) *run {
	r := l.dryRun(soon(l.customers())).approve()
	failCall(l.s4, commit, 2, sim.Fault{DropAnswer: true})
	require.Error(l.t, r.attempt())
	l.update(l.s4, "BUT000", sim.Row{"BPEXT": secondCustomer}, changes)

	audit := r.complete()
	require.Equal(l.t, spec.Counts{Selected: 3, Loaded: 2, InDoubt: 1}, audit.Counts)
	require.Equal(l.t, spec.PartialMatch, audit.Reconciliation.Status)
	require.Equal(l.t, []string{secondCustomer}, audit.Reconciliation.InDoubt.Examples)
	require.Equal(l.t, 3, l.s4.Count("BUT000"))
	return r
}

func (r *run) decide(key system.Key, loaded bool, targetKey system.Key) error {
	return settle.Decide(r.t.Context(), r.section, key, ledger.Ruling{Loaded: loaded, By: "Kim"}, targetKey)
}

func TestAnObjectInDoubtIsNotSentByARerun(t *testing.T) {
	l := newLandscape(t, 3)
	doubts, err := settle.InDoubt(t.Context(), unclear(l, sim.Row{"BU_SORT1": "EDITED"}).section)
	require.NoError(t, err)
	require.Len(t, doubts, 1)
	assert.Contains(t, doubts[0].Messages[0].Text, `BU_SORT1: sent "C2", found "EDITED"`)

	rerun := l.dryRun(l.customers())
	assert.Contains(t, rerun.preview.Warnings[0], "1 object in doubt")
	assert.Equal(t, spec.Counts{Selected: 3, Skipped: 2, InDoubt: 1}, rerun.complete().Counts)
	assert.Equal(t, 3, l.s4.Count("BUT000"))
}

func TestADocumentThatDiffersOnlyInItsReferenceIsInDoubt(t *testing.T) {
	l := newLandscape(t, 3)
	r := unclear(l, sim.Row{"BPEXT": "100002"})
	assert.Contains(t, r.entry(secondCustomer).Messages[0].Text, "BPEXT")
}

func TestAnObjectRuledLoadedIsStillCompared(t *testing.T) {
	l := newLandscape(t, 3)
	r := unclear(l, sim.Row{"BU_SORT1": "EDITED"})
	require.ErrorContains(t, r.decide("100002", true, ""), "leading zeros")
	require.ErrorContains(t, r.decide(firstCustomer, true, ""), "is not in doubt")
	require.ErrorContains(t, r.decide(secondCustomer, true, "1000000"), "belongs to object "+firstCustomer)
	require.ErrorContains(t, r.decide(secondCustomer, true, "12345678901"), "key field PARTNER")
	require.NoError(t, r.decide(secondCustomer, true, ""))
	assert.Equal(t, "Kim", r.entry(secondCustomer).Rulings[0].By)
	assert.Equal(t, []string{secondCustomer}, r.reconcile().Reconciliation.Different.Examples)

	l.update(l.s4, "BUT000", sim.Row{"BPEXT": secondCustomer}, sim.Row{"BU_SORT1": "C2"})
	requireMatch(t, r.reconcile(), spec.Counts{Loaded: 3})
}

func TestAnObjectRuledNotLoadedIsSentOnceTheTargetLacksIt(t *testing.T) {
	l := newLandscape(t, 3)
	require.NoError(t, unclear(l, sim.Row{"BU_SORT1": "EDITED"}).decide(secondCustomer, false, ""))
	requireMatch(t, l.migrate(l.customers()), spec.Counts{Skipped: 2, Rejected: 1})

	l.remove(l.s4, "BUT000", sim.Row{"BPEXT": secondCustomer})
	requireMatch(t, l.migrate(soon(l.customers())), spec.Counts{Skipped: 2, Loaded: 1})
	assert.Equal(t, 3, l.s4.Count("BUT000"))
}

func TestAReusedNumberIsInDoubtWithoutALegacyReference(t *testing.T) {
	l := newLandscape(t, 2)
	r := l.dryRun(soon(l.customersWithoutReference())).approve()
	failCall(l.s4, commit, 2, sim.Fault{DropRequest: true})
	require.Error(t, r.attempt())
	l.put(l.s4, "BUT000", sim.Row{"PARTNER": r.entry(secondCustomer).Latest().TargetKey[0], "NAME_ORG1": "Another firm"})
	assert.Equal(t, spec.Counts{Selected: 2, Loaded: 1, InDoubt: 1}, r.complete().Counts)
}

func TestALostChangeThatNoLookCanSeeIsSentAgain(t *testing.T) {
	l := newLandscape(t, 1)
	def := soon(l.materials())
	def.FieldMapping[slices.IndexFunc(def.FieldMapping, func(m spec.FieldMapping) bool { return m.SourceField == "GROES" })].TargetField = ""
	requireMatch(t, l.migrate(def), spec.Counts{Loaded: 1})

	l.update(l.ecc, "MARA", nil, sim.Row{"GROES": "changed"})
	failCall(l.s4, commit, 1, sim.Fault{DropRequest: true})
	requireMatch(t, l.migrate(def), spec.Counts{Loaded: 1})
	assert.Equal(t, []string{"changed"}, values(l.s4.Rows("MARA"), "GROES"))
}

func TestAnOldUnansweredCommitDoesNotHideARefusedChange(t *testing.T) {
	l := newLandscape(t, 1)
	failCall(l.s4, commit, 1, sim.Fault{DropRequest: true})
	requireMatch(t, l.migrate(soon(l.materials())), spec.Counts{Loaded: 1})

	l.update(l.ecc, "MARA", nil, sim.Row{"MATKL": "UNKNOWN"})
	assert.Equal(t, spec.Counts{Selected: 1, Rejected: 1}, l.migrate(l.materials()).Counts)
}
