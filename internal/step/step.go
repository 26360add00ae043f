// Package step names the activities and says what each takes and returns. It is
// all that workflows know of them. No input or result holds more than samples of rows.
package step

import "github.com/sapmigrate/sapmigrate/spec"

// Activity is an activity's name, bound to its types. Every activity is safe to repeat.
type Activity[In, Out any] string

// The activities, in the order of a run.
const (
	// MapFields returns nil where a system cannot be read, and leaves it to Validate to say why.
	MapFields         Activity[spec.Definition, *spec.MappingReport] = "MapFields"
	SuggestTransforms Activity[spec.Definition, []spec.Suggestion]   = "SuggestTransforms"
	Validate          Activity[spec.Definition, spec.Validation]     = "Validate"
	Extract           Activity[DryRun, None]                         = "Extract"
	FreezePlan        Activity[DryRun, Frozen]                       = "FreezePlan"
	DiscardSnapshot   Activity[Snapshot, None]                       = "DiscardSnapshot"
	BeginLoad         Activity[Approved, None]                       = "BeginLoad"
	LoadBatch         Activity[Batch, BatchDone]                     = "LoadBatch"
	EndLoad           Activity[spec.ReconcileRequest, Accounts]      = "EndLoad"
	Reconcile         Activity[spec.ReconcileRequest, spec.Audit]    = "Reconcile"
)

// None is the result of an activity that has none.
type None struct{}

// Snapshot names the copy of the source tables that a workflow run works on.
type Snapshot struct {
	RunID string `json:"run_id"`
}

// DryRun is the input of step 4.
type DryRun struct {
	Snapshot
	Definition spec.Definition `json:"definition"`
}

// Frozen is the result of step 4.
type Frozen struct {
	PlanID  string       `json:"plan_id"`
	Digest  string       `json:"digest"`
	Preview spec.Preview `json:"preview"`
}

// Approved is a plan with the decision that lets it load.
type Approved struct {
	PlanID  string       `json:"plan_id"`
	Verdict spec.Verdict `json:"verdict"`
}

// Batch names one batch of a plan, counting from zero.
type Batch struct {
	PlanID string `json:"plan_id"`
	Index  int    `json:"index"`
	// Probe stops at the first commit that is seen to save something.
	Probe bool `json:"probe,omitempty"`
}

// BatchDone is the result of a batch, unless a probe has stopped early with Proven.
type BatchDone struct {
	spec.BatchResult
	Proven bool `json:"proven,omitempty"`
}

// Accounts is what the ledger says of a plan's objects.
type Accounts struct {
	Counts  spec.Counts        `json:"counts"`
	Rejects []spec.RejectGroup `json:"rejects,omitempty"`
}
