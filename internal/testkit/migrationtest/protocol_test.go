package migrationtest

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// form is one way in which objects reach the target.
type form struct {
	name     string
	define   func(*landscape) spec.Definition
	function string
	table    string
}

var (
	tableForm   = form{"table form", (*landscape).ratesInTwos, "Z_LOAD_ZRATES", "ZRATES"}
	knownKey    = form{"known key", (*landscape).banks, createBank, "BNKA"}
	repeatable  = form{"repeatable", (*landscape).materials, saveMaterial, "MARA"}
	assignedKey = form{"assigned key", (*landscape).customers, createPartner, "BUT000"}
	noReference = form{"assigned key without reference", (*landscape).customersWithoutReference, createPartner, "BUT000"}
	forms       = []form{tableForm, knownKey, repeatable, assignedKey, noReference}
)

func (l *landscape) ratesInTwos() spec.Definition {
	def := l.rates()
	def.BatchSize = 2
	return def
}

// soon makes the wait for an unanswered commit short. On a busy machine a sound
// commit may then time out too, so tests that use it do not count calls.
func soon(def spec.Definition) spec.Definition {
	def.Timeouts.Commit = spec.Duration(time.Second)
	def.Timeouts.Settle = spec.Duration(100 * time.Millisecond)
	return def
}

// patient makes that wait longer than any test.
func patient(def spec.Definition) spec.Definition {
	def.Timeouts.Settle = spec.Duration(time.Hour)
	return def
}

// landing returns a commit that gets no answer, and a function that lets it land and waits for its row.
func (l *landscape) landing(table string) (sim.Fault, func()) {
	gate := make(chan struct{})
	return sim.Fault{LandWhen: gate}, func() {
		before := l.s4.Count(table)
		close(gate)
		assert.Eventually(l.t, func() bool { return l.s4.Count(table) > before }, time.Minute, time.Millisecond)
	}
}

func TestALostCallLoadsEachObjectOnce(t *testing.T) {
	t.Parallel()
	for _, f := range forms {
		t.Run(f.name, func(t *testing.T) {
			l := newLandscape(t, 4)
			r := l.dryRun(soon(f.define(l))).approve()
			for _, loss := range []struct {
				function string
				fault    sim.Fault
			}{
				{f.function, sim.Fault{DropRequest: true}},
				{f.function, sim.Fault{DropAnswer: true}},
				{commit, sim.Fault{DropRequest: true}},
			} {
				failCall(l.s4, loss.function, 1, loss.fault)
				err := r.attempt()
				require.Error(t, err)
				require.False(t, fault.IsPermanent(err), err)
				require.Zero(t, l.s4.Count(f.table))
			}
			failCall(l.s4, commit, 1, sim.Fault{DropAnswer: true})
			require.ErrorContains(t, r.attempt(), "a commit got no answer")
			require.NotZero(t, l.s4.Count(f.table))

			requireMatch(t, r.complete(), spec.Counts{Loaded: 4})
			assert.Equal(t, 4, l.s4.Count(f.table))
		})
	}
}

func TestACommitThatLandsWithinSettleIsNotSentAgain(t *testing.T) {
	t.Parallel()
	for _, f := range forms {
		t.Run(f.name, func(t *testing.T) {
			l := newLandscape(t, 4)
			r := l.dryRun(patient(f.define(l))).approve()
			late, land := l.landing(f.table)
			failCall(l.s4, commit, 2, late)
			require.Error(t, r.attempt())

			// It lands only after a look has missed it.
			failCall(l.s4, readTable, 1, sim.Fault{BeforeAnswer: land})
			requireMatch(t, r.complete(), spec.Counts{Loaded: 4})
			assert.Equal(t, 4, l.s4.Count(f.table))
			assert.Zero(t, r.reconcile().Reconciliation.Unanswered.Count, "a repeat would have left the first commit open")
		})
	}
}

func TestACommitThatLandsBeyondSettleShowsAsADuplicate(t *testing.T) {
	t.Parallel()
	for _, f := range []form{assignedKey, noReference} {
		t.Run(f.name, func(t *testing.T) {
			l := newLandscape(t, 3)
			r := l.dryRun(soon(f.define(l)))
			late, land := l.landing(f.table)
			failCall(l.s4, commit, 2, late)
			assert.Equal(t, []string{secondCustomer}, r.complete().Reconciliation.Unanswered.Examples)

			land()
			for _, audit := range []spec.Audit{r.reconcile(), l.migrate(soon(f.define(l)))} {
				assert.Equal(t, spec.PartialMatch, audit.Reconciliation.Status)
				assert.Equal(t, []string{secondCustomer}, audit.Reconciliation.Duplicated.Examples)
			}
			assert.Equal(t, 4, l.s4.Count(f.table))
		})
	}
}

