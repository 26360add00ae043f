package ledger

import (
	"context"
	"database/sql"
	"sync"
)

// sharedWrite is one caller's part of a transaction. Its work may run twice.
type sharedWrite struct {
	work func(context.Context, *sql.Tx) error
	done chan error
}

// writeQueue holds the writes that have arrived while another was on its way to the disk.
type writeQueue struct {
	mu      sync.Mutex
	waiting []sharedWrite
	// writing holds a token while one caller writes for all.
	writing chan struct{}
}

// transactShared is transact for the writes of many sessions. PostgreSQL lets
// transactions share a flush by itself; in SQLite they have to be one to do so.
func (l *Ledger) transactShared(ctx context.Context, work func(context.Context, *sql.Tx) error) error {
	q := l.queue
	if ctx.Err() != nil {
		return l.transact(ctx, func(tx *sql.Tx) error { return work(ctx, tx) })
	}
	own := sharedWrite{work: work, done: make(chan error, 1)}
	q.mu.Lock()
	q.waiting = append(q.waiting, own)
	q.mu.Unlock()
	select {
	case err := <-own.done:
		return err
	case q.writing <- struct{}{}:
	}
	q.mu.Lock()
	group := q.waiting
	q.waiting = nil
	q.mu.Unlock()
	l.writeGroup(context.WithoutCancel(ctx), group)
	<-q.writing
	return <-own.done
}

// writeGroup does not let one write fail because of another: after a failure, each gets a transaction of its own.
func (l *Ledger) writeGroup(ctx context.Context, group []sharedWrite) {
	if len(group) == 0 {
		return
	}
	var refused error
	err := l.transact(ctx, func(tx *sql.Tx) error {
		for i := 0; i < len(group) && refused == nil; i++ {
			refused = group[i].work(ctx, tx)
		}
		return refused
	})
	for i, write := range group {
		if refused != nil && len(group) > 1 {
			l.writeGroup(ctx, group[i:i+1])
		} else {
			write.done <- err
		}
	}
}
