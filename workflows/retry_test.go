package workflows_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestAStepIsRetriedWithGrowingPausesUntilItsTimeIsOver(t *testing.T) {
	s := newScenario(t, 1)
	s.validation = func(spec.Definition) (spec.Validation, error) { return spec.Validation{}, errors.New("no answer") }
	s.at(time.Minute, func() { assert.Equal(t, "no answer", s.status().Waiting) })

	status := s.migrate("timeouts: {retry: 200s}")

	assert.Equal(t, spec.Failed, status.Status)
	assert.Equal(t, "gave up after 3m20s of retries (timeouts.retry): no answer", status.Error)
	assert.Empty(t, status.Waiting)
	var seconds []int
	for _, at := range callsOf(s, step.Validate) {
		seconds = append(seconds, int(at.Seconds()))
	}
	assert.Equal(t, []int{0, 1, 3, 7, 15, 31, 63, 123, 183, 200}, seconds)
}

func TestAPermanentErrorIsNotRetried(t *testing.T) {
	s := newScenario(t, 1)
	s.validation = func(spec.Definition) (spec.Validation, error) { return spec.Validation{}, permanent("no such table") }

	assert.Equal(t, "no such table", s.migrate("").Error)
	assert.Len(t, callsOf(s, step.Validate), 1)
}

func TestAFailedValidationBlocksTheDryRun(t *testing.T) {
	s := newScenario(t, 1)
	s.validation = func(spec.Definition) (spec.Validation, error) { return spec.Validation{BlockingFailures: 1}, nil }

	assert.Equal(t, spec.Blocked, s.migrate("").Status)
	assert.Empty(t, callsOf(s, step.Extract))
}
