package main

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

func (s *sandbox) requireUntouched() {
	s.Helper()
	require.Zero(s, s.s4.Calls(loadRates))
	require.Zero(s, s.s4.Calls(commit))
	require.Zero(s, s.s4.Count("ZRATES"))
}

func TestAWrongDecisionIsRefusedVisiblyAndTheWaitGoesOn(t *testing.T) {
	s := newSandbox(t, 10, sim.Options{})
	s.define("rates")
	d := s.dev()
	// A dry run has the digest of the real run, so even an early signal can quote it.
	digest := document[spec.Status](s.succeed("run", "rates.yaml", "--dry-run", "--json")).Plan
	reading := newGate(t)
	s.ecc.Intercept(func(call sim.Call) sim.Fault {
		if call.Value("QUERY_TABLE") == "ZRATES" && !closed(reading.reached) {
			reading.hold()
		}
		return sim.Fault{}
	})
	id := document[starter.Run](s.succeed("start", "rates.yaml", "--json")).ID
	signal := func(payload any) {
		require.NoError(t, d.temporal.SignalWorkflow(t.Context(), id, "", spec.SignalApprove, payload))
	}

	s.awaitGate(reading)
	require.Contains(t, s.exits(exitNotClean, "rejects", id).stderr.String(), "has no plan yet")
	signal(spec.Decision{Plan: digest, By: "early"})
	d.await(id, func(status spec.Status) bool { return len(status.Refusals) == 1 })
	reading.open()
	require.Equal(t, digest, d.await(id, inState(spec.StateAwaitingApproval)).Plan)
	signal(nil)
	signal("yes")
	signal(json.RawMessage(`{"plan": "` + digest + `", "name": "misspelt"}`))
	signal(spec.Decision{By: "no plan"})
	signal(spec.Decision{Plan: digest})
	refused := s.exits(exitNotClean, "approve", id, "--plan", "0123456789ab", "--by", "stale")

	require.Contains(t, refused.stderr.String(), `"0123456789ab" is not the plan that awaits approval`)
	status := d.await(id, func(status spec.Status) bool { return len(status.Refusals) == 7 })
	for i, reason := range []string{"too early", "empty", "malformed", `unknown field "name"`, `"plan" is empty`, `"by" is empty`, "not the plan that awaits approval"} {
		require.Contains(t, status.Refusals[i].Reason, reason)
	}
	require.Equal(t, spec.StateAwaitingApproval, status.State)
	s.requireUntouched()

	signal(spec.Decision{Plan: digest, By: "in the UI"})
	status = d.finished(id)
	s.requireClean(status, spec.Counts{Selected: 10, Loaded: 10})
	require.Equal(t, "in the UI", status.Decision.By)
	require.Contains(t, s.exits(exitNotClean, "approve", id, "--plan", digest, "--by", "late").stderr.String(), "has ended as completed")
}

func TestNothingIsLoadedWithoutApproval(t *testing.T) {
	s := newSandbox(t, 10, sim.Options{})
	s.define("rates")
	s.write("brief.yaml", s.read("rates.yaml")+"timeouts: {approval: 1s}\n")
	d := s.dev()

	declined := d.propose("rates.yaml")
	s.succeed("reject", declined.ID, "--by", "the test", "--reason", "wrong weekend")
	require.Equal(t, spec.Declined, d.finished(declined.ID).Status)

	cancelled := d.propose("rates.yaml")
	s.succeed("cancel", cancelled.ID)
	require.Equal(t, spec.Cancelled, d.finished(cancelled.ID).Status)

	// Piped input is not a person.
	expiring := s.prepare("run", "brief.yaml", "--json")
	expiring.command.Stdin = strings.NewReader("yes\nyes\n")
	require.Equal(t, exitNotClean, expiring.start().wait())
	require.Equal(t, spec.Expired, document[spec.Status](expiring).Status)

	previewed := document[spec.Status](s.succeed("run", "rates.yaml", "--dry-run", "--json"))
	require.Equal(t, spec.Previewed, previewed.Status)
	require.Len(t, previewed.Preview.Samples, 5)

	// Starting the load's own workflow by hand skips no approval.
	segment, err := d.temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: spec.TaskQueue}, step.LoadSegment,
		step.Segment{Plan: step.Plan{PlanID: previewed.PlanID}, End: 1})
	require.NoError(t, err)
	var progress step.Progress
	require.NoError(t, segment.Get(t.Context(), &progress))
	require.Contains(t, progress.Stopped, "no approval of this plan")

	s.requireUntouched()
	s.until("the list to catch up", func() bool {
		var outcomes []string
		for _, run := range document[[]spec.Summary](s.succeed("list", "--json")) {
			outcomes = append(outcomes, string(run.Status))
		}
		return strings.Join(outcomes, " ") == "previewed expired cancelled declined"
	})
	earlier := document[spec.Status](s.exits(exitNotClean, "status", declined.ID, "--run", declined.RunID, "--json"))
	require.Equal(t, "wrong weekend", earlier.Decision.Reason)
}

