package workflows

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/sapmigrate/sapmigrate/internal/present/runpage"
	"github.com/sapmigrate/sapmigrate/spec"
)

// awaitApproval returns no outcome if the plan is approved and its time has come. Without a decision, the run expires.
func (m *migration) awaitApproval(ctx workflow.Context) (spec.Outcome, error) {
	m.enter(ctx, spec.StateAwaitingApproval)
	waiting := m.summary()
	workflow.Go(ctx, func(ctx workflow.Context) { m.notify(ctx, waiting) })
	decided, err := workflow.AwaitWithOptions(ctx, workflow.AwaitOptions{
		Timeout: m.def.Timeouts.Approval.Std(), TimerOptions: workflow.TimerOptions{Summary: "the time to decide on plan " + m.status.Plan},
	}, func() bool { return m.status.Decision != nil })
	if err == nil && decided {
		err = m.awaitNotBefore(ctx)
	}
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

// awaitNotBefore waits for the time that an approval has set. Until then, another decision can replace it.
func (m *migration) awaitNotBefore(ctx workflow.Context) error {
	defer func() { m.scheduled, m.status.Waiting = false, "" }()
	for decision := m.status.Decision; decision.Approved && decision.NotBefore.After(workflow.Now(ctx)); decision = m.status.Decision {
		m.scheduled, m.status.Waiting = true, "the plan is approved, and loads at "+decision.NotBefore.Format(time.RFC3339)
		m.enter(ctx, spec.StatePaused)
		replaced, err := workflow.AwaitWithOptions(ctx, workflow.AwaitOptions{
			Timeout: decision.NotBefore.Sub(workflow.Now(ctx)), TimerOptions: workflow.TimerOptions{Summary: "not_before"},
		}, func() bool { return m.status.Decision != decision })
		if err != nil || !replaced {
			return err
		}
	}
	return nil
}

func (m *migration) decide(ctx workflow.Context, name string, payload []byte) (*spec.Verdict, error) {
	//workflowcheck:ignore decoding JSON into a struct is deterministic
	decision, err := spec.ParseDecision(payload)
	if err == nil {
		err = m.checkDecision(name, decision)
	}
	if err != nil {
		return nil, err
	}
	decision.Plan, m.scheduled = m.status.Plan, false
	m.keepReplaced()
	m.status.Decision = &spec.Verdict{Decision: decision, Approved: name == spec.SignalApprove, At: workflow.Now(ctx)}
	return m.status.Decision, nil
}

// keepReplaced keeps the present decision for the report, before another takes its place.
func (m *migration) keepReplaced() {
	const kept = 50
	s := &m.status
	if s.Decision == nil {
		return
	}
	s.Replaced = append(s.Replaced, *s.Decision)
	if len(s.Replaced) > kept {
		s.Replaced, s.ReplacedEarlier = s.Replaced[1:], s.ReplacedEarlier+1
	}
}

func (m *migration) checkDecision(name string, decision spec.Decision) error {
	switch s := m.status; {
	case s.Decision != nil && !m.scheduled:
		return fmt.Errorf("plan %s has been decided already, by %s", s.Plan, s.Decision.By)
	case m.def.DryRun:
		return errors.New("this run is a dry run, so there is nothing to approve or decline. To load, start it again without dry_run")
	case s.Status != "" || s.State == spec.StateReconciling:
		return errors.New("the run is ending, so it is too late to approve or decline it")
	case s.State != spec.StateAwaitingApproval && !m.scheduled:
		return fmt.Errorf("it came too early: the run is in state %s and has no plan yet. Wait until it awaits approval, or cancel it", s.State)
	case decision.By == runpage.NamePlaceholder:
		return fmt.Errorf(`"by" still says %s. Replace that with your name`, runpage.NamePlaceholder)
	case decision.Plan == "" && name == spec.SignalApprove:
		return errors.New(`"plan" is empty. Give the digest that the preview shows`)
	case decision.Plan != "" && !strings.EqualFold(decision.Plan, s.Plan):
		return fmt.Errorf("%q is not the plan that awaits approval. Read this run's preview, and give the digest that it shows", decision.Plan)
	}
	return nil
}