func TestALateCommitUnderAKnownKeyIsLoadedAlthoughItsRepeatWasRefused(t *testing.T) {
	l := newLandscape(t, 1)
	r := l.dryRun(soon(l.banks())).approve()
	late, land := l.landing("BNKA")
	failCall(l.s4, commit, 1, late)
	require.Error(t, r.attempt())

	onCall(l.s4, createBank, 1, func() sim.Fault { land(); return sim.Fault{} })
	require.NoError(t, r.attempt())
	require.Equal(t, ledger.Rejected, r.entry("DE/99000001").State)
	requireMatch(t, r.reconcile(), spec.Counts{Loaded: 1})
}

func TestReconciliationWaitsForARepeatThatMayStillLandInTime(t *testing.T) {
	l := newLandscape(t, 1)
	r := l.dryRun(soon(l.customers())).approve()
	first, landFirst := l.landing("BUT000")
	failCall(l.s4, commit, 1, first)
	require.Error(t, r.attempt())
	failCall(l.s4, commit, 1, sim.Fault{LandWhen: make(chan struct{})})
	require.Error(t, r.attempt())
	landFirst()

	r.plan.Definition = patient(r.plan.Definition)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err := r.reconcileWithin(ctx)
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestANumberThatWentToAnotherDocumentIsNotTakenForTheLostOne(t *testing.T) {
	l := newLandscape(t, 2)
	r := l.dryRun(soon(l.customers())).approve()
	failCall(l.s4, commit, 2, sim.Fault{DropRequest: true})
	require.Error(t, r.attempt())
	number := r.entry(secondCustomer).Latest().TargetKey[0]
	l.put(l.s4, "BUT000", sim.Row{"PARTNER": number, "TYPE": "2", "BPEXT": "ANOTHER", "NAME_ORG1": "Another firm"})

	requireMatch(t, r.complete(), spec.Counts{Loaded: 2})
	assert.NotEqual(t, number, r.entry(secondCustomer).Saved.TargetKey[0])
	assert.Equal(t, []string{firstCustomer, "ANOTHER", secondCustomer}, values(l.s4.Rows("BUT000"), "BPEXT"))
}

func TestARefusalRejectsThatObjectAloneAndARerunLoadsIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		function string
		fault    sim.Fault
		code     string
	}{
		"failed update": {commit, sim.Fault{FailUpdate: true}, "S& 150"},
		"type A":        {createPartner, sim.Fault{Return: &sim.Message{Type: "A", ID: "ZZ", Number: "001", Text: "Terminated"}}, "ZZ 001"},
		"type E":        {createPartner, sim.Fault{Return: &sim.Message{Type: "E", ID: "ZZ", Number: "002", Text: "Not allowed"}}, "ZZ 002"},
		"dump":          {createPartner, sim.Fault{Dump: "COMPUTE_INT_ZERODIVIDE"}, "COMPUTE_INT_ZERODIVIDE"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLandscape(t, 3)
			failCall(l.s4, c.function, 2, c.fault)
			audit := l.migrate(l.customers())
			requireMatch(t, audit, spec.Counts{Loaded: 2, Rejected: 1})
			assert.Equal(t, map[string]string{secondCustomer: c.code}, causes(audit.Rejects))
			assert.Zero(t, audit.Reconciliation.Unanswered.Count)
			assert.Equal(t, 3, l.s4.Calls(createPartner), "a refusal is not retried")
			assert.NotContains(t, values(l.s4.Rows("BUT000"), "BPEXT"), secondCustomer, "the next commit must not save refused work")

			requireMatch(t, l.migrate(l.customers()), spec.Counts{Loaded: 1, Skipped: 2})
			assert.Equal(t, 3, l.s4.Count("BUT000"))
		})
	}
}

