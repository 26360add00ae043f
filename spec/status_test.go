package spec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/spec"
)

func TestOutcome(t *testing.T) {
	for counts, want := range map[spec.Counts]spec.Outcome{
		{}:                                     spec.Completed,
		{Selected: 3, Loaded: 1, Skipped: 2}:   spec.Completed,
		{Selected: 3, Loaded: 2, InDoubt: 1}:   spec.Partial,
		{Selected: 3, Skipped: 1, Pending: 2}:  spec.Partial,
		{Selected: 3, Rejected: 2, Pending: 1}: spec.Failed,
	} {
		assert.Equal(t, want, counts.Outcome(), "%+v", counts)
	}
}

func TestClean(t *testing.T) {
	match := &spec.Reconciliation{Status: spec.Match}
	assert.True(t, spec.Status{Status: spec.Completed, Reconciliation: match}.Clean())
	assert.True(t, spec.Status{Status: spec.Previewed}.Clean())
	assert.False(t, spec.Status{Status: spec.Completed}.Clean(), "not reconciled")
	assert.False(t, spec.Status{Status: spec.Completed, Reconciliation: match, Error: "stopped"}.Clean())
	assert.False(t, spec.Status{Status: spec.Partial, Reconciliation: match}.Clean())
	assert.False(t, spec.Status{Status: spec.Previewed, Counts: spec.Counts{Rejected: 1}}.Clean())
}

func TestErrorLimit(t *testing.T) {
	limit := spec.ErrorLimit{Percent: 10, After: 100}
	assert.True(t, limit.Exceeded(100, 11))
	assert.False(t, limit.Exceeded(100, 10))
	assert.False(t, limit.Exceeded(99, 99))
	assert.False(t, spec.ErrorLimit{After: 100}.Exceeded(100, 100))
}

func TestOnlyFailedErrorsBlock(t *testing.T) {
	var validation spec.Validation
	validation.Add(spec.Check{Severity: spec.SeverityError, Passed: true})
	validation.Add(spec.Check{Severity: spec.SeverityWarning})
	validation.Add(spec.Check{Severity: spec.SeverityError})
	assert.Equal(t, 1, validation.BlockingFailures)
	assert.Len(t, validation.Checks, 3)
}
