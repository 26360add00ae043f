package wait_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/internal/model/wait"
)

func TestPausesDoubleUpToTheLongest(t *testing.T) {
	backoff := wait.Backoff{First: 3, Longest: 20}
	var pauses []time.Duration
	for range 5 {
		pauses = append(pauses, backoff.Next())
	}
	assert.Equal(t, []time.Duration{3, 6, 12, 20, 20}, pauses)
}

func TestAPauseEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	backoff := wait.Backoff{First: time.Hour, Longest: time.Hour}
	assert.ErrorIs(t, backoff.Wait(ctx), context.Canceled)
}
