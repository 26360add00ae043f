package workflows_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/spec"
)

// runWave runs partners, orders that depend on them, and rates.
func (s *scenario) runWave() (status spec.Status, outcomes []spec.Outcome) {
	wave, err := spec.ParseWave("test", []byte(`{kind: wave, name: wave, migrations: [{definition: `+definition("partners", "")+`},
		{definition: `+definition("orders", "")+`, depends_on: [partners]}, {definition: `+definition("rates", "")+`}]}`))
	require.NoError(s, err)
	status = run(s, spec.WorkflowWave, wave)
	for _, m := range status.Migrations {
		outcomes = append(outcomes, m.Status)
	}
	return status, outcomes
}

func (s *scenario) approveMigrationAt(elapsed time.Duration, name string) {
	s.at(elapsed, func() {
		require.NoError(s, s.env.SignalWorkflowByID(name+".default", spec.SignalApprove, spec.Decision{Plan: digest, By: "the test"}))
	})
}

func TestAMigrationOfAWaveStartsWhenThoseBeforeItHaveEnded(t *testing.T) {
	s := newScenario(t, 1)
	s.approveMigrationAt(time.Hour, "rates")
	s.at(2*time.Hour, func() {
		wave := s.status()
		assert.Equal(t, spec.StateAwaitingApproval, wave.State)
		assert.Equal(t, []spec.State{spec.StateAwaitingApproval, spec.StateQueued, spec.StateDone},
			[]spec.State{wave.Migrations[0].State, wave.Migrations[1].State, wave.Migrations[2].State})
	})
	s.approveMigrationAt(24*time.Hour, "partners")
	s.approveMigrationAt(48*time.Hour, "orders")

	status, _ := s.runWave()

	assert.Equal(t, spec.Completed, status.Status)
	assert.Equal(t, spec.Counts{Selected: 30, Loaded: 30}, status.Counts)
	assert.Equal(t, []time.Duration{0, 0, 24*time.Hour + 2*batchTime}, callsOf(s, step.Validate))
}

func TestOnlyADryRunCountsOnEarlierPlans(t *testing.T) {
	for more, want := range map[string][]string{"dry_run: true": {"a plan"}, "": nil} {
		s := newScenario(t, 1)
		def, err := spec.Parse("test", []byte(definition("rates", more)))
		require.NoError(t, err)

		s.env.ExecuteWorkflow(spec.WorkflowMigration, def, []string{"a plan"})

		require.NoError(t, s.env.GetWorkflowError())
		assert.Equal(t, map[string][]string{"rates": want}, s.earlier)
	}
}

func TestAnExpiredMigrationHoldsOnlyThoseThatDependOnIt(t *testing.T) {
	s := newScenario(t, 1)
	s.approveMigrationAt(time.Hour, "rates")

	status, outcomes := s.runWave()

	assert.Equal(t, spec.Partial, status.Status)
	assert.Equal(t, []spec.Outcome{spec.Expired, spec.Held, spec.Completed}, outcomes)
}

func TestAMigrationThatIsNotFoundInTheTargetHoldsThoseThatDependOnIt(t *testing.T) {
	s := newScenario(t, 1)
	s.agreement = spec.Mismatch
	s.approveMigrationAt(time.Hour, "partners")

	status, outcomes := s.runWave()

	assert.Equal(t, []spec.Outcome{spec.Completed, spec.Held, spec.Expired}, outcomes)
	assert.Equal(t, spec.Mismatch, status.Reconciliation.Status)
}
