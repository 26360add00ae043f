package faulttest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

const (
	heartbeat     = 3 * time.Second
	commitTimeout = 2 * time.Second
	settleTime    = time.Second

	createAndSave  = "Z_BUPA_CREATE_AND_COMMIT"
	commitFunction = "BAPI_TRANSACTION_COMMIT"
	// spareRuns is the number of further runs that may load what the last run with a fault has left.
	spareRuns = 3
)

// definitionHead is what the definitions of all forms begin with.
const definitionHead = `
name: %s
source_system: ecc
target_system: s4
sessions: 6
sample_size: 1000
`

// round is one migration of new documents, run as often as it takes to load them all.
type round struct {
	*shapeTest
	*watch
	name   string
	faults int
	// latest is the run that was started or seen last.
	latest starter.Run

	// runMu keeps an operator's fault from striking while a run starts or ends. It guards the fields below.
	runMu       sync.Mutex
	interrupted bool
	batchSize   int
}

func (l *shapeTest) newRound(name string, size int, faults []*kind) *round {
	r := &round{shapeTest: l, watch: newWatch(), name: name, faults: len(faults), batchSize: min(100, size/12)}
	// A commit gets one fault at most, so the documents with faults are at least a commit apart.
	perCommit := 1
	if l.form == tableRows {
		perCommit = max(3, size/100)
		r.batchSize = perCommit
	}
	for _, table := range l.form.sourceTables {
		_, err := l.ecc.Delete(table, nil)
		require.NoError(l.t, err)
	}
	for i := range size {
		d := r.add(fmt.Sprintf("D%07d", l.tally.documents+i+1), l.random.Float64())
		for at, rows := range l.form.sourceRows(d) {
			require.NoError(l.t, l.ecc.Put(l.form.sourceTables[at], rows...))
		}
		if l.repeatable && i%3 == 1 {
			require.NoError(l.t, l.s4.Put(l.form.table, barePartner(d)))
		}
	}
	// The last documents get no fault, because some faults need more documents to follow.
	for i, at := range l.random.Perm(size * 3 / 4 / perCommit)[:len(faults)] {
		d := r.documents[at*perCommit+l.random.IntN(perCommit)]
		d.fault = faults[i]
		if d.fault.inLedger() {
			require.NoError(l.t, l.trigger().hold(l.t.Context(), d.key, recordedStates[d.fault.at]))
		}
	}
	l.round.Store(r)
	return r
}

func (r *round) definition() spec.Definition {
	def, err := spec.Parse("definition", fmt.Appendf(nil, definitionHead+r.form.definition, r.name))
	require.NoError(r.t, err)
	def.BatchSize = r.batchSize
	def.Timeouts.Heartbeat, def.Timeouts.Commit, def.Timeouts.Settle = spec.Duration(heartbeat), spec.Duration(commitTimeout), spec.Duration(settleTime)
	def.Service.Repeatable = r.repeatable
	if r.reference && !r.isService() {
		def.BAPI.LegacyReference = []string{r.form.sourceKey}
	}
	return def
}

func (r *round) id() string { return r.name + ".default" }

// migrate does what a user would: run, decide what is in doubt, and run again until all is loaded.
func (r *round) migrate() {
	for runs := 1; ; runs++ {
		require.LessOrEqual(r.t, runs, r.faults+spareRuns, "too many runs were needed to load all documents")
		r.start()
		status, interrupted := r.follow()
		r.tally.runs++
		r.t.Logf("%s run %d of %s has ended as %s: %s", time.Now().Format(time.TimeOnly), runs, r.name, status.Status, status.Counts)
		r.requireNoDuplicate()
		if (interrupted && !status.Clean()) || r.stoppedAtProbe(status) {
			continue
		}
		r.requireAccounted(status)
		if status.Counts.Loaded+status.Counts.Skipped == len(r.documents) {
			return
		}
		if status.Counts.InDoubt > 0 {
			r.decideDoubts()
		}
	}
}

// stoppedAtProbe recognises a load that has rightly stopped, because its very first update has silently failed.
func (r *round) stoppedAtProbe(status spec.Status) bool {
	return r.commitsItself() && strings.Contains(status.Error, "answered OK to the first commit")
}

// retry repeats a request until Temporal has answered it.
func (r *round) retry(what string, request func(context.Context) (done bool, err error)) {
	r.t.Helper()
	var last error
	defer func() {
		if r.t.Failed() && last != nil {
			r.t.Logf("%s: %v", what, last)
		}
	}()
	r.until(what, func() (done bool) {
		ctx, cancel := context.WithTimeout(r.t.Context(), requestTimeout)
		defer cancel()
		done, last = request(ctx)
		return done && last == nil
	})
}

func (r *round) start() {
	r.approved.Store(false)
	r.retry("a run to start", func(ctx context.Context) (bool, error) {
		r.runMu.Lock()
		defer r.runMu.Unlock()
		run, err := r.runs.Start(ctx, r.definition())
		// An earlier request may have succeeded although its answer was lost.
		if errors.Is(err, starter.ErrAlreadyOpen) && run != r.latest {
			err = nil
		}
		if err == nil {
			r.latest, r.interrupted = run, false
		}
		return true, err
	})
}

// follow approves the run, or the one that a reset has put in its place, and returns how it has ended.
func (r *round) follow() (status spec.Status, interrupted bool) {
	r.retry("the run to end", func(ctx context.Context) (bool, error) {
		r.runMu.Lock()
		defer r.runMu.Unlock()
		summary, err := r.runs.Summary(ctx, starter.Run{ID: r.id()})
		if err != nil {
			return false, err
		}
		r.latest = starter.Run{ID: summary.ID, RunID: summary.RunID}
		switch summary.State {
		case spec.StateAwaitingApproval:
			r.approved.Store(true)
			_, err = r.runs.Approve(ctx, r.latest, spec.Decision{Plan: summary.Plan, By: "the suite"})
		case spec.StateDone:
			status, err = r.runs.Status(ctx, r.latest)
			interrupted = r.interrupted
		}
		return status.State == spec.StateDone && status.Waiting != starter.NoWorker, err
	})
	return status, interrupted
}

// reconcile runs step 6 again, when no fault is active.
func (r *round) reconcile() spec.Audit {
	var audit spec.Audit
	r.runCommand(&audit, "reconcile", r.id())
	return audit
}
