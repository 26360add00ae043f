package workflows

import (
	"cmp"
	"fmt"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/spec"
)

// WorkflowLoadSegment is the name of LoadSegment.
const WorkflowLoadSegment = "LoadSegment"

const (
	signalProgress    = "load_progress"
	failedBatchesKept = 20
	shortestReportGap = 300 * time.Millisecond
)

// Segment is a range of a plan's batches, with the load's progress so far.
type Segment struct {
	step.Plan
	First      int             `json:"first"`
	End        int             `json:"end"`
	Sessions   int             `json:"sessions"`
	ErrorLimit spec.ErrorLimit `json:"error_limit"`
	Timeouts   spec.Timeouts   `json:"timeouts"`
	Progress   Progress        `json:"progress"`
}

// Progress is how far a load has come.
type Progress struct {
	Load    spec.Load `json:"load"`
	Waiting string    `json:"waiting,omitempty"`
	// Proven means that a commit has been seen to save, so batches may run side by side.
	Proven bool `json:"proven,omitempty"`
	// Stopped says why no further batch may start.
	Stopped string `json:"stopped,omitempty"`
}

// LoadSegment loads a segment, Sessions batches at a time. Starting it by hand
// skips nothing: the ledger lets only an approved plan claim objects.
func LoadSegment(ctx workflow.Context, input Segment) (Progress, error) {
	s := &segment{Segment: input, next: input.First, reasons: make([]string, input.Sessions)}
	if parent := workflow.GetInfo(ctx).ParentWorkflowExecution; parent != nil {
		workflow.Go(ctx, func(ctx workflow.Context) { s.report(ctx, *parent) })
	}
	for !s.Progress.Proven && s.mayGoOn(ctx) {
		if s.loadBatch(ctx, 0, s.next); !s.Progress.Proven {
			s.next++
		}
	}
	sessions := workflow.NewWaitGroup(ctx)
	for session := range s.Sessions {
		sessions.Go(ctx, func(ctx workflow.Context) {
			for s.mayGoOn(ctx) {
				s.next++
				s.loadBatch(ctx, session, s.next-1)
			}
		})
	}
	sessions.Wait(ctx)
	return s.Progress, nil
}

type segment struct {
	Segment
	next int
	// reasons holds why each session is retrying.
	reasons    []string
	unreported bool
}

func (s *segment) mayGoOn(ctx workflow.Context) bool {
	return s.next < s.End && s.Progress.Stopped == "" && ctx.Err() == nil
}

func (s *segment) loadBatch(ctx workflow.Context, session, index int) {
	p := patience{timeouts: s.Timeouts, show: func(reason string) { s.showWaiting(session, reason) }}
	done, err := call(ctx, p, step.LoadBatch, step.Batch{Plan: s.Plan, Index: index, Probe: !s.Progress.Proven})
	switch {
	case err != nil && ctx.Err() == nil:
		s.stop(fmt.Sprintf("batch %d: %s", index+1, err.Error()))
	case err != nil:
	case done.Proven:
		s.Progress.Proven = true
	default:
		s.count(done.BatchResult)
	}
}

func (s *segment) count(result spec.BatchResult) {
	load := &s.Progress.Load
	load.BatchesDone++
	load.Add(result.Tally)
	if result.Failed+result.InDoubt > 0 && len(load.FailedBatches) < failedBatchesKept {
		load.FailedBatches = append(load.FailedBatches, result)
	}
	if s.unreported = true; s.ErrorLimit.Exceeded(load.Attempted, load.Failed) && s.next < load.Batches {
		s.stop(fmt.Sprintf("the load stopped itself: the target refused %d of %d objects, which is more than error_limit.percent (%d)",
			load.Failed, load.Attempted, s.ErrorLimit.Percent))
	}
}

func (s *segment) stop(reason string) {
	if s.Progress.Stopped == "" {
		s.Progress.Stopped = reason
	}
}

func (s *segment) showWaiting(session int, reason string) {
	s.reasons[session] = reason
	shown := cmp.Or(s.reasons...)
	s.Progress.Waiting, s.unreported = shown, s.unreported || shown != s.Progress.Waiting
}

// report tells the parent of progress, ever more rarely: a load of two days sends about a thousand signals.
func (s *segment) report(ctx workflow.Context, parent workflow.Execution) {
	const gapsPerElapsed = 100
	for workflow.Await(ctx, func() bool { return s.unreported }) == nil {
		s.unreported = false
		workflow.SignalExternalWorkflow(ctx, parent.ID, parent.RunID, signalProgress, s.Progress)
		gap := max(shortestReportGap, workflow.Now(ctx).Sub(s.Progress.Load.StartedAt)/gapsPerElapsed)
		if workflow.Sleep(ctx, gap) != nil {
			return
		}
	}
}
