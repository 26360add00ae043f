package workflows

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.temporal.io/sdk/workflow"

	"github.com/sapmigrate/sapmigrate/spec"
)

// input is a definition as the workflow has understood it.
type input struct {
	Definition  spec.Definition `json:"definition"`
	Fingerprint string          `json:"fingerprint"`
	// Invalid is set in their place.
	Invalid *spec.Validation `json:"invalid,omitempty"`
}

// understand parses in a side effect, so that a later release with other defaults or checks replays the run unchanged.
func understand(ctx workflow.Context, definition json.RawMessage) (input, error) {
	var understood input
	err := workflow.SideEffect(ctx, func(workflow.Context) any {
		def, err := spec.Parse("input", definition)
		if err != nil {
			invalid := &spec.Validation{}
			invalid.Add(spec.Check{Name: spec.CheckDefinition, Severity: spec.SeverityError, Message: firstLines(err.Error())})
			return input{Invalid: invalid}
		}
		return input{Definition: def, Fingerprint: def.Fingerprint()}
	}).Get(&understood)
	return understood, err
}

func firstLines(text string) string {
	const most = 20
	lines := strings.SplitN(text, "\n", most+1)
	for i := range lines {
		lines[i] = spec.Excerpt(lines[i])
	}
	return strings.Join(lines[:min(len(lines), most)], "\n")
}

func (m *migration) setUp(ctx workflow.Context, definition json.RawMessage) error {
	understood, err := understand(ctx, definition)
	if err != nil {
		return err
	}
	execution := workflow.GetInfo(ctx).WorkflowExecution
	m.def = understood.Definition
	m.status = spec.Status{
		ID: execution.ID, RunID: execution.RunID, Name: m.def.Name, Cycle: m.def.Cycle,
		Definition: understood.Fingerprint, State: spec.StateMapping, Validation: understood.Invalid,
	}
	m.patience = patience{timeouts: m.def.Timeouts, show: func(reason string) {
		m.status.Waiting = reason
		m.describe(ctx)
	}}
	return errors.Join(
		workflow.SetQueryHandler(ctx, spec.QueryStatus, func() (spec.Status, error) { return m.status, nil }),
		m.listen(ctx, spec.SignalApprove),
		m.listen(ctx, spec.SignalReject),
	)
}

// enter moves on to a state, and notes it where it can be read without a worker.
func (m *migration) enter(ctx workflow.Context, state spec.State) {
	m.status.State = state
	m.note(ctx)
}

func (m *migration) note(ctx workflow.Context) {
	s := m.status
	summary := spec.Summary{
		ID: s.ID, RunID: s.RunID, StartedAt: workflow.GetInfo(ctx).WorkflowStartTime, Name: s.Name, Cycle: s.Cycle, Definition: s.Definition,
		State: s.State, Status: s.Status, Plan: s.Plan, PlanID: s.PlanID, Counts: s.Counts,
	}
	if s.Reconciliation != nil {
		summary.Agreement = s.Reconciliation.Status
	}
	if err := workflow.UpsertMemo(ctx, map[string]any{spec.MemoSummary: summary}); err != nil {
		workflow.GetLogger(ctx).Warn("the run's line in lists could not be updated", "Error", err)
	}
	m.describe(ctx)
}

// fail puts a cause before those that followed from it.
func (m *migration) fail(cause string) {
	m.status.Error = strings.TrimSuffix(cause+"; "+m.status.Error, "; ")
}

// describe writes what Temporal's UI shows as the run's current details.
func (m *migration) describe(ctx workflow.Context) {
	s := m.status
	paragraphs := []string{strings.TrimSpace(fmt.Sprintf("**%s** %s", s.State, s.Status))}
	if s.Preview != nil {
		paragraphs = append(paragraphs, code(s.Preview.Source.String())+" to "+code(s.Preview.Target.String())+": "+s.Counts.String())
		for _, warning := range s.Preview.Warnings {
			paragraphs = append(paragraphs, "Warning: "+code(warning))
		}
	}
	if s.State == spec.StateAwaitingApproval {
		paragraphs = append(paragraphs, fmt.Sprintf("The query `status` has the whole preview. To load, send the signal `approve` with "+
			"`{\"plan\": \"%s\", \"by\": \"YOUR NAME\"}`. To decline, send `reject` with the same.", s.Plan))
		if len(s.Refusals) > 0 {
			paragraphs = append(paragraphs, "Last decision refused: "+code(s.Refusals[len(s.Refusals)-1].Reason))
		}
	}
	if s.Reconciliation != nil {
		paragraphs = append(paragraphs, "Reconciliation: **"+string(s.Reconciliation.Status)+"**")
	}
	if s.Waiting != "" {
		paragraphs = append(paragraphs, "Retrying: "+code(s.Waiting))
	}
	if s.Error != "" {
		paragraphs = append(paragraphs, "Error: "+code(s.Error))
	}
	workflow.SetCurrentDetails(ctx, strings.Join(paragraphs, "\n\n"))
}

// code keeps text from SAP or from a caller from being read as Markdown.
func code(text string) string {
	return "`" + strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "`", "'") + "`"
}
