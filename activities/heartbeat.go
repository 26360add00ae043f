package activities

import (
	"context"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
)

// HeartbeatInterval is about how long a cancellation takes to reach a running step.
const HeartbeatInterval = 300 * time.Millisecond

const (
	beatsPerTimeout = 5
	hurriedFor      = 10 * HeartbeatInterval
)

// pulses spares Temporal most heartbeats, each of which is a write there. A cancellation comes
// as a heartbeat's answer, so the steps of one workflow take turns to ask, and all ask once one is told.
type pulses struct {
	mu    sync.Mutex
	byRun map[string]*pulse
}

type pulse struct {
	steps        int
	last         time.Time
	hurriedUntil time.Time
}

func (p *pulses) join(run string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byRun == nil {
		p.byRun = map[string]*pulse{}
	}
	if p.byRun[run] == nil {
		p.byRun[run] = &pulse{}
	}
	p.byRun[run].steps++
}

func (p *pulses) leave(run string, cancelled bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	shared := p.byRun[run]
	if shared.steps--; shared.steps == 0 {
		delete(p.byRun, run)
	} else if cancelled {
		shared.hurriedUntil = time.Now().Add(hurriedFor)
	}
}

// isTurn reports whether a step is to ask for all.
func (p *pulses) isTurn(run string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	shared, now := p.byRun[run], time.Now()
	if now.Sub(shared.last) < HeartbeatInterval*3/4 && now.After(shared.hurriedUntil) {
		return false
	}
	shared.last = now
	return true
}

// beat shows that the worker lives, and no more: each call to a system has a timeout of
// its own, and progress is in the ledger and the store. It ends with stop, or once ended is closed.
func (p *pulses) beat(ctx context.Context, ended <-chan struct{}, stop context.CancelFunc) {
	info := activity.GetInfo(ctx)
	run := info.WorkflowExecution.RunID
	p.join(run)
	defer func() { p.leave(run, temporal.IsCanceledError(context.Cause(ctx))) }()
	ticker := time.NewTicker(HeartbeatInterval)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ticker.C:
			if p.isTurn(run) || time.Since(last)+HeartbeatInterval >= info.HeartbeatTimeout/beatsPerTimeout {
				activity.RecordHeartbeat(ctx)
				last = time.Now()
			}
		case <-activity.GetWorkerStopChannel(ctx):
			stop()
			return
		case <-ended:
			return
		}
	}
}
