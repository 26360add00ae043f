package workflows

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/sapmigrate/sapmigrate/spec"
)

const refusalsKept = 20

// awaitApproval returns no outcome if the plan is approved. Silence means no.
func (m *migration) awaitApproval(ctx workflow.Context) (spec.Outcome, error) {
	m.enter(ctx, spec.StateAwaitingApproval)
	decided, err := workflow.AwaitWithTimeout(ctx, m.def.Timeouts.Approval.Std(), func() bool { return m.status.Decision != nil })
	switch {
	case err != nil:
		return "", err
	case !decided:
		return spec.Expired, nil
	case !m.status.Decision.Approved:
		return spec.Declined, nil
	}
	return "", nil
}

// listen takes a decision as a signal, which the UI sends, and as an update, which
// gives its sender the answer. Both are judged on arrival: one that came early
// must not wait in a queue until it fits. The payload is taken raw, since the SDK
// would drop a malformed one without a trace.
func (m *migration) listen(ctx workflow.Context, name string) error {
	workflow.Go(ctx, func(ctx workflow.Context) {
		signals := workflow.GetSignalChannel(ctx, name)
		for {
			var payload converter.RawValue
			signals.Receive(ctx, &payload)
			_ = m.decide(ctx, name, payload) // the status shows the refusal
		}
	})
	return workflow.SetUpdateHandler(ctx, name, func(ctx workflow.Context, payload converter.RawValue) (*spec.Verdict, error) {
		if err := m.decide(ctx, name, payload); err != nil {
			return nil, temporal.NewApplicationError(err.Error(), spec.ErrorRefused)
		}
		return m.status.Decision, nil
	})
}

func (m *migration) decide(ctx workflow.Context, name string, payload converter.RawValue) error {
	//workflowcheck:ignore decoding JSON into a struct is deterministic
	decision, err := spec.ParseDecision(payload.Payload().GetData())
	if err == nil {
		err = m.admit(name, decision)
	}
	if err != nil {
		kept := m.status.Refusals[max(0, len(m.status.Refusals)+1-refusalsKept):]
		m.status.Refusals = slices.Concat(kept, []spec.Refusal{{Signal: name, Reason: spec.Excerpt(err.Error()), At: workflow.Now(ctx)}})
		m.describe(ctx)
		return err
	}
	decision.Plan = m.status.Plan
	m.status.Decision = &spec.Verdict{Decision: decision, Approved: name == spec.SignalApprove, At: workflow.Now(ctx)}
	return nil
}

func (m *migration) admit(name string, decision spec.Decision) error {
	switch s := m.status; {
	case s.Decision != nil:
		return fmt.Errorf("plan %s has been decided already, by %s", s.Plan, s.Decision.By)
	case m.def.DryRun:
		return errors.New("this run is a dry run and takes no decision: start it again without dry_run")
	case s.State == spec.StateDone:
		return errors.New("the run has ended")
	case s.State != spec.StateAwaitingApproval:
		return fmt.Errorf("it came too early: the run is in state %s and has no plan yet. Decide once it awaits approval, or cancel it", s.State)
	case decision.Plan == "" && name == spec.SignalApprove:
		return errors.New(`"plan" is empty: quote the digest that the preview shows`)
	case decision.Plan != "" && !strings.EqualFold(decision.Plan, s.Plan):
		return fmt.Errorf("%q is not the plan that waits: read this run's preview, and quote its digest", decision.Plan)
	}
	return nil
}
