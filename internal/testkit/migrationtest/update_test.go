package migrationtest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/internal/migrate/load"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

// createAndCommit answers before its update has run, and never reports that it has failed.
const createAndCommit = "Z_BUPA_CREATE_AND_COMMIT"

func withoutWaiting(def spec.Definition) spec.Definition {
	def.TargetBAPI, def.BAPI.CommitsItself = createAndCommit, true
	return def
}

func TestReconciliationDoesNotOutrunTheUpdatesOfASelfCommittingFunction(t *testing.T) {
	l := newLandscape(t, 3)
	requireMatch(t, l.dryRun(patient(withoutWaiting(l.customersWithoutReference()))).complete(), spec.Counts{Loaded: 3})
}

func TestAFailedUpdateOfASelfCommittingFunctionIsARejectThatARerunLoads(t *testing.T) {
	l := newLandscape(t, 3)
	// The other updates have to land in time on a busy machine too.
	def := withoutWaiting(l.customersWithoutReference())
	def.Timeouts.Commit, def.Timeouts.Settle = spec.Duration(4*time.Second), spec.Duration(time.Second)
	failCall(l.s4, createAndCommit, 2, sim.Fault{FailUpdate: true})

	audit := l.dryRun(def).complete()
	requireMatch(t, audit, spec.Counts{Loaded: 2, Rejected: 1})
	assert.Equal(t, load.CodeNotSaved, audit.Rejects[0].Code)

	requireMatch(t, l.dryRun(def).complete(), spec.Counts{Loaded: 1, Skipped: 2})
	assert.Equal(t, 3, l.s4.Count("BUT000"))
}
