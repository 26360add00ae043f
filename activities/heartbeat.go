package activities

import (
	"context"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/sapmigrate/sapmigrate/internal/step"
)

const (
	beatsPerTimeout = 5
	// afterCancellation is how long all steps of a workflow send heartbeats after one was cancelled.
	afterCancellation = 10 * step.HeartbeatInterval
)

// heartbeats keeps the number of heartbeats low, because each is a write in Temporal's database.
// A cancellation arrives as the answer to a heartbeat. So the steps of one workflow take turns
// to send one, and all of them send one as soon as one step has been cancelled.
type heartbeats struct {
	mu    sync.Mutex
	byRun map[string]*runHeartbeat
}

type runHeartbeat struct {
	steps        int
	last         time.Time
	allSendUntil time.Time
}

func (h *heartbeats) join(run string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byRun == nil {
		h.byRun = map[string]*runHeartbeat{}
	}
	if h.byRun[run] == nil {
		h.byRun[run] = &runHeartbeat{}
	}
	h.byRun[run].steps++
}

func (h *heartbeats) leave(run string, cancelled bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	shared := h.byRun[run]
	shared.steps--
	if shared.steps == 0 {
		delete(h.byRun, run)
	} else if cancelled {
		shared.allSendUntil = time.Now().Add(afterCancellation)
	}
}

// isTurn reports whether a step should now send the heartbeat for all steps of its workflow.
func (h *heartbeats) isTurn(run string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	shared, now := h.byRun[run], time.Now()
	if now.Sub(shared.last) < step.HeartbeatInterval*3/4 && now.After(shared.allSendUntil) {
		return false
	}
	shared.last = now
	return true
}

// send sends heartbeats until ended is closed, and calls stop if the worker stops. A heartbeat shows only
// that the worker is alive: each call to a system has its own timeout, and progress is in the ledger and the store.
func (h *heartbeats) send(ctx context.Context, ended <-chan struct{}, stop context.CancelFunc) {
	info := activity.GetInfo(ctx)
	run := info.WorkflowExecution.RunID
	h.join(run)
	defer func() { h.leave(run, temporal.IsCanceledError(context.Cause(ctx))) }()
	ticker := time.NewTicker(step.HeartbeatInterval)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ticker.C:
			if h.isTurn(run) || time.Since(last)+step.HeartbeatInterval >= info.HeartbeatTimeout/beatsPerTimeout {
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
