// Package faulttest loads documents with real processes while it breaks whatever
// it can reach from outside, and judges by the simulator's tables alone.
// docs/explanation/fault-tests.md gives the method and the figures.
package faulttest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Options say what to run, and how much.
type Options struct {
	// Program acts as sapmigrate when it is given Variables.
	Program   string
	Variables []string
	// Seed decides which fault waits for which document.
	Seed uint64
	// Documents and Faults are the least numbers for all shapes together.
	// With no Faults, it strikes each kind at least once.
	Documents, Faults int
}

// shape is a kind of definition. With each, the product has different means to find a document again.
type shape struct {
	name      string
	form      *form
	reference bool
	// repeatable also puts every third document into the target beforehand, so that it is changed and not created.
	repeatable bool
	// oauth logs on to the services by client credentials.
	oauth bool
}

// Without a legacy reference there is no search before sending, so settling alone prevents a duplicate.
var shapes = []shape{
	{name: "reference", form: orders, reference: true},
	{name: "no-reference", form: orders},
	{name: "self-committing-reference", form: partners, reference: true},
	{name: "self-committing-no-reference", form: partners},
	{name: "table", form: tableRows},
	{name: "service", form: servicePartners, reference: true, oauth: true},
	{name: "service-repeatable", form: servicePartners, reference: true, repeatable: true},
}

func (s shape) commitsItself() bool { return s.form == partners || s.isService() }

func (s shape) isService() bool { return s.form == servicePartners }

// answerTime is the least time between a commit's request and its deadline. For a service, the commit is opened beside the request before it.
func (s shape) answerTime() time.Duration {
	if s.isService() {
		return commitTimeout * 3 / 4
	}
	return commitTimeout
}

func (s shape) assignsNumbers() bool { return s.form != tableRows }

// searchable reports whether a document can be searched for before it is sent.
func (s shape) searchable() bool { return s.reference || !s.assignsNumbers() }

// findable reports whether a document can be searched for after any lost answer.
func (s shape) findable() bool { return s.reference || !s.commitsItself() }

const (
	largestRound = 1250
	// spareRounds limits the extra rounds for faults that could not strike in an earlier round.
	spareRounds = 6
)

// Run runs the suite: one cluster for each shape, side by side, since they mostly wait.
func Run(t *testing.T, options Options) {
	faultsByShape := assignFaults(options)
	tallies := make([]tally, len(shapes))
	var running sync.WaitGroup
	for i, shape := range shapes {
		running.Go(func() {
			t.Run(shape.name, func(t *testing.T) {
				l := &shapeTest{cluster: startCluster(t, options, shape.oauth), shape: shape, random: rand.New(rand.NewPCG(options.Seed, uint64(i))), tally: &tallies[i]}
				l.prepareSystems()
				l.runRounds(faultsByShape[i], divideUp(options.Documents, len(shapes)))
			})
		})
	}
	running.Wait()
	t.Logf("seed %d\n%s", options.Seed, report(tallies))
	// A shape has no documents if it has failed, or if -run has left it out.
	if !slices.ContainsFunc(tallies, func(t tally) bool { return t.documents == 0 }) {
		require.Empty(t, neverStruck(tallies), "these kinds of fault have never struck")
	}
}

// assignFaults returns the faults of each shape.
func assignFaults(options Options) [][]*kind {
	faultsByShape := make([][]*kind, len(shapes))
	for pass, assigned := 0, 0; assigned == 0 || assigned < options.Faults; pass++ {
		for i, k := range kinds {
			var suited []int
			for at, s := range shapes {
				if k.suits(s) {
					suited = append(suited, at)
				}
			}
			// A fault that stops no process costs little time, so every shape gets it. The shapes take the other faults in turn.
			if k.act != nil && len(suited) > 0 {
				turn := (options.Seed + uint64(pass+i)) % uint64(len(suited))
				suited = suited[turn : turn+1]
			}
			for _, at := range suited {
				faultsByShape[at] = append(faultsByShape[at], k)
			}
			assigned += len(suited)
		}
	}
	return faultsByShape
}

func divideUp(a, b int) int { return (a + b - 1) / b }

// shapeTest is a cluster that loads one shape, round after round.
type shapeTest struct {
	*cluster
	shape
	random *rand.Rand
	tally  *tally
}

func (l *shapeTest) runRounds(waiting []*kind, documents int) {
	l.random.Shuffle(len(waiting), func(i, j int) { waiting[i], waiting[j] = waiting[j], waiting[i] })
	rounds := divideUp(documents, largestRound)
	size := divideUp(documents, rounds)
	for number := 0; number < rounds || len(waiting) > 0; number++ {
		require.Less(l.t, number, rounds+spareRounds, "these faults have never struck: %v", waiting)
		faults := waiting[:divideUp(len(waiting), max(1, rounds-number))]
		if number >= rounds {
			size = min(size, max(100, 20*len(faults)))
		}
		r := l.newRound(fmt.Sprint("round-", number+1), size, faults)
		r.migrate()
		waiting = slices.Concat(waiting[len(faults):], r.finalCheck())
		l.t.Logf("%s: %d documents and %d faults so far", r.name, l.tally.documents, l.tally.faults())
	}
	// No document of a round may arrive after the final check of that round.
	require.Equal(l.t, l.tally.documents+l.tally.forcedLate+l.tally.overdue, l.s4.Count(l.form.table), "documents in the target")
}
