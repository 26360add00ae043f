package integration_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

// walkthrough follows one section of docs/how-to/integration.md in a folder of its own.
type walkthrough struct {
	*testing.T
	tool
	manual, folder string
	// cycle takes the place of the manual's mock1, and plan is its $PLAN.
	cycle, plan string
}

// tool is a section of the manual, and where its answer holds a run's result.
type tool struct {
	heading string
	result  func(*testing.T, string) spec.Status
}

var tools = map[string]tool{
	"curl": {
		heading: "## curl",
		result: func(t *testing.T, answer string) spec.Status {
			type event struct {
				WorkflowExecutionCompletedEventAttributes struct{ Result [1]spec.Status }
			}
			last := decoded[struct{ History struct{ Events [1]event } }](t, answer).History.Events[0]
			return last.WorkflowExecutionCompletedEventAttributes.Result[0]
		},
	},
	"temporal": {
		heading: "## Temporal's command line",
		result: func(t *testing.T, answer string) spec.Status {
			return decoded[struct{ Result spec.Status }](t, answer).Result
		},
	},
}

func decoded[T any](t *testing.T, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

func withEachTool(t *testing.T, follow func(*walkthrough)) {
	if os.Getenv("TEST_CLIENTS") == "" {
		t.Skip("needs curl and Temporal's command line: run `make test-clients`")
	}
	manual, err := os.ReadFile("../../docs/how-to/integration.md")
	require.NoError(t, err)
	for name, tool := range tools {
		t.Run(name, func(t *testing.T) {
			r := &walkthrough{T: t, tool: tool, folder: t.TempDir(), cycle: rand.Text()}
			r.manual = strings.ReplaceAll(string(manual), "mock1", r.cycle)
			r.define(r.definition())
			follow(r)
		})
	}
}

// between returns the text after the last of the marks, each looked for after the one before, up to end.
func (r *walkthrough) between(end string, marks ...string) string {
	text := r.manual
	for _, mark := range marks {
		var found bool
		_, text, found = strings.Cut(text, mark)
		require.True(r, found, "the manual lacks %q", mark)
	}
	text, _, _ = strings.Cut(text, end)
	return text
}

func (r *walkthrough) definition() string { return r.between("```", "`rates.json`", "```json\n") }

func (r *walkthrough) define(text string) {
	require.NoError(r, os.WriteFile(filepath.Join(r.folder, "rates.json"), []byte(text), 0o600))
}

// try runs the command under a comment. Its environment has the test's server, and no proxy or profile.
func (r *walkthrough) try(comment string) (string, error) {
	script, _, _ := strings.Cut(r.between("```", "\n"+r.heading+"\n", "\n# "+comment, "\n"), "\n\n")
	command := exec.CommandContext(r.Context(), "sh", "-euc", script)
	var stderr strings.Builder
	command.Dir, command.Stderr = r.folder, &stderr
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + r.folder, "PLAN=" + r.plan,
		"API=" + server.HTTPURL + "/api/v1/namespaces/default", "TEMPORAL_ADDRESS=" + server.Address,
	}
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s%s", err, output, &stderr)
	}
	return string(output), err
}

func (r *walkthrough) do(comment string) string {
	r.Helper()
	output, err := r.try(comment)
	require.NoError(r, err)
	return output
}

func (r *walkthrough) query() spec.Status {
	return decoded[struct{ QueryResult [1]spec.Status }](r.T, r.do("Query")).QueryResult[0]
}

// propose starts the run, and returns the query's answer once it awaits approval.
func (r *walkthrough) propose() spec.Status {
	r.do("Start")
	awaitingApproval(r.T, starter.Run{ID: "rates." + r.cycle})
	status := r.query()
	require.Equal(r, spec.StateAwaitingApproval, status.State)
	r.plan = status.Plan
	return status
}

func (r *walkthrough) outcome() spec.Status {
	ended(r.T, starter.Run{ID: "rates." + r.cycle})
	return r.result(r.T, r.do("Wait"))
}

func TestManualsCommandsTakeARunThroughApproval(t *testing.T) {
	for _, approval := range []string{"Approve by update", "Approve by signal"} {
		t.Run(approval, func(t *testing.T) {
			withEachTool(t, func(r *walkthrough) {
				r.propose()
				r.do(approval)
				status := r.outcome()
				require.NotNil(r, status.Decision)
				assert.Equal(r, "data owner", status.Decision.By)
				assert.Equal(r, spec.Match, status.Reconciliation.Status)

				// The next cycle needs an empty target.
				stored, err := s4.Delete("ZRATES", sim.Row{})
				require.NoError(r, err)
				assert.Positive(r, stored)
				assert.Equal(r, stored, status.Counts.Loaded)
			})
		})
	}
}

func TestManualsUpdateSaysWhyItIsRefused(t *testing.T) {
	withEachTool(t, func(r *walkthrough) {
		r.propose()
		r.plan = "000000000000"
		answer, err := r.try("Approve by update")
		assert.Contains(r, fmt.Sprint(answer, err), "is not the plan that awaits approval")
		assert.Equal(r, spec.StateAwaitingApproval, r.query().State)
	})
}

func TestManualsCallersGetOurDefaultsAndMayWriteSurrogatePairs(t *testing.T) {
	withEachTool(t, func(r *walkthrough) {
		withFilter := func(character string) string {
			return strings.Replace(r.definition(), "{", `{"source_filters": "LAND1 <> '`+character+`'", `, 1)
		}
		ours, err := spec.Parse("rates.json", []byte(withFilter("𠮷")))
		require.NoError(r, err)
		r.define(withFilter(`\ud842\udfb7`))
		assert.Equal(r, ours.Fingerprint(), r.propose().Definition)
	})
}

func TestManualsCallersGetOurValidation(t *testing.T) {
	withEachTool(t, func(r *walkthrough) {
		r.define(strings.Replace(r.definition(), "{", `{"batchsize": 5, `, 1))
		r.do("Start")
		status := r.outcome()
		require.Equal(r, spec.Blocked, status.Status)
		assert.Contains(r, status.Validation.Checks[0].Message, `unknown key "batchsize"`)
	})
}

func TestManualsStartIsRefusedWhileARunIsOpen(t *testing.T) {
	withEachTool(t, func(r *walkthrough) {
		r.propose()
		_, err := r.try("Start")
		assert.ErrorContains(r, err, "already")
	})
}
