package activities_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/activities"
)

func TestAWrongVariableIsNamed(t *testing.T) {
	_, err := activities.New(map[string]string{"SAPMIGRATE_LEDGER": "mysql://ledger"})
	require.ErrorContains(t, err, "SAPMIGRATE_LEDGER")
}

func TestTheActivitiesAreReadyOnceLedgerAndStoreCanBeOpened(t *testing.T) {
	blocked := filepath.Join(t.TempDir(), "a file")
	require.NoError(t, os.WriteFile(blocked, nil, 0o600))
	for _, variable := range []string{"SAPMIGRATE_LEDGER", "SAPMIGRATE_STORE"} {
		broken, err := activities.New(map[string]string{"SAPMIGRATE_HOME": t.TempDir(), variable: filepath.Join(blocked, "below")})
		require.NoError(t, err)
		require.Error(t, broken.Ready(t.Context()), variable)
		require.NoError(t, broken.Close())
	}

	ready, err := activities.New(map[string]string{"SAPMIGRATE_HOME": t.TempDir()})
	require.NoError(t, err)
	require.NoError(t, ready.Ready(t.Context()))
	assert.HTTPBodyContains(t, ready.MetricsHandler().ServeHTTP, http.MethodGet, "/metrics", nil, "go_goroutines")
	require.NoError(t, ready.Close())
}
