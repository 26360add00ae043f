package activities

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/internal/step"
)

func TestTheStepsOfARunTakeTurnsToSendHeartbeatsUntilOneIsCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var h heartbeats
		for _, run := range []string{"a", "a", "a", "a", "b"} {
			h.join(run)
		}
		turns := func(run string) []bool { return []bool{h.isTurn(run), h.isTurn(run)} }
		assert.Equal(t, []bool{true, false}, turns("a"))
		assert.Equal(t, []bool{true, false}, turns("b"))

		h.leave("a", false)
		time.Sleep(step.HeartbeatInterval)
		assert.Equal(t, []bool{true, false}, turns("a"))

		h.leave("a", true)
		assert.Equal(t, []bool{true, true}, turns("a"))
		assert.Equal(t, []bool{true, false}, turns("b"))

		time.Sleep(afterCancellation + step.HeartbeatInterval)
		assert.Equal(t, []bool{true, false}, turns("a"))

		h.leave("b", false)
		assert.NotContains(t, h.byRun, "b")
	})
}
