package load_test

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// The first of five partners proves that commits work. From the second on, each one's commit is opened ahead.
const (
	thirdCustomer  = "0000100003"
	fourthCustomer = "0000100004"
)

// duringThirdPost calls a hook once the ledger has the commit of the fourth partner as open.
func duringThirdPost(r *harness.Run, hook func() sim.Fault) {
	harness.OnCall(r.S4, harness.PostPartner, 3, func() sim.Fault {
		assert.Eventually(r.T, func() bool { return r.Entry(fourthCustomer).State == ledger.Committing }, time.Minute, time.Millisecond)
		return hook()
	})
}

func TestACommitThatWasOpenedAheadAndNotSentLeavesNothingToWaitFor(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(cancel func()) sim.Fault{
		"cancelled":   func(cancel func()) sim.Fault { cancel(); return sim.Fault{} },
		"answer lost": func(func()) sim.Fault { return sim.Fault{DropAnswer: true} },
	} {
		t.Run(name, func(t *testing.T) {
			l := harness.New(t, 5)
			r := l.DryRun(harness.LongSettle(l.Partners())).BeginLoad()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			duringThirdPost(r, func() sim.Fault { return end(cancel) })
			require.Error(t, r.LoadBatch(ctx, 0))
			assert.NotEmpty(t, r.Entry(harness.SecondCustomer).ReturnedKeys)
			assert.Empty(t, r.Entry(fourthCustomer).Open)

			harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: 5})
			assert.Equal(t, 5, l.S4.Calls(harness.PostPartner))
		})
	}
}

func TestAPlanThatIsRetiredSendsOnlyTheCommitsThatItHasOpened(t *testing.T) {
	l := harness.New(t, 5)
	r := l.DryRun(harness.LongSettle(l.Partners())).BeginLoad()
	duringThirdPost(r, func() sim.Fault {
		assert.NoError(t, r.Ledger().Retire(t.Context(), r.Plan.ID))
		return sim.Fault{}
	})
	require.Error(t, r.LoadBatch(t.Context(), 0))
	for _, key := range []system.Key{thirdCustomer, fourthCustomer} {
		assert.NotEmpty(t, r.Entry(key).ReturnedKeys, key)
	}
	harness.RequireMatch(t, r.Reconcile(), spec.Counts{Loaded: 4, Pending: 1})
	harness.RequireMatch(t, l.Migrate(l.Partners()), spec.Counts{Loaded: 1, Skipped: 4})
	assert.Equal(t, 5, l.S4.Calls(harness.PostPartner))
}

func TestAnOvertakenAttemptDoesNotSendTheCommitThatItHasOpenedAhead(t *testing.T) {
	l := harness.New(t, 5)
	r := l.DryRun(harness.ShortSettle(l.Partners()))
	overtaken := make(chan error, 1)
	var stalled atomic.Bool
	r.BeginLoadThrough(func(inner system.Writer) system.Writer {
		return stalling{inner, func() {
			// The attempt stands still before its fourth request, until another one has loaded the batch.
			if l.S4.Count("BUT000") == 3 && stalled.CompareAndSwap(false, true) {
				overtaken <- r.LoadBatch(t.Context(), 0)
			}
		}}
	})
	require.Error(t, r.LoadBatch(t.Context(), 0))
	require.NoError(t, <-overtaken)
	harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: 5})
	assert.Equal(t, 5, l.S4.Count("BUT000"))
}

// stalling calls stall before each unit of work.
type stalling struct {
	system.Writer
	stall func()
}

func (w stalling) Begin(ctx context.Context) (system.Unit, error) {
	w.stall()
	return w.Writer.Begin(ctx)
}

func TestARefusalOrAPauseDoesNotDisturbTheCommitThatIsOpenedAhead(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		fault  sim.Fault
		counts spec.Counts
	}{
		"refused":           {sim.Fault{Return: &sim.Message{Type: "E", ID: "ZZ", Number: "001", Text: "Not this one"}}, spec.Counts{Loaded: 4, Rejected: 1}},
		"locked":            {sim.Fault{Return: &sim.Message{Type: "E", ID: "R1", Number: "086", Text: "Locked"}}, spec.Counts{Loaded: 5}},
		"too many requests": {sim.Fault{Status: http.StatusTooManyRequests, RetryAfter: time.Millisecond}, spec.Counts{Loaded: 5}},
	} {
		t.Run(name, func(t *testing.T) {
			l := harness.New(t, 5)
			r := l.DryRun(harness.LongSettle(l.Partners())).BeginLoad()
			duringThirdPost(r, func() sim.Fault { return test.fault })
			require.NoError(t, r.LoadBatch(t.Context(), 0))
			audit := r.Reconcile()
			harness.RequireMatch(t, audit, test.counts)
			assert.Zero(t, audit.Reconciliation.Unanswered.Count)
			assert.Equal(t, test.counts.Loaded+1, l.S4.Calls(harness.PostPartner))
		})
	}
}
