package workflows_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/sapmigrate/sapmigrate/workflows"
)

// A failure here means that a new worker could not take over a run that an older one has begun.
// Guard the change with workflow.GetVersion, and leave the histories of a release as they are.
func TestRecordedHistoriesStillReplay(t *testing.T) { replayAll(t) }

func TestAChangeToWhatIsDisplayedBreaksNoReplay(t *testing.T) {
	for name, update := range map[string]bool{"every display each time": true, "no display": false} {
		t.Run(name, func(t *testing.T) {
			workflows.ReplaceDisplayRule(t, update)
			replayAll(t)
		})
	}
}

func replayAll(t *testing.T) {
	files, err := filepath.Glob("../testdata/histories/*/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, files, "make record writes them")
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			recorded, err := os.Open(file)
			require.NoError(t, err)
			defer recorded.Close()
			history, err := client.HistoryFromJSON(recorded, client.HistoryJSONOptions{})
			require.NoError(t, err)
			started := history.GetEvents()[0].GetWorkflowExecutionStartedEventAttributes()

			replayer := worker.NewWorkflowReplayer()
			workflows.Register(replayer)
			// A reset replays the same events under a new run id.
			for _, runID := range []string{started.GetOriginalExecutionRunId(), "after-a-reset"} {
				require.NoError(t, replayer.ReplayWorkflowHistoryWithOptions(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), history, worker.ReplayWorkflowHistoryOptions{
					OriginalExecution: workflow.Execution{ID: started.GetWorkflowId(), RunID: runID},
				}), runID)
			}
		})
	}
}
