package reconcile_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/resolve"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

var releaseFirst = resolve.Request{Action: spec.ActionRelease, Keys: []system.Key{harness.FirstCustomer}, By: "the test", Reason: "a test"}

func TestNothingIsReleasedWhileACommitMayStillBeSaved(t *testing.T) {
	l := harness.New(t, 1)
	r := l.DryRun(l.Customers())
	r.Complete()
	l.Remove(l.S4, "BUT000", sim.Row{"BPEXT": harness.FirstCustomer})
	// An earlier commit of the object got no answer. Its sender had a long settle time.
	entry := r.Entry(harness.FirstCustomer)
	unanswered := *entry.Saved
	unanswered.Deadline, unanswered.Settle = time.Now().Add(-time.Hour), spec.Duration(2*time.Hour)
	entry.Open = append(entry.Open, unanswered)
	require.NoError(t, r.Ledger().Save(t.Context(), entry))

	result, err := l.Env.Resolve(t.Context(), r.Plan.ID, releaseFirst)

	require.NoError(t, err)
	require.Len(t, result.Refused, 1)
	assert.Contains(t, result.Refused[0].Text, "may still save it")
	assert.Equal(t, ledger.Loaded, r.Entry(harness.FirstCustomer).State)
}

func TestNothingIsReleasedWhileARunIsLoading(t *testing.T) {
	l := harness.New(t, 1)
	first := l.DryRun(l.Customers())
	first.Complete()
	l.Remove(l.S4, "BUT000", sim.Row{"BPEXT": harness.FirstCustomer})
	second := l.DryRun(l.Customers()).BeginLoad()

	_, err := l.Env.Resolve(t.Context(), first.Plan.ID, releaseFirst)
	require.ErrorIs(t, err, ledger.ErrLoading)
	assert.Equal(t, ledger.Loaded, first.Entry(harness.FirstCustomer).State)

	require.NoError(t, second.EndLoad())
	_, err = l.Env.Resolve(t.Context(), first.Plan.ID, releaseFirst)
	require.NoError(t, err)
	released := first.Entry(harness.FirstCustomer)
	assert.Equal(t, ledger.Entry{Key: released.Key, Generation: released.Generation, State: ledger.Pending}, *released)
}

func TestALostCommitIsInDoubtIfItsPlanIsGone(t *testing.T) {
	l := harness.New(t, 1)
	r := l.DryRun(harness.ShortSettle(l.Customers())).BeginLoad()
	harness.FailCall(l.S4, harness.Commit, 1, sim.Fault{DropAnswer: true})
	require.Error(t, r.Attempt())
	require.NoError(t, r.EndLoad())
	inUse, err := r.Ledger().PlansInUse(t.Context())
	require.NoError(t, err)
	require.Equal(t, []string{r.Plan.ID}, inUse, "prune must keep it")
	require.NoError(t, l.Env.Store.RemoveAll("plans"))

	assert.Equal(t, spec.Counts{Selected: 1, InDoubt: 1}, l.DryRun(l.Customers()).Preview.Counts)
}

func TestALoadThatEndsBeforeItsFirstCommitIsNoMismatch(t *testing.T) {
	l := harness.New(t, 2)

	audit := l.DryRun(l.Customers()).BeginLoad().Reconcile()

	assert.Equal(t, spec.Counts{Selected: 2, Pending: 2}, audit.Counts)
	assert.Equal(t, spec.NothingLoaded, audit.Reconciliation.Status)
}
