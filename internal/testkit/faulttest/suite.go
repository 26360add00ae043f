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

	"github.com/stretchr/testify/require"
)

// Options say what to run, and how much.
type Options struct {
	// Program acts as sapmigrate when it is given Variables.
	Program   string
	Variables []string
	// Seed decides which fault waits for which document.
	Seed uint64
	// Documents and Faults are the least that the suite gets through, in all.
	// With no Faults, it strikes each kind at least once.
	Documents, Faults int
}

// shape is a kind of definition. Each leaves the product other means to find a document again.
type shape struct {
	name                     string
	reference, commitsItself bool
}

// Without a legacy reference there is no look before sending, so settling alone prevents a duplicate.
var shapes = []shape{
	{name: "reference", reference: true},
	{name: "no-reference"},
	{name: "self-committing-reference", reference: true, commitsItself: true},
	{name: "self-committing-no-reference", commitsItself: true},
}

// findable reports whether a document can be looked for after any lost answer.
func (s shape) findable() bool { return s.reference || !s.commitsItself }

const (
	largestRound = 1250
	// spareRounds bounds the rounds for faults whose moment has not come in an earlier one.
	spareRounds = 6
)

// Run runs the suite: one cluster for each shape, side by side, since they mostly wait.
func Run(t *testing.T, options Options) {
	decks := deal(options)
	tallies := make([]tally, len(shapes))
	var lanes sync.WaitGroup
	for i, shape := range shapes {
		lanes.Go(func() {
			t.Run(shape.name, func(t *testing.T) {
				l := &lane{cluster: startCluster(t, options), shape: shape, random: rand.New(rand.NewPCG(options.Seed, uint64(i))), tally: &tallies[i]}
				l.play(decks[i], divideUp(options.Documents, len(shapes)))
			})
		})
	}
	lanes.Wait()
	t.Logf("seed %d\n%s", options.Seed, report(tallies))
	// A shape has no documents if it has failed, or if -run has left it out.
	if !slices.ContainsFunc(tallies, func(t tally) bool { return t.documents == 0 }) {
		require.Empty(t, neverStruck(tallies), "these kinds of fault have never struck")
	}
}

// deal returns the faults of each shape.
func deal(options Options) [][]*kind {
	decks := make([][]*kind, len(shapes))
	for pass, dealt := 0, 0; dealt == 0 || dealt < options.Faults; pass++ {
		for i, k := range kinds {
			var suited []int
			for at, s := range shapes {
				if k.suits(s) {
					suited = append(suited, at)
				}
			}
			// A fault that stops no process costs little time, so every shape gets it. The others go round.
			if k.act != nil && len(suited) > 0 {
				turn := (options.Seed + uint64(pass+i)) % uint64(len(suited))
				suited = suited[turn : turn+1]
			}
			for _, at := range suited {
				decks[at] = append(decks[at], k)
			}
			dealt += len(suited)
		}
	}
	return decks
}

func divideUp(a, b int) int { return (a + b - 1) / b }

// lane is a cluster that loads one shape, round after round.
type lane struct {
	*cluster
	shape
	random *rand.Rand
	tally  *tally
}

func (l *lane) play(deck []*kind, documents int) {
	l.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	rounds := divideUp(documents, largestRound)
	size := divideUp(documents, rounds)
	for number := 0; number < rounds || len(deck) > 0; number++ {
		require.Less(l.t, number, rounds+spareRounds, "these faults never found their moment: %v", deck)
		hand := deck[:divideUp(len(deck), max(1, rounds-number))]
		if number >= rounds {
			size = min(size, max(100, 20*len(hand)))
		}
		r := l.newRound(fmt.Sprint("round-", number+1), size, hand)
		r.migrate()
		deck = slices.Concat(deck[len(hand):], r.judge())
		l.t.Logf("%s: %d documents and %d faults so far", r.name, l.tally.documents, l.tally.faults())
	}
	// Nothing may have arrived for a round after its judgement.
	require.Equal(l.t, l.tally.documents+l.tally.forcedLate+l.tally.overdue, l.s4.Count(partners), "documents in the target")
}
