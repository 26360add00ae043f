package sessions_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
)

func TestASlowSystemGetsFewerReadsUntilItRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pace := sessions.NewPace(16, 10*time.Second)
		// atOnce runs 200 reads from 8 readers, and returns the most that ran together in the second half.
		atOnce := func(kind string, took time.Duration) int {
			var begun, running atomic.Int64
			var mu sync.Mutex
			var readers sync.WaitGroup
			most := 0
			for range 8 {
				readers.Go(func() {
					for range 25 {
						assert.NoError(t, pace.Do(t.Context(), func() (string, error) {
							mu.Lock()
							if now := int(running.Add(1)); begun.Add(1) > 100 {
								most = max(most, now)
							}
							mu.Unlock()
							time.Sleep(took)
							running.Add(-1)
							return kind, nil
						}))
					}
				})
			}
			readers.Wait()
			return most
		}
		assert.Equal(t, 8, atOnce("pages", 400*time.Millisecond))
		assert.Equal(t, 8, atOnce("wider pages", 3*time.Second))
		assert.Equal(t, 1, atOnce("pages", 3*time.Second))
		assert.Equal(t, 8, atOnce("pages", 500*time.Millisecond))
		assert.Equal(t, 1, atOnce("never seen", 11*time.Second))
	})
}
