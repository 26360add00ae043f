package main

import (
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
	"github.com/sapmigrate/sapmigrate/spec"
)

// cluster is a Temporal server without a worker, and the ledger and store that its workers are to share.
// `make test-cluster` runs the tests whose names begin with TestInACluster on PostgreSQL and S3.
type cluster struct {
	*server
	ledger, store string
}

func (s *sandbox) startCluster() *cluster {
	shared := s.path("shared")
	c := &cluster{ledger: backendtest.Ledger(s, shared), store: backendtest.Store(shared)}
	s.set(backendtest.AWSVariables...)
	s.set("SAPMIGRATE_LEDGER="+c.ledger, "SAPMIGRATE_STORE="+c.store)
	c.server = s.dev("--no-worker")
	s.set("TEMPORAL_ADDRESS=" + c.Address)
	return c
}

// clusterWorker is a running `sapmigrate worker`.
type clusterWorker struct {
	*process
	url string
}

// addWorker starts a worker with a home of its own, and with these variables in place of the sandbox's.
func (c *cluster) addWorker(variables ...string) clusterWorker {
	p := c.prepare("worker", "--json", "--listen", "127.0.0.1:0")
	p.command.Env = slices.Concat(c.env, []string{"SAPMIGRATE_HOME=" + c.TempDir()}, variables)
	return clusterWorker{process: p, url: awaitServing[serving](p.start()).HTTP}
}

func (w clusterWorker) get(path string) (status int, body string) {
	w.Helper()
	response, err := http.Get(w.url + path)
	require.NoError(w, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(w, err)
	return response.StatusCode, string(content)
}

func (w clusterWorker) awaitReadiness(status int, text string) {
	w.Helper()
	w.until("/readyz to say "+text, func() bool {
		answered, body := w.get("/readyz")
		return answered == status && strings.Contains(body, text)
	})
}

// metric returns the value of a series, which must be there.
func (w clusterWorker) metric(series string) int {
	w.Helper()
	_, body := w.get("/metrics")
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(series) + ` (\d+)$`).FindStringSubmatch(body)
	require.NotNil(w, match, "there is no %s", series)
	value, err := strconv.Atoi(match[1])
	require.NoError(w, err)
	return value
}

func TestInAClusterLikeTheComposeFilesTwoWorkersShareALoad(t *testing.T) {
	s := newSandbox(t, 0, sim.Options{})
	s.name("ECC", awaitServing[simulated](s.start("sim", "--json", "--kind", "ecc", "--generate", "60", "--listen", "127.0.0.1:0")).URL)
	s.name("S4", awaitServing[simulated](s.start("sim", "--json", "--kind", "s4", "--listen", "127.0.0.1:0")).URL)
	s.define("business-partner", "batch_size: 2", "sessions: 4")
	c := s.startCluster()
	first, second := c.addWorker(), c.addWorker()

	s.requireClean(c.migrate("business-partner.yaml"), spec.Counts{Selected: 115, Loaded: 115}) // five customers are also suppliers

	const loaded = `sapmigrate_objects_total{cycle="default",migration="business-partner",outcome="loaded"}`
	assert.Positive(t, first.metric(loaded))
	assert.Positive(t, second.metric(loaded))
	assert.Equal(t, 115, first.metric(loaded)+second.metric(loaded))
	assert.Equal(t, 1+115, strings.Count(s.succeed("read", "s4", "BUT000").stdout.String(), "\n"))
}

func TestInAClusterAWorkerWithAnotherLedgerOrStoreRefusesAndSaysWhy(t *testing.T) {
	s := newSandbox(t, 10, sim.Options{})
	s.defineBarePartners()
	c := s.startCluster()
	first := c.addWorker()
	proposed := c.propose("business-partner-central.yaml")
	first.signal(syscall.SIGTERM)

	refuses := func(stranger clusterWorker, variable string) {
		waiting := c.await(proposed.ID, func(status spec.Status) bool { return strings.Contains(status.Waiting, variable) }).Waiting
		assert.Contains(t, waiting, "refuses this run")
		assert.NotContains(t, waiting, backendtest.PostgresPassword)
		stranger.signal(syscall.SIGTERM)
	}
	stranger := c.addWorker("SAPMIGRATE_LEDGER=" + backendtest.Ledger(t, t.TempDir()))
	s.approve(proposed)
	refuses(stranger, "SAPMIGRATE_LEDGER")
	refuses(c.addWorker("SAPMIGRATE_STORE="+backendtest.Store(t.TempDir())), "SAPMIGRATE_STORE")
	require.Zero(t, s.s4.Calls(commit))

	c.addWorker()
	s.requireClean(c.finished(proposed.ID), spec.Counts{Selected: 20, Loaded: 20})
	s.requirePartnersOnce(20)
}

func TestInAClusterANewWorkerTakesOverARunThatAwaitsApproval(t *testing.T) {
	s := newSandbox(t, 10, sim.Options{})
	s.define("rates")
	c := s.startCluster()
	old := c.addWorker()
	proposed := c.propose("rates.yaml")

	require.Equal(t, exitClean, old.signal(syscall.SIGTERM))
	c.addWorker()
	s.approve(proposed)

	s.requireClean(c.finished(proposed.ID), spec.Counts{Selected: 10, Loaded: 10})
}

