package activities

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheStepsOfARunTakeTurnsToAskUntilOneIsCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p pulses
		for _, run := range []string{"a", "a", "a", "a", "b"} {
			p.join(run)
		}
		turns := func(run string) []bool { return []bool{p.isTurn(run), p.isTurn(run)} }
		assert.Equal(t, []bool{true, false}, turns("a"))
		assert.Equal(t, []bool{true, false}, turns("b"))

		p.leave("a", false)
		time.Sleep(HeartbeatInterval)
		assert.Equal(t, []bool{true, false}, turns("a"))

		p.leave("a", true)
		assert.Equal(t, []bool{true, true}, turns("a"))
		assert.Equal(t, []bool{true, false}, turns("b"))

		time.Sleep(hurriedFor + HeartbeatInterval)
		assert.Equal(t, []bool{true, false}, turns("a"))

		p.leave("b", false)
		assert.NotContains(t, p.byRun, "b")
	})
}
