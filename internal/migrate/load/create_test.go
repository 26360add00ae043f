package load_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/settle"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

var serviceForms = []form{
	{"assigned key", (*harness.Landscape).Partners, harness.PostPartner, "BUT000"},
	{"repeatable", (*harness.Landscape).RepeatablePartners, harness.PostPartner, "BUT000"},
	{"kept key", (*harness.Landscape).Products, "POST A_Product", "MARA"},
}

// unclearStatuses say nothing of what has happened behind a proxy. With 200, the body is the proxy's page.
var unclearStatuses = []int{http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout, http.StatusOK}

func requireWorthARetry(t *testing.T, err error) {
	t.Helper()
	require.ErrorContains(t, err, "a commit got no answer")
	require.False(t, fault.IsPermanent(err), err)
}

func TestACreateWhoseAnswerIsLostIsFoundAndNotSentAgain(t *testing.T) {
	t.Parallel()
	losses := []sim.Fault{{DropAnswer: true}}
	for _, status := range unclearStatuses {
		losses = append(losses, sim.Fault{StatusAfter: status})
	}
	for _, f := range serviceForms {
		t.Run(f.name, func(t *testing.T) {
			l := harness.New(t, len(losses))
			r := l.DryRun(harness.LongSettle(f.define(l))).BeginLoad()
			for i, loss := range losses {
				harness.FailCall(l.S4, f.function, 1, loss)
				requireWorthARetry(t, r.Attempt())
				require.Equal(t, i+1, l.S4.Calls(f.function))
			}
			harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: len(losses)})
			assert.Equal(t, len(losses), l.S4.Calls(f.function))
			assert.Equal(t, len(losses), l.S4.Count(f.table))
			assert.Zero(t, l.S4.Calls(harness.ChangeSet))
		})
	}
}

func TestACreateThatIsLostIsSentAgainAndNeverRejected(t *testing.T) {
	t.Parallel()
	losses := []sim.Fault{{DropRequest: true}}
	for _, status := range unclearStatuses {
		losses = append(losses, sim.Fault{Status: status})
	}
	for _, f := range serviceForms {
		t.Run(f.name, func(t *testing.T) {
			l := harness.New(t, 2)
			r := l.DryRun(harness.ShortSettle(f.define(l))).BeginLoad()
			for _, loss := range losses {
				harness.FailCall(l.S4, f.function, 1, loss)
				requireWorthARetry(t, r.Attempt())
				require.Zero(t, l.S4.Count(f.table))
			}
			harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: 2})
			assert.Equal(t, 2, l.S4.Count(f.table))
		})
	}
}

func TestNoHTTPLayerRepeatsAPostWhoseConnectionIsCut(t *testing.T) {
	t.Parallel()
	for _, reused := range []bool{false, true} {
		t.Run(fmt.Sprint("reused ", reused), func(t *testing.T) {
			l := harness.New(t, 3)
			var mu sync.Mutex
			requests, onLastPost := map[string]int{}, 0
			front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				requests[r.RemoteAddr]++
				if r.Method == http.MethodPost {
					onLastPost = requests[r.RemoteAddr]
				}
				mu.Unlock()
				l.S4.ServeHTTP(w, r)
			}))
			front.Config.SetKeepAlivesEnabled(reused)
			front.Start()
			t.Cleanup(front.Close)
			l.Set(map[string]string{"SAPMIGRATE_S4_ODATA_URL": front.URL})

			r := l.DryRun(harness.LongSettle(l.Partners())).BeginLoad()
			harness.FailCall(l.S4, harness.PostPartner, 2, sim.Fault{DropRequest: true})
			requireWorthARetry(t, r.Attempt())
			assert.Equal(t, 2, l.S4.Calls(harness.PostPartner))
			mu.Lock()
			defer mu.Unlock()
			assert.Equal(t, reused, onLastPost > 1)
		})
	}
}

func TestACreateThatIsSavedWithinSettleIsNotSentAgain(t *testing.T) {
	t.Parallel()
	for _, f := range serviceForms[:2] {
		t.Run(f.name, func(t *testing.T) {
			l := harness.New(t, 3)
			r := l.DryRun(harness.LongSettle(f.define(l))).BeginLoad()
			late, save := l.LateCommit(f.table)
			harness.FailCall(l.S4, f.function, 2, late)
			requireWorthARetry(t, r.Attempt())

			// It is saved only after a look has missed it.
			harness.FailCall(l.S4, harness.GetPartners, 1, sim.Fault{BeforeAnswer: save})
			harness.RequireMatch(t, r.Complete(), spec.Counts{Loaded: 3})
			assert.Equal(t, 3, l.S4.Calls(f.function))
		})
	}
}

