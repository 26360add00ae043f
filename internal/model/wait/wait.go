// Package wait pauses for no longer than a context lasts.
package wait

import (
	"context"
	"time"
)

// For waits for a time, or returns the context's error once that has ended.
func For(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