func TestADumpInACommitStopsTheLoadAndARerunCompletesIt(t *testing.T) {
	l := newLandscape(t, 3)
	failCall(l.s4, commit, 2, sim.Fault{Dump: "SYSTEM_FAILURE"})
	r := l.dryRun(soon(l.customers())).approve()
	require.ErrorContains(t, r.attempt(), "SYSTEM_FAILURE")
	requireMatch(t, r.reconcile(), spec.Counts{Loaded: 1, Pending: 2})
	requireMatch(t, l.migrate(soon(l.customers())), spec.Counts{Loaded: 2, Skipped: 1})
	assert.Equal(t, 3, l.s4.Count("BUT000"))
}

func TestARefusedBatchIsSplitOrFailsWhole(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		split  bool
		counts spec.Counts
	}{
		"split": {true, spec.Counts{Loaded: 9, Rejected: 1}},
		"whole": {false, spec.Counts{Loaded: 5, Rejected: 5}},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLandscape(t, 10)
			def := l.rates()
			def.BatchSize, def.SplitFailedBatches = 5, &c.split
			l.s4.Intercept(func(call sim.Call) sim.Fault {
				if call.Function == "Z_LOAD_ZRATES" && len(where(call.Table("ROWS"), sim.Row{"RATE_ID": rateID(3)})) > 0 {
					return sim.Fault{Return: &sim.Message{Type: "E", ID: "ZZ", Number: "001", Text: "Not this one"}}
				}
				return sim.Fault{}
			})
			requireMatch(t, l.migrate(def), c.counts)
			assert.Equal(t, c.counts.Loaded, l.s4.Count("ZRATES"))
			assert.NotContains(t, values(l.s4.Rows("ZRATES"), "RATE_ID"), rateID(3))
		})
	}
}

func TestAFailedUpdateOfABatchLosesNoRow(t *testing.T) {
	l := newLandscape(t, 6)
	failCall(l.s4, commit, 1, sim.Fault{FailUpdate: true})
	requireMatch(t, l.migrate(l.rates()), spec.Counts{Loaded: 6})
	assert.Equal(t, l.ecc.Rows("ZRATES"), l.s4.Rows("ZRATES"))
}

func TestALockedObjectIsRetriedAndAppliedOnce(t *testing.T) {
	l := newLandscape(t, 2)
	release, err := l.s4.HoldLock("MARA", firstMaterial, time.Hour)
	require.NoError(t, err)
	var tries atomic.Int64
	l.s4.Intercept(func(call sim.Call) sim.Fault {
		if call.Function == saveMaterial && call.Structure("HEADDATA")["MATERIAL_LONG"] == firstMaterial && tries.Add(1) == 3 {
			assert.Equal(t, []string{secondMaterial}, values(l.s4.Rows("MARA"), "MATNR"), "a lock holds up no other object")
			release()
		}
		return sim.Fault{}
	})
	requireMatch(t, l.migrate(l.materials()), spec.Counts{Loaded: 2})
	assert.EqualValues(t, 3, tries.Load())
	assert.Equal(t, 2, l.s4.Calls(commit))
}

func TestALockThatOutlastsItsTimeoutRejects(t *testing.T) {
	l := newLandscape(t, 2)
	_, err := l.s4.HoldLock("MARA", firstMaterial, time.Hour)
	require.NoError(t, err)
	def := l.materials()
	def.Timeouts.Lock = spec.Duration(time.Millisecond)
	audit := l.migrate(def)
	requireMatch(t, audit, spec.Counts{Loaded: 1, Rejected: 1})
	assert.Equal(t, map[string]string{firstMaterial: "M3 022"}, causes(audit.Rejects))
}

func TestAStatelessTargetStopsTheLoadAtItsFirstCommit(t *testing.T) {
	t.Parallel()
	for _, f := range forms {
		t.Run(f.name, func(t *testing.T) {
			l := newLandscapeWith(t, 4, sim.Options{Kind: "s4", Stateless: true})
			r := l.dryRun(patient(f.define(l))).approve()
			err := r.attempt()
			require.ErrorContains(t, err, "stateless")
			assert.True(t, fault.IsPermanent(err))
			assert.Equal(t, 1, l.s4.Calls(commit))
			audit := r.reconcile()
			assert.Equal(t, spec.Counts{Selected: 4, Pending: 4}, audit.Counts)
			assert.Equal(t, spec.Mismatch, audit.Reconciliation.Status)

			l.replaceTarget(sim.Options{Kind: "s4"})
			requireMatch(t, l.migrate(patient(f.define(l))), spec.Counts{Loaded: 4})
		})
	}
}

