package integration_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/starter"
)

func TestRequestIDGivesItsRunWhileOpenOnceEndedAndAfterLaterRuns(t *testing.T) {
	t.Parallel()
	launch := launchOf(t, ratesIn(t))
	once := func(requestID string) starter.Run {
		run, err := runs.LaunchOnce(t.Context(), launch, requestID)
		require.NoError(t, err)
		return run
	}
	const requestID = `it's "4711" 😀`
	first := once(requestID)
	assert.Equal(t, first, once(requestID))
	cancelled(t, first)
	assert.Equal(t, first, once(requestID))

	second := once("another")
	assert.NotEqual(t, first, second)
	assert.Equal(t, first, once(requestID))
	cancelled(t, second)

	third, err := runs.Launch(t.Context(), launch)
	require.NoError(t, err)
	assert.Equal(t, first, once(requestID))
	assert.Equal(t, second, once("another"))
	cancelled(t, third)
}

func TestCallersWithOneRequestIDAtOnceGetOneRun(t *testing.T) {
	t.Parallel()
	launch := launchOf(t, ratesIn(t))
	started, errs := make([]starter.Run, 8), make([]error, 8)
	var callers sync.WaitGroup
	for i := range started {
		callers.Go(func() { started[i], errs[i] = runs.LaunchOnce(t.Context(), launch, "4711") })
	}
	callers.Wait()
	for i := range started {
		require.NoError(t, errs[i])
		assert.Equal(t, started[0], started[i])
	}
}

func TestRequestIDIsRefusedWhereItCannotMeanTheSameRun(t *testing.T) {
	t.Parallel()
	def := ratesIn(t)
	first, err := runs.LaunchOnce(t.Context(), launchOf(t, def), "4711")
	require.NoError(t, err)

	open, err := runs.LaunchOnce(t.Context(), launchOf(t, def), "4712")
	require.ErrorIs(t, err, starter.ErrAlreadyOpen)
	assert.Equal(t, first, open)

	def.BatchSize = 5
	_, err = runs.LaunchOnce(t.Context(), launchOf(t, def), "4711")
	require.ErrorIs(t, err, starter.ErrRequestReused)

	for _, requestID := range []string{"", strings.Repeat("x", 201), "\xff"} {
		_, err = runs.LaunchOnce(t.Context(), launchOf(t, def), requestID)
		require.ErrorIs(t, err, starter.ErrInvalidRequestID)
	}
}
