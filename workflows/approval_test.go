package workflows_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestAPlanThatNobodyDecidesOnExpiresAfterAWeek(t *testing.T) {
	s := newScenario(t, 2)

	status := s.migrate("")

	assert.Equal(t, spec.Expired, status.Status)
	assert.Equal(t, 7*24*time.Hour, s.since(status.EndedAt))
	assert.Empty(t, callsOf(s, step.BeginLoad))
	require.Len(t, s.notified, 2)
	assert.Equal(t, []spec.State{spec.StateAwaitingApproval, spec.StateDone}, []spec.State{s.notified[0].State, s.notified[1].State})
}

func TestOnlyAnApprovalOfTheWaitingPlanLoads(t *testing.T) {
	s := newScenario(t, 2)
	s.approveAt(0)
	signalAt(s, time.Hour, spec.SignalApprove, spec.Decision{Plan: "ba9876543210", By: "the test"})
	signalAt(s, 2*time.Hour, spec.SignalApprove, spec.Decision{By: "the test"})
	signalAt(s, 3*time.Hour, spec.SignalApprove, spec.Decision{Plan: digest, By: "YOUR NAME"})
	s.approveAt(4 * time.Hour)
	signalAt(s, 4*time.Hour+time.Second, spec.SignalReject, spec.Decision{By: "the test"})

	status := s.migrate("")

	assert.Equal(t, spec.Completed, status.Status)
	assert.Equal(t, []time.Duration{4 * time.Hour}, callsOf(s, step.BeginLoad))
	reasons := []string{"too early", "is not the plan that awaits approval", `"plan" is empty`, "YOUR NAME", "has been decided already"}
	require.Len(t, status.Refusals, len(reasons))
	for i, reason := range reasons {
		assert.Contains(t, status.Refusals[i].Reason, reason)
	}
}

func TestAnApprovalForLaterLoadsAtItsTime(t *testing.T) {
	s := newScenario(t, 2)
	signalAt(s, time.Hour, spec.SignalApprove, spec.Decision{Plan: digest, By: "the test", NotBefore: s.start.Add(30 * 24 * time.Hour)})
	s.at(10*24*time.Hour, func() { assert.Equal(t, spec.StatePaused, s.status().State) })
	signalAt(s, 11*24*time.Hour, spec.SignalApprove, spec.Decision{Plan: digest, By: "the test", NotBefore: s.start.Add(20 * 24 * time.Hour)})

	assert.Equal(t, spec.Completed, s.migrate("").Status)
	assert.Equal(t, []time.Duration{20 * 24 * time.Hour}, callsOf(s, step.BeginLoad))
}

func TestAnApprovalForLaterCanBeTakenBack(t *testing.T) {
	s := newScenario(t, 2)
	signalAt(s, time.Hour, spec.SignalApprove, spec.Decision{Plan: digest, By: "the test", NotBefore: s.start.Add(48 * time.Hour)})
	signalAt(s, 47*time.Hour, spec.SignalReject, spec.Decision{By: "the test"})

	status := s.migrate("")

	assert.Equal(t, spec.Declined, status.Status)
	assert.Empty(t, callsOf(s, step.BeginLoad))
	if assert.Len(t, status.Replaced, 1) {
		assert.Equal(t, 48*time.Hour, s.since(status.Replaced[0].NotBefore))
	}
}

func TestADryRunEndsWithoutAWait(t *testing.T) {
	s := newScenario(t, 2)

	status := s.migrate("dry_run: true")

	assert.Equal(t, spec.Previewed, status.Status)
	assert.Zero(t, s.since(status.EndedAt))
	assert.Empty(t, callsOf(s, step.BeginLoad))
	assert.Len(t, callsOf(s, step.DiscardSnapshot), 1)
}

func TestAFaultInThePageDoesNotStopTheRun(t *testing.T) {
	s := newScenario(t, 2)
	// The page shows the first example of each cause.
	s.rejects = []spec.RejectGroup{{Code: "without_example", Count: 1}}
	s.approveAt(time.Hour)

	assert.Equal(t, spec.Completed, s.migrate("").Status)
}
