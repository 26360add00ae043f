package workflows

import (
	"slices"
	"strings"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/spec"
)

const refusalsKept = 20

// presence is how a run or a wave shows itself to operators: its status, its line
// in lists, its page in the UI, the chat channel and, at its end, the ledger.
type presence struct {
	status   spec.Status
	features step.Features
	// page renders the status as Markdown.
	page    func() string
	indexed string
}

func (p *presence) appear(ctx workflow.Context) error {
	info := workflow.GetInfo(ctx)
	p.status.ID, p.status.RunID, p.status.StartedAt = info.WorkflowExecution.ID, info.WorkflowExecution.RunID, info.WorkflowStartTime
	return workflow.SetQueryHandlerWithOptions(ctx, spec.QueryStatus, func() (spec.Status, error) { return p.status, nil },
		workflow.QueryHandlerOptions{Description: "The whole status, with the preview and the reconciliation"})
}

// findFeatures must come before any search attribute is set: an unregistered one would block the workflow.
func (p *presence) findFeatures(ctx workflow.Context) {
	p.features, _ = call(ctx, brief, step.FindFeatures, step.None{}) // a run goes on without them
}

// patient retries steps by these timeouts, and shows why.
func (p *presence) patient(ctx workflow.Context, timeouts spec.Timeouts) patience {
	return patience{timeouts: timeouts, show: func(reason string) {
		p.status.Waiting = reason
		p.describe(ctx)
	}}
}

func (p *presence) summary() spec.Summary {
	s := p.status
	summary := spec.Summary{
		ID: s.ID, RunID: s.RunID, StartedAt: s.StartedAt, Name: s.Name, Cycle: s.Cycle, Definition: s.Definition,
		State: s.State, Status: s.Status, Plan: s.Plan, PlanID: s.PlanID, Counts: s.Counts,
	}
	if s.Reconciliation != nil {
		summary.Agreement = s.Reconciliation.Status
	}
	return summary
}

// note puts the status where it can be read without a worker, and on the run's page.
func (p *presence) note(ctx workflow.Context) {
	if err := workflow.UpsertMemo(ctx, map[string]any{spec.MemoSummary: p.summary()}); err != nil {
		workflow.GetLogger(ctx).Warn("the run's line in lists could not be updated", "Error", err)
	}
	p.describe(ctx)
}

func (p *presence) describe(ctx workflow.Context) { workflow.SetCurrentDetails(ctx, p.page()) }

// index sets the search attributes, if the cluster has them.
func (p *presence) index(ctx workflow.Context, state, migration, wave string) {
	if !p.features.SearchAttributes || state == p.indexed {
		return
	}
	p.indexed = state
	var updates []temporal.SearchAttributeUpdate
	for _, attribute := range [][2]string{
		{spec.AttributeState, state}, {spec.AttributeMigration, migration}, {spec.AttributeCycle, p.status.Cycle}, {spec.AttributeWave, wave},
	} {
		if attribute[1] != "" {
			updates = append(updates, temporal.NewSearchAttributeKeyKeyword(attribute[0]).ValueSet(attribute[1]))
		}
	}
	if err := workflow.UpsertTypedSearchAttributes(ctx, updates...); err != nil {
		workflow.GetLogger(ctx).Warn("the run's search attributes could not be set", "Error", err)
	}
}

// notify tells the chat channel, if there is one. A run never fails for want of that.
func (p *presence) notify(ctx workflow.Context, summary spec.Summary) {
	if !p.features.Webhook {
		return
	}
	if _, err := call(ctx, brief, step.Notify, summary); err != nil {
		workflow.GetLogger(ctx).Warn("the webhook could not be called", "Error", err)
	}
}

// archive keeps the run for its report. It comes before the state is done, so that whoever sees that can ask for one.
func (p *presence) archive(ctx workflow.Context, patience patience, record step.Record) error {
	p.status.EndedAt = workflow.Now(ctx)
	record.Status = p.status
	record.Status.State = spec.StateDone
	_, err := call(ctx, patience, step.Archive, record)
	return err
}

// fail puts a cause before those that followed from it.
func (p *presence) fail(cause string) {
	p.status.Error = strings.TrimSuffix(cause+"; "+p.status.Error, "; ")
}

// listen takes a request as a signal, which the UI sends, and as an update, which
// gives its sender the answer. Both are judged on arrival: one that came early
// must not wait in a queue until it fits. The payload is taken raw, since the SDK
// would drop a malformed one without a trace.
func listen[Answer any](ctx workflow.Context, p *presence, name, description string, handle func(workflow.Context, string, []byte) (Answer, error)) error {
	judge := func(ctx workflow.Context, payload converter.RawValue) (Answer, error) {
		answer, err := handle(ctx, name, payload.Payload().GetData())
		if err != nil {
			kept := p.status.Refusals[max(0, len(p.status.Refusals)+1-refusalsKept):]
			p.status.Refusals = slices.Concat(kept, []spec.Refusal{{Signal: name, Reason: spec.Excerpt(err.Error()), At: workflow.Now(ctx)}})
			err = temporal.NewApplicationError(err.Error(), spec.ErrorRefused)
		}
		p.describe(ctx)
		return answer, err
	}
	signals := workflow.GetSignalChannelWithOptions(ctx, name, workflow.SignalChannelOptions{Description: description})
	workflow.Go(ctx, func(ctx workflow.Context) {
		for {
			var payload converter.RawValue
			signals.Receive(ctx, &payload)
			_, _ = judge(ctx, payload) // the status shows a refusal
		}
	})
	return workflow.SetUpdateHandlerWithOptions(ctx, name, judge, workflow.UpdateHandlerOptions{Description: description})
}
