package integration_test

import (
	"context"
	"crypto/rand"
	"log"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.uber.org/zap"

	"github.com/sapmigrate/sapmigrate/internal/host/embedded"
	"github.com/sapmigrate/sapmigrate/internal/host/logs"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
	"github.com/sapmigrate/sapmigrate/worker"
)

const (
	rates = "../../examples/rates.yaml"
	// waitLimit only keeps a broken test from hanging.
	waitLimit = 3 * time.Minute
)

// Examples take no arguments, so all share one server. Tests keep apart by their cycles.
var (
	server         *embedded.Server
	temporalClient client.Client
	runs           *starter.Client
	s4             *sim.Server
)

func TestMain(m *testing.M) {
	home := must(os.MkdirTemp("", "sapmigrate"))
	defer os.RemoveAll(home) //nolint:errcheck // a temporary folder
	server = must(embedded.Start(context.Background(), embedded.Options{Home: home, NoUI: true}))
	defer server.Stop()
	temporalClient = must(client.Dial(client.Options{HostPort: server.Address, Logger: logs.Temporal(zap.NewNop())}))
	defer temporalClient.Close()
	runs = starter.New(temporalClient)

	variables := map[string]string{"SAPMIGRATE_HOME": home}
	s4 = must(sim.New(sim.Options{Kind: "s4"}))
	for name, simulator := range map[string]*sim.Server{"ECC": must(sim.New(sim.Options{Kind: "ecc", Generate: 20, Seed: 1})), "S4": s4} {
		system := httptest.NewServer(simulator)
		defer system.Close()
		variables["SAPMIGRATE_"+name+"_URL"] = system.URL + "?client=" + sim.Client
		variables["SAPMIGRATE_"+name+"_USER"], variables["SAPMIGRATE_"+name+"_PASSWORD"] = "demo", "demo"
	}
	defer must(worker.Start(temporalClient, worker.Options{Environment: variables})).Stop() //nolint:errcheck // its files are temporary
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// ratesIn returns a definition whose cycle is the test's own, also under -count.
func ratesIn(t *testing.T) spec.Definition {
	t.Helper()
	def, err := spec.ReadFile(rates)
	require.NoError(t, err)
	def.Cycle = rand.Text()
	return def
}

func launchOf(t *testing.T, def spec.Definition) starter.Launch {
	t.Helper()
	launch, err := starter.LaunchOf(def)
	require.NoError(t, err)
	return launch
}

// until polls on the test's own goroutine, so that the condition may fail the test.
func until(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(waitLimit); !condition(); time.Sleep(100 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

func awaitingApproval(t *testing.T, run starter.Run) spec.Status {
	t.Helper()
	var status spec.Status
	until(t, "the plan of "+run.ID, func() bool {
		var err error
		status, err = runs.Status(t.Context(), run)
		require.NoError(t, err)
		require.NotEqual(t, spec.StateDone, status.State, "%s %+v", status.Error, status.Validation)
		return status.State == spec.StateAwaitingApproval
	})
	return status
}

func ended(t *testing.T, run starter.Run) spec.Status {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), waitLimit)
	defer cancel()
	status, err := runs.Watch(ctx, run, func(spec.Status) error { return nil })
	require.NoError(t, err)
	return status
}

func cancelled(t *testing.T, run starter.Run) {
	t.Helper()
	require.NoError(t, runs.Cancel(t.Context(), run))
	require.Equal(t, spec.Cancelled, ended(t, run).Status)
}
