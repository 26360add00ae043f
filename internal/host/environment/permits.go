package environment

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
)

// permits limits a system to its _SESSIONS across all workers of a ledger. Each
// open session holds one of that many locks, which a worker loses when it dies.
type permits struct {
	environment *Environment
	system      string

	mu sync.Mutex
	// busy marks the locks that this worker holds, or has only just released.
	busy []bool
}

func (p *permits) take(ctx context.Context) (func(), error) {
	l, err := p.environment.Ledger(ctx)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, busy := range p.busy {
		if busy {
			continue
		}
		unlock, err := l.TryLock(ctx, fmt.Sprint(p.system, i))
		if err != nil {
			return nil, err
		} else if unlock == nil {
			continue
		}
		p.busy[i] = true
		return func() {
			unlock()
			// The delay lets a waiting worker take the lock first.
			time.AfterFunc(2*sessions.PermitInterval, func() {
				p.mu.Lock()
				defer p.mu.Unlock()
				p.busy[i] = false
			})
		}, nil
	}
	return nil, nil
}
