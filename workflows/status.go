package workflows

import (
	"encoding/json"
	"errors"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/spec"
)

func (m *migration) setUp(ctx workflow.Context, definition json.RawMessage) error {
	understood, err := understand(ctx, definition, spec.Parse)
	if err != nil {
		return err
	}
	m.def, m.throttle = understood.Definition, step.Throttle{Sessions: understood.Definition.Sessions}
	m.status = spec.Status{Name: m.def.Name, Cycle: m.def.Cycle, Definition: understood.Fingerprint, State: spec.StateMapping, Validation: understood.Invalid}
	if parent := workflow.GetInfo(ctx).ParentWorkflowExecution; parent != nil {
		m.status.Wave = parent.ID
	}
	m.page = func() string { return migrationPage(m.status, workflow.Now(ctx)) }
	m.patience = m.patient(ctx, m.def.Timeouts)
	p := &m.presence
	return errors.Join(
		m.appear(ctx),
		listen(ctx, p, spec.SignalApprove, `Load the plan: {"plan": "DIGEST", "by": "NAME"}`, m.decide),
		listen(ctx, p, spec.SignalReject, `Decline the plan: {"by": "NAME"}`, m.decide),
		listen(ctx, p, spec.SignalPause, "Start no further batch", m.control),
		listen(ctx, p, spec.SignalResume, "Go on after a pause", m.control),
		listen(ctx, p, spec.SignalSetSessions, `Load so many batches at a time: {"sessions": 8}`, m.control),
	)
}

// enter moves on to a state, or shows what is new in the present one.
func (m *migration) enter(ctx workflow.Context, state spec.State) {
	changed := state != m.status.State
	m.status.State = state
	m.index(ctx, string(state), m.def.Name, m.status.Wave)
	m.note(ctx)

	// A wave hears of every state, and of progress ever more rarely: it has one history for all its migrations.
	const gapsPerElapsed = 10
	now, wave := workflow.Now(ctx), workflow.GetInfo(ctx).ParentWorkflowExecution
	due := now.Sub(m.toldWave) > max(time.Second, now.Sub(m.status.StartedAt)/gapsPerElapsed)
	if wave != nil && state != spec.StateDone && (changed || due) {
		m.toldWave, m.newsSent = now, m.newsSent+1
		workflow.SignalExternalWorkflow(ctx, wave.ID, wave.RunID, signalMigrationStatus, news{Number: m.newsSent, Status: m.status.Abridged()})
	}
}
