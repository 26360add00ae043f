package workflows_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/step"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestAReplicationCallsTheWebhookOnlyIfItFails(t *testing.T) {
	replication, err := spec.ParseReplication("test", []byte(`{kind: replication, name: rates, source_system: ecc, source_table: ZRATES, target_system: lake}`))
	require.NoError(t, err)

	succeeding := newScenario(t, 0)
	assert.Equal(t, spec.Completed, run(succeeding, spec.WorkflowReplication, replication).Status)
	assert.Empty(t, succeeding.notified)

	failing := newScenario(t, 0)
	failing.merge = permanent("the lake is full")
	assert.Equal(t, "the lake is full", run(failing, spec.WorkflowReplication, replication).Error)
	assert.Len(t, failing.notified, 1)
	assert.Len(t, callsOf(failing, step.DiscardSnapshot), 1)
}