func TestAStatelessTargetStopsAChangeToObjectsThatExist(t *testing.T) {
	l := newLandscapeWith(t, 2, sim.Options{Kind: "s4", Stateless: true, Generate: 2})
	l.update(l.ecc, "MARA", sim.Row{"MATNR": secondMaterial}, sim.Row{"GROES": "changed"})
	r := l.dryRun(l.materials()).approve()
	require.Equal(t, 2, r.preview.Existing)

	// The first material is equal already, so its commit proves nothing.
	err := r.attempt()
	require.ErrorContains(t, err, "stateless")
	require.ErrorContains(t, err, "GROES")
	assert.Equal(t, spec.Counts{Selected: 2, Loaded: 1, Pending: 1}, r.reconcile().Counts)
}

func TestAnOvertakenAttemptCommitsNothingMore(t *testing.T) {
	t.Parallel()
	for _, f := range []form{tableForm, assignedKey, noReference} {
		for _, stalledIn := range []string{f.function, commit} {
			t.Run(f.name+" in "+stalledIn, func(t *testing.T) {
				l := newLandscape(t, 2)
				r := l.dryRun(patient(f.define(l))).approve()
				onCall(l.s4, stalledIn, 1, func() sim.Fault {
					return sim.Fault{BeforeAnswer: func() { assert.NoError(t, r.attempt()) }}
				})
				_, err := r.loader.Batch(t.Context(), 0)
				require.ErrorIs(t, err, ledger.ErrOvertaken)
				requireMatch(t, r.reconcile(), spec.Counts{Loaded: 2})
				assert.Equal(t, 2, l.s4.Count(f.table))
			})
		}
	}
}

func TestAttemptsThatRaceLoadEachObjectOnce(t *testing.T) {
	l := newLandscape(t, 20)
	r := l.dryRun(patient(l.customersWithoutReference())).approve()
	var attempts sync.WaitGroup
	for range 4 {
		attempts.Go(func() {
			for batch := range r.plan.Batches {
				if _, err := r.loader.Batch(t.Context(), batch); err != nil {
					assert.ErrorIs(t, err, ledger.ErrOvertaken)
				}
			}
		})
	}
	attempts.Wait()
	requireMatch(t, r.complete(), spec.Counts{Loaded: 20})
	assert.Equal(t, 20, l.s4.Count("BUT000"))
}

func TestAPlanThatIsRetiredInMidCallDoesNotCommit(t *testing.T) {
	l := newLandscape(t, 3)
	r := l.dryRun(l.customers()).approve()
	failCall(l.s4, createPartner, 2, sim.Fault{BeforeAnswer: func() { assert.NoError(t, r.section.Retire(t.Context(), r.plan.ID)) }})
	require.ErrorIs(t, r.attempt(), ledger.ErrRetired)
	requireMatch(t, r.reconcile(), spec.Counts{Loaded: 1, Pending: 2})
	assert.Equal(t, 1, l.s4.Calls(commit))
}

func TestACancelledAttemptRecordsTheCommitThatItHasSent(t *testing.T) {
	l := newLandscape(t, 3)
	r := l.dryRun(l.customers()).approve()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	failCall(l.s4, commit, 1, sim.Fault{BeforeAnswer: cancel})
	_, err := r.loader.Batch(ctx, 0)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, ledger.Loaded, r.entry(firstCustomer).State)
	requireMatch(t, r.reconcile(), spec.Counts{Loaded: 1, Pending: 2})
}

func TestAnObjectThatAppearsAfterTheDryRunIsNotSent(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		form
		key string
		row sim.Row
	}{
		{tableForm, rateID(2), sim.Row{"RATE_ID": rateID(2)}},
		{knownKey, "DE/99000001", sim.Row{"BANKS": "DE", "BANKL": "99000001"}},
		{assignedKey, secondCustomer, sim.Row{"PARTNER": "0000000007", "BPEXT": secondCustomer}},
	} {
		t.Run(c.name, func(t *testing.T) {
			l := newLandscape(t, 3)
			r := l.dryRun(c.define(l))
			l.put(l.s4, c.table, c.row)
			audit := r.complete()
			requireMatch(t, audit, spec.Counts{Loaded: 2, Rejected: 1})
			assert.Equal(t, map[string]string{c.key: readback.CodeInTarget}, causes(audit.Rejects))
			assert.Equal(t, 3, l.s4.Count(c.table))
		})
	}
}
