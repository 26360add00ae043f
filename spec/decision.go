package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Names on the Temporal server. Approve and reject are both signals and updates.
const (
	TaskQueue         = "sapmigrate"
	WorkflowMigration = "Migration"
	// WorkflowInspection runs steps 1 to 3 on a definition.
	WorkflowInspection = "Inspection"
	// WorkflowReconciliation runs step 6 again, on a ReconcileRequest.
	WorkflowReconciliation = "Reconciliation"

	SignalApprove = "approve"
	SignalReject  = "reject"
	QueryStatus   = "status"

	// ErrorRefused is the type of the error with which an update is refused.
	ErrorRefused = "Refused"
)

const maxDecisionBytes = 4 << 10

// Decision is the payload of approve and reject. By is a claim: Temporal does
// not tell a workflow who sent a signal.
type Decision struct {
	// Plan is the digest shown in the preview. A rejection may leave it out.
	Plan   string `json:"plan"`
	By     string `json:"by"`
	Reason string `json:"reason,omitempty"`
}

// ParseDecision reads a payload strictly, so that a misspelt key never goes unnoticed.
func ParseDecision(payload []byte) (Decision, error) {
	const form = `send {"plan": "DIGEST", "by": "NAME"}`
	if len(payload) > maxDecisionBytes {
		return Decision{}, fmt.Errorf("the payload is larger than %d bytes", maxDecisionBytes)
	}
	if len(payload) == 0 || string(payload) == "null" {
		return Decision{}, errors.New("the payload is empty: " + form)
	}
	decoder := json.NewDecoder(bytes.NewReader(payload))
	decoder.DisallowUnknownFields()
	var decision Decision
	if err := decoder.Decode(&decision); err != nil {
		return Decision{}, fmt.Errorf("the payload is malformed (%w): %s", err, form)
	}
	if !json.Valid(payload) {
		return Decision{}, errors.New("the payload is malformed (more follows its end): " + form)
	}
	decision.Plan, decision.By = strings.TrimSpace(decision.Plan), strings.TrimSpace(decision.By)
	if decision.By == "" {
		return Decision{}, errors.New(`"by" is empty: ` + form)
	}
	return decision, nil
}

// Verdict is a decision that a run has accepted.
type Verdict struct {
	Decision
	Approved bool      `json:"approved"`
	At       time.Time `json:"at"`
}

// Refusal is a decision that a run has ignored, and why.
type Refusal struct {
	Signal string    `json:"signal"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
}

// ReconcileRequest names the frozen plan of a run, as its Status gives it.
type ReconcileRequest struct {
	PlanID string `json:"plan_id"`
}
