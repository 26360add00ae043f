package modeltest

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
)

var (
	firstSeed      = flag.Uint64("model.seed", 1, "the seed of the first sequence; each further one has the next number")
	leastSequences = flag.Uint64("model.sequences", 5, "the least number of sequences; 1 runs one alone")
	leastRuns      = flag.Int("model.runs", 0, "the least number of runs")
	verbose        = flag.Bool("model.print", false, "print the sequences that pass too")
)

const (
	// longTest is the number of runs from which the rare repairs must occur too.
	longTest = 10_000
	// spareSequences limits the further sequences that wait for what has not happened yet.
	spareSequences = 40
	// mostFailures ends a long test early, since further failures mostly have the same causes.
	mostFailures = 20
)

func TestMain(m *testing.M) {
	// The test keeps little and allocates much, so more memory saves processor time.
	debug.SetGCPercent(400)
	os.Exit(backendtest.Run(m))
}

func TestGreenMeansThatTheSourceHasArrived(t *testing.T) {
	if testing.Short() {
		*leastSequences = 1
	}
	counts := &tally{counts: map[string]int{}}
	var failures atomic.Int64
	runSeed := func(seed uint64) {
		counts.count(sequencesRun)
		if !t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) { runSequence(t, seed, counts) }) {
			failures.Add(1)
		}
	}
	var running errgroup.Group
	// A sequence also waits, for the disk and for lost commits.
	running.SetLimit(3 * runtime.GOMAXPROCS(0))
	seed := *firstSeed
	for ; (seed < *firstSeed+*leastSequences || counts.get(runs) < *leastRuns) && failures.Load() < mostFailures; seed++ {
		next := seed
		running.Go(func() error { runSeed(next); return nil })
	}
	require.NoError(t, running.Wait())
	unseen := func() []string {
		if t.Failed() || counts.get(sequencesRun) == 1 {
			return nil
		}
		return counts.neverSeen(*leastRuns >= longTest)
	}
	for last := seed + spareSequences; seed < last && len(unseen()) > 0; seed++ {
		runSeed(seed)
	}
	t.Logf("from seed %d\n%s", *firstSeed, counts.report())
	require.Empty(t, unseen(), "these have never happened, so the test does not cover them")
}