func TestInAClusterTheSessionLimitHoldsAcrossWorkersAndRuns(t *testing.T) {
	s := newSandbox(t, 30, sim.Options{Latency: 5 * time.Millisecond})
	s.define("rates", "batch_size: 2", "sessions: 4")
	s.defineBarePartners("batch_size: 3", "sessions: 4")
	s.set("SAPMIGRATE_S4_SESSIONS=2")
	var mu sync.Mutex
	most := 0
	s.s4.Intercept(func(sim.Call) sim.Fault {
		mu.Lock()
		defer mu.Unlock()
		most = max(most, s.s4.Sessions())
		return sim.Fault{}
	})
	c := s.startCluster()
	c.addWorker()
	c.addWorker()
	rates, partners := c.propose("rates.yaml"), c.propose("business-partner-central.yaml")

	s.approve(partners)
	s.approve(rates)

	s.requireClean(c.finished(rates.ID), spec.Counts{Selected: 30, Loaded: 30})
	s.requireClean(c.finished(partners.ID), spec.Counts{Selected: 60, Loaded: 60})
	mu.Lock()
	defer mu.Unlock()
	assert.Equal(t, 2, most)
}

func TestInAClusterOfTwoRunsOfOneMigrationOnlyTheLaterApprovedLoads(t *testing.T) {
	s := newSandbox(t, 10, sim.Options{})
	s.defineBarePartners("batch_size: 4", "sessions: 1", "timeouts: {commit: 3m}")
	c := s.startCluster()
	c.addWorker()
	c.addWorker()
	earlier := c.propose("business-partner-central.yaml")
	def, err := spec.ReadFile(s.path("business-partner-central.yaml"))
	require.NoError(t, err)
	_, err = c.temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{ID: "another-id", TaskQueue: spec.TaskQueue}, spec.WorkflowMigration, def)
	require.NoError(t, err)
	later := c.await("another-id", inState(spec.StateAwaitingApproval))
	committing := newGate(t)
	s.onCommit(6, sim.Fault{BeforeAnswer: committing.hold})
	s.approve(earlier)
	s.awaitGate(committing)

	s.approve(later)
	s.requireClean(c.finished(later.ID), spec.Counts{Selected: 20, Loaded: 14, Skipped: 6})
	committing.open()

	assert.Contains(t, c.finished(earlier.ID).Error, "may no longer load")
	s.requirePartnersOnce(20)
}

func TestInAClusterSIGTERMFinishesTheCommitAndHandsOver(t *testing.T) {
	s := newSandbox(t, 40, sim.Options{})
	s.defineBarePartners("batch_size: 4", "sessions: 1")
	c := s.startCluster()
	first := c.addWorker()
	committing := newGate(t)
	s.onCommit(6, sim.Fault{BeforeAnswer: committing.hold})
	proposed := c.propose("business-partner-central.yaml")
	s.approve(proposed)
	s.awaitGate(committing)

	require.NoError(t, first.command.Process.Signal(syscall.SIGTERM))
	first.awaitReadiness(http.StatusServiceUnavailable, "stopping")
	// A worker that gave up on the commit would use this time to end.
	time.Sleep(time.Second)
	require.False(t, first.hasEnded())
	committing.open()
	require.Equal(t, exitClean, first.wait())

	books, err := ledger.Open(t.Context(), c.ledger)
	require.NoError(t, err)
	defer books.Close()
	section, err := books.Section(t.Context(), plan.Scope(spec.Definition{Name: proposed.Name, Cycle: proposed.Cycle}, proposed.Preview.Target))
	require.NoError(t, err)
	recorded := 0
	require.NoError(t, section.KeyMap(t.Context(), func(ledger.KeyPair) error { recorded++; return nil }))
	require.Equal(t, s.s4.Count("BUT000"), recorded, "each commit has had its answer recorded")
	require.Less(t, recorded, 80)

	c.addWorker()
	s.requireClean(c.finished(proposed.ID), spec.Counts{Selected: 80, Loaded: 80})
	s.requirePartnersOnce(80)
	assert.Equal(t, 80, s.s4.Calls(commit))
}

func TestInAClusterAWorkerReportsItsHealthAndItsWork(t *testing.T) {
	s := newSandbox(t, 10, sim.Options{})
	s.define("rates", shortTimeouts)
	c := s.startCluster()
	w := c.addWorker()
	w.awaitReadiness(http.StatusOK, "ok")
	require.Zero(t, s.s4.Calls("RFC_PING"), "a probe does not log on")
	s.s4.Intercept(func(call sim.Call) sim.Fault {
		return sim.Fault{DropRequest: call.Function == loadRates && call.Ordinal == 1}
	})

	s.requireClean(c.migrate("rates.yaml"), spec.Counts{Selected: 10, Loaded: 10})

	assert.Equal(t, 10, w.metric(`sapmigrate_objects_total{cycle="default",migration="rates",outcome="loaded"}`))
	assert.Zero(t, w.metric(`sapmigrate_objects_total{cycle="default",migration="rates",outcome="rejected"}`))
	assert.Positive(t, w.metric(`sapmigrate_step_failures_total{retried="true",step="LoadBatch"}`))
	assert.Equal(t, s.s4.Calls(commit), w.metric(`sapmigrate_sap_call_seconds_count{function="`+commit+`",system="s4"}`))
	assert.Zero(t, w.metric(`sapmigrate_sap_sessions_in_use{system="s4"}`))

	c.signal(syscall.SIGKILL)
	w.awaitReadiness(http.StatusServiceUnavailable, "Temporal")
	status, _ := w.get("/healthz")
	assert.Equal(t, http.StatusOK, status)
}