func TestOnlyIdempotentRequestsCoverACreateThatIsSavedAfterSettle(t *testing.T) {
	t.Parallel()
	for idempotent, duplicated := range map[bool][]string{true: nil, false: {harness.SecondCustomer}} {
		t.Run(fmt.Sprint("idempotent ", idempotent), func(t *testing.T) {
			l := harness.New(t, 2)
			l.StartSystem("s4", sim.Options{Kind: "s4", Idempotent: idempotent})
			r := l.DryRun(harness.ShortSettle(l.Partners())).BeginLoad()
			late, save := l.LateCommit("BUT000")
			harness.FailCall(l.S4, harness.PostPartner, 2, late)
			requireWorthARetry(t, r.Attempt())

			harness.FailCall(l.S4, harness.PostPartner, 1, sim.Fault{BeforeAnswer: save})
			audit := r.Complete()
			assert.Equal(t, spec.Counts{Selected: 2, Loaded: 2}, audit.Counts)
			assert.Equal(t, 2+len(duplicated), l.S4.Count("BUT000"))
			assert.ElementsMatch(t, duplicated, audit.Reconciliation.Duplicated.Examples)
			assert.Equal(t, idempotent, audit.Reconciliation.Status == spec.Match)
		})
	}
}

func TestALostAnswerOfAServiceIsInDoubtWithNoWayToLook(t *testing.T) {
	l := harness.New(t, 2)
	def := harness.ShortSettle(l.Partners())
	def.Service.LegacyReference = nil
	harness.FailCall(l.S4, harness.PostPartner, 2, sim.Fault{StatusAfter: http.StatusBadGateway})
	assert.Equal(t, spec.Counts{Selected: 2, Loaded: 1, InDoubt: 1}, l.Migrate(def).Counts)
	r := l.DryRun(def)
	assert.Equal(t, spec.Counts{Selected: 2, Skipped: 1, InDoubt: 1}, r.Complete().Counts)

	// The user takes the number from SAP's table, which has it with zeros.
	number := system.Key(l.S4.Rows("BUT000")[1]["PARTNER"])
	require.NoError(t, settle.Decide(t.Context(), r.Ledger(), harness.SecondCustomer, ledger.Ruling{Loaded: true, By: harness.Approver}, number))
	harness.RequireMatch(t, l.Migrate(def), spec.Counts{Skipped: 2})
	assert.Equal(t, 2, l.S4.Count("BUT000"))
}

func TestAnObjectOnWhichTheServiceKeepsFailingDoesNotBlockItsBatch(t *testing.T) {
	l := harness.New(t, 3)
	l.S4.Intercept(func(call sim.Call) sim.Fault {
		if call.Value("BusinessPartnerIDByExtSystem") == harness.SecondCustomer {
			return sim.Fault{Dump: "MESSAGE_TYPE_X"}
		}
		return sim.Fault{}
	})
	def := harness.ShortSettle(l.Partners())
	audit := l.Migrate(def)
	harness.RequireMatch(t, audit, spec.Counts{Loaded: 2, Rejected: 1})
	assert.Equal(t, map[string]string{harness.SecondCustomer: "target_fails"}, harness.Causes(audit.Rejects))

	l.S4.Intercept(nil)
	harness.RequireMatch(t, l.Migrate(def), spec.Counts{Loaded: 1, Skipped: 2})
	assert.Equal(t, 3, l.S4.Count("BUT000"))
}

func TestALoadThroughAServiceAndOneThroughAFunctionTakeTurns(t *testing.T) {
	const objects = 60
	l := harness.New(t, objects)
	runs := []*harness.Run{l.DryRun(l.Partners()), l.DryRun(l.Customers())}
	var loading sync.WaitGroup
	for _, r := range runs {
		loading.Go(r.Approve)
	}
	loading.Wait()
	require.Equal(t, objects, l.S4.Count("BUT000"))
	require.ElementsMatch(t, []spec.Counts{{Selected: objects, Loaded: objects}, {Selected: objects, Rejected: objects}},
		[]spec.Counts{runs[0].Status.Counts, runs[1].Status.Counts})
}