func (s *sandbox) atTerminal(args ...string) (*process, io.Writer) {
	keyboard, terminal, err := pty.Open()
	require.NoError(s, err)
	s.Cleanup(func() { _ = keyboard.Close() })
	p := s.prepare(args...)
	p.command.Stdin, p.command.Stdout = terminal, terminal
	p.command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	p.start()
	require.NoError(s, terminal.Close())
	go func() { _, _ = io.Copy(&p.stdout, keyboard) }() // it ends with the process
	return p, keyboard
}

func (p *process) enter(keyboard io.Writer, line string) {
	_, err := io.WriteString(keyboard, line+"\n")
	require.NoError(p, err)
}

func TestRunAsksAtATerminal(t *testing.T) {
	s := newSandbox(t, 10, sim.Options{})
	s.define("rates")

	declining, keyboard := s.atTerminal("run", "rates.yaml")
	declining.enter(keyboard, "yes") // before the preview, so it does not count
	declining.awaitText("Load 10 objects into s4 (S4H client 100)? [yes/no]")
	declining.enter(keyboard, "no")
	require.Equal(t, exitNotClean, declining.wait())
	s.requireUntouched()

	approving, keyboard := s.atTerminal("run", "rates.yaml")
	approving.awaitText("[yes/no]")
	approving.enter(keyboard, "yes")
	require.Equal(t, exitClean, approving.wait())
	require.Equal(t, s.ecc.Rows("ZRATES"), s.s4.Rows("ZRATES"))
}

func TestAnInterruptedRunKeepsWaitingAndApproveFinishesItAlone(t *testing.T) {
	s := newSandbox(t, 10, sim.Options{})
	s.define("rates")
	run := s.start("run", "rates.yaml")
	run.awaitText("To decline")
	require.Equal(t, exitNotClean, run.signal(os.Interrupt))
	require.Contains(t, run.stderr.String(), "rates.default is still open")
	require.False(t, s.serverRuns())

	s.write("changed.yaml", s.read("rates.yaml")+"batch_size: 3\n")
	require.Contains(t, s.exits(exitNotClean, "run", "changed.yaml").stderr.String(), "started with another definition")
	waiting := document[spec.Status](s.succeed("status", "rates.default", "--json"))
	s.requireUntouched()

	done := document[spec.Status](s.succeed("approve", waiting.ID, "--plan", waiting.Plan, "--by", "the test", "--json"))
	s.requireClean(done, spec.Counts{Selected: 10, Loaded: 10})
}

func (s *sandbox) request(method, url, body string) string {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), method, url, strings.NewReader(body))
	require.NoError(s, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(s, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(s, err)
	require.Equal(s, http.StatusOK, response.StatusCode, "%s", answer)
	return string(answer)
}

func TestACallerOfTemporalsOwnAPIGetsTheSameChecks(t *testing.T) {
	s := newSandbox(t, 3, sim.Options{})
	d := s.dev()
	start := func(id, more string) {
		s.request(http.MethodPost, d.HTTP+"/api/v1/namespaces/default/workflows/"+id, `{"workflowType": {"name": "Migration"}, "taskQueue": {"name": "sapmigrate"},
			"input": [{"name": "rates", "source_system": "ecc", "source_table": "ZRATES", "target_system": "s4", "target_table": "ZRATES",
			"target_bapi": "Z_LOAD_ZRATES", "bapi_table_param": "ROWS"`+more+`}]}`)
	}

	start("pushy", `, "approved": true`)
	blocked := d.finished("pushy")
	require.Equal(t, spec.Blocked, blocked.Status)
	require.Contains(t, blocked.Validation.Checks[0].Message, `unknown key "approved"`)

	start("plain", "")
	require.Equal(t, spec.Counts{Selected: 3, Pending: 3}, d.await("plain", inState(spec.StateAwaitingApproval)).Counts)
	s.requireUntouched()
	require.Contains(t, s.request(http.MethodGet, d.UI+"/api/v1/namespaces/default/workflows/plain", ""), "WORKFLOW_EXECUTION_STATUS_RUNNING")
	require.Contains(t, s.request(http.MethodGet, d.UI, ""), "<html")
}
