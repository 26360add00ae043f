package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

// twoLoadsOfOnePartner returns a run that is held in its sixth commit, and one in another cycle that waits for it.
func twoLoadsOfOnePartner(s *sandbox, d *server) (loading, waiting spec.Status, committing *gate) {
	loading, waiting = d.propose("business-partner-central.yaml", "--cycle", "mock1"), d.propose("business-partner-central.yaml", "--cycle", "Mock1")
	committing = newGate(s.T)
	s.onCommit(6, sim.Fault{BeforeAnswer: committing.hold})
	s.approve(loading)
	s.awaitGate(committing)
	s.approve(waiting)
	d.await(waiting.ID, func(status spec.Status) bool {
		return strings.Contains(status.Waiting, "run business-partner-central.mock1 is loading into BUT000")
	})
	return loading, waiting, committing
}

func TestALoadWaitsForAnotherThatCouldSendTheSameObjects(t *testing.T) {
	s := newSandbox(t, 10, sim.Options{})
	s.defineBarePartners("batch_size: 4", "sessions: 1", "timeouts: {commit: 3m}")
	d := s.dev()
	loading, waiting, committing := twoLoadsOfOnePartner(s, d)
	require.Contains(t, s.succeed("status", waiting.ID).stdout.String(), "This run waits until that load has ended")
	require.Equal(t, 6, s.s4.Calls(commit))

	committing.open()

	s.requireClean(d.finished(loading.ID), spec.Counts{Selected: 20, Loaded: 20})
	require.Equal(t, spec.Counts{Selected: 20, Rejected: 20}, d.finished(waiting.ID).Counts)
	s.requirePartnersOnce(20)
}

func TestATerminatedLoadGivesUpItsTurn(t *testing.T) {
	s := newSandbox(t, 10, sim.Options{})
	s.defineBarePartners("batch_size: 4", "sessions: 1", shortTimeouts)
	d := s.dev()
	loading, waiting, committing := twoLoadsOfOnePartner(s, d)

	require.NoError(t, d.temporal.TerminateWorkflow(t.Context(), loading.ID, loading.RunID, "by the test"))
	committing.open()

	counts := d.finished(waiting.ID).Counts
	require.Equal(t, 20, counts.Loaded+counts.Rejected)
	require.GreaterOrEqual(t, counts.Rejected, 6)
	s.requirePartnersOnce(20)
}
