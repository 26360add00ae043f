package spec

import (
	"fmt"
	"time"
)

// State is where a run stands.
type State string

// The states, in the order in which a run passes them.
const (
	StateMapping          State = "mapping"
	StateSuggesting       State = "suggesting"
	StateValidating       State = "validating"
	StateDryRun           State = "dry_run"
	StateAwaitingApproval State = "awaiting_approval"
	StateLoading          State = "loading"
	StateReconciling      State = "reconciling"
	StateDone             State = "done"
)

// Outcome is how a run ended. It is empty until then.
type Outcome string

// The outcomes.
const (
	Completed Outcome = "completed" // every object is loaded or skipped
	Partial   Outcome = "partial"   // some are
	Failed    Outcome = "failed"    // none is
	Blocked   Outcome = "blocked"   // validation found an error
	Previewed Outcome = "previewed" // a dry run only
	Declined  Outcome = "declined"
	Expired   Outcome = "expired" // no decision came in time
	Cancelled Outcome = "cancelled"
)

// Status is the one document that the status query, a workflow's result and --json share.
type Status struct {
	ID    string `json:"id"`
	RunID string `json:"run_id"`
	Name  string `json:"name"`
	Cycle string `json:"cycle"`
	// Definition is the fingerprint of the definition that the run was started with.
	Definition string  `json:"definition"`
	State      State   `json:"state"`
	Status     Outcome `json:"status"`
	// Error says why the run, its load or its reconciliation stopped early.
	Error string `json:"error,omitempty"`
	// Waiting says why a step is being retried.
	Waiting string `json:"waiting,omitempty"`

	// Plan is the digest that an approval must quote.
	Plan string `json:"plan"`
	// PlanID locates the frozen plan in the store.
	PlanID string `json:"plan_id,omitempty"`
	Counts Counts `json:"counts"`

	Mapping        *MappingReport  `json:"mapping,omitempty"`
	Suggestions    []Suggestion    `json:"suggestions,omitempty"`
	Validation     *Validation     `json:"validation,omitempty"`
	Preview        *Preview        `json:"preview,omitempty"`
	Decision       *Verdict        `json:"decision,omitempty"`
	Refusals       []Refusal       `json:"refusals,omitempty"`
	Load           *Load           `json:"load,omitempty"`
	Reconciliation *Reconciliation `json:"reconciliation,omitempty"`
	// Rejects groups all rejects after the load: the dry run's and the target's.
	Rejects []RejectGroup `json:"rejects,omitempty"`
}

// Clean reports whether a finished run leaves nothing for a person to look at.
func (s Status) Clean() bool {
	if s.Error != "" {
		return false
	}
	if s.Status == Previewed {
		return s.Counts.Rejected == 0 && s.Counts.InDoubt == 0
	}
	return s.Status == Completed && s.Reconciliation != nil && s.Reconciliation.Status == Match
}

// Counts accounts for every selected object: Selected is the sum of the rest.
type Counts struct {
	Selected int `json:"selected"`
	Loaded   int `json:"loaded"`
	// Skipped counts objects that an earlier run of this cycle loaded.
	Skipped  int `json:"skipped"`
	Rejected int `json:"rejected"`
	InDoubt  int `json:"in_doubt"`
	Pending  int `json:"pending"`
}

// Outcome is how a load with these counts has ended.
func (c Counts) Outcome() Outcome {
	switch c.Loaded + c.Skipped {
	case c.Selected:
		return Completed
	case 0:
		return Failed
	}
	return Partial
}

// Load is the progress of step 5.
type Load struct {
	StartedAt   time.Time `json:"started_at"`
	EndedAt     time.Time `json:"ended_at,omitzero"`
	Batches     int       `json:"batches"`
	BatchesDone int       `json:"batches_done"`
	Tally
	// FailedBatches holds the first few batches that had a failure.
	FailedBatches []BatchResult `json:"failed_batches,omitempty"`
}

// Tally counts what became of the objects of one or more batches.
type Tally struct {
	Attempted int `json:"attempted"`
	Succeeded int `json:"succeeded"`
	Failed    int `json:"failed"`
	InDoubt   int `json:"in_doubt"`
	// Skipped counts objects that turned out to be loaded by another run.
	Skipped int `json:"skipped"`
}

// Add adds other to t.
func (t *Tally) Add(other Tally) {
	t.Attempted += other.Attempted
	t.Succeeded += other.Succeeded
	t.Failed += other.Failed
	t.InDoubt += other.InDoubt
	t.Skipped += other.Skipped
}

// BatchResult is what became of one batch.
type BatchResult struct {
	Batch int `json:"batch"`
	Tally
	Committed bool `json:"committed"`
	// Errors holds the first few.
	Errors []Example `json:"errors,omitempty"`
}

// Summary is a run's line in a list. It is kept in the workflow's memo.
type Summary struct {
	ID         string    `json:"id"`
	RunID      string    `json:"run_id"`
	Name       string    `json:"name"`
	Cycle      string    `json:"cycle"`
	Definition string    `json:"definition"`
	State      State     `json:"state"`
	Status     Outcome   `json:"status"`
	Plan       string    `json:"plan"`
	PlanID     string    `json:"plan_id,omitempty"`
	Counts     Counts    `json:"counts"`
	Agreement  Agreement `json:"reconciliation,omitempty"`
	StartedAt  time.Time `json:"started_at"`
}

// MemoSummary is the memo field that holds a run's Summary.
const MemoSummary = "summary"

func (c Counts) String() string {
	return fmt.Sprintf("%d selected = %d loaded + %d skipped + %d rejected + %d in doubt + %d pending",
		c.Selected, c.Loaded, c.Skipped, c.Rejected, c.InDoubt, c.Pending)
}
