package wait

import (
	"context"
	"time"
)

// Backoff gives the pauses between tries: First, and then twice as long each time, up to Longest.
type Backoff struct {
	First, Longest time.Duration
	last           time.Duration
}

// Next returns the next pause. It does not wait, so workflows can use it too.
func (b *Backoff) Next() time.Duration {
	b.last = min(max(2*b.last, b.First), b.Longest)
	return b.last
}

// Wait waits for the next pause, or returns the context's error once that has ended.
func (b *Backoff) Wait(ctx context.Context) error { return For(ctx, b.Next()) }
