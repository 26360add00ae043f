package load_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestTwoRunsOverTheSameObjectsLoadEachOnce(t *testing.T) {
	const objects = 60
	l := harness.New(t, objects)
	lower, upper := l.Customers(), l.Customers()
	lower.Cycle, upper.Cycle = "mock1", "Mock1"
	runs := []*harness.Run{l.DryRun(lower), l.DryRun(upper)}
	var loading sync.WaitGroup
	for _, r := range runs {
		loading.Go(r.Approve)
	}
	loading.Wait()
	require.Len(t, l.S4.Rows("BUT000"), objects)
	counts := runs[0].Status.Counts
	counts.Add(runs[1].Status.Counts)
	require.Equal(t, spec.Counts{Selected: 2 * objects, Loaded: objects, Rejected: objects}, counts)
}

func TestAPlanIsRefusedOnceANewerOneHasLoaded(t *testing.T) {
	l := harness.New(t, 2)
	older := l.DryRun(l.Materials())
	l.Update(l.ECC, "MAKT", nil, sim.Row{"MAKTX": "Newer"})
	harness.RequireMatch(t, l.Migrate(l.Materials()), spec.Counts{Loaded: 2})
	older.Approve()
	require.Contains(t, older.Status.Error, "a newer plan of this migration has loaded")
	require.Len(t, harness.Where(l.S4.Rows("MAKT"), sim.Row{"MAKTX": "Newer"}), len(l.S4.Rows("MAKT")))
}

func TestEachWorkerProvesItsOwnFirstCommit(t *testing.T) {
	l := harness.New(t, 4)
	def := l.Banks()
	def.BatchSize = 2
	r := l.DryRun(def).BeginLoad()
	require.NoError(t, r.LoadBatch(t.Context(), 0))

	// The next worker reaches a system of the same name, over a connection that keeps no session.
	l.StartSystem("s4", sim.Options{Kind: "s4", Stateless: true})
	require.ErrorContains(t, r.LoadBatch(t.Context(), 1), "answered OK to the first commit")
	objects, err := r.Plan.Objects(1)
	require.NoError(t, err)
	for _, object := range objects {
		require.Nil(t, r.Entry(object.Key).Saved)
	}
}

func TestAGatewayOfAnotherSystemIsRefusedBeforeAndAfterTheApproval(t *testing.T) {
	l := harness.New(t, 2)
	r := l.DryRun(l.Partners())
	other := l.StartSystem("other", sim.Options{Kind: "s4", SystemID: "S4Q"})
	host, _, _ := strings.Cut(other.URL, "?")
	l.Set(map[string]string{"SAPMIGRATE_S4_ODATA_URL": host})

	const refusal = "RFC reaches S4H client 100, but the service is in S4Q client 100"
	r.Approve()
	require.Contains(t, r.Status.Error, refusal)
	require.Contains(t, l.Findings(l.Partners(), spec.SeverityError), refusal)
	require.Zero(t, other.Count("BUT000")+l.S4.Count("BUT000"))
}
