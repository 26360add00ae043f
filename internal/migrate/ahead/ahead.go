// Package ahead works on several items at once, and hands their results over in order.
package ahead

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Queue serves one goroutine. Only the work runs in others.
type Queue[T any] struct {
	ctx     context.Context
	limit   int
	use     func(T) error
	pending []*job[T]
}

type job[T any] struct {
	errgroup.Group
	result T
}

// Run has fill add work, of which up to limit is under way at a time, and gives each result
// to use. It stops at the first error, and returns only when no work is running.
func Run[T any](ctx context.Context, limit int, fill func(*Queue[T]) error, use func(T) error) error {
	ctx, cancel := context.WithCancel(ctx)
	q := &Queue[T]{ctx: ctx, limit: max(1, limit), use: use}
	err := fill(q)
	for err == nil && len(q.pending) > 0 {
		err = q.useOldest()
	}
	cancel()
	for _, abandoned := range q.pending {
		_ = abandoned.Wait() // the first error is the cause
	}
	return err
}

// Add starts work. If that reaches the limit, it waits for the oldest and uses its result.
func (q *Queue[T]) Add(work func(context.Context) (T, error)) error {
	j := &job[T]{}
	j.Go(func() (err error) {
		j.result, err = work(q.ctx)
		return err
	})
	q.pending = append(q.pending, j)
	if len(q.pending) < q.limit {
		return nil
	}
	return q.useOldest()
}

func (q *Queue[T]) useOldest() error {
	oldest := q.pending[0]
	q.pending = q.pending[1:]
	if err := oldest.Wait(); err != nil {
		return err
	}
	return q.use(oldest.result)
}
