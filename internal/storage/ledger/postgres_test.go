package ledger

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
)

func TestPostgreSQLFlushesEachWriteAndEndsTheTransactionOfAFrozenWorker(t *testing.T) {
	l, err := Open(t.Context(), backendtest.Database(t)+"&synchronous_commit=off&idle_in_transaction_session_timeout=0")
	require.NoError(t, err)
	defer l.Close()

	for setting, want := range map[string]string{"synchronous_commit": "on", "idle_in_transaction_session_timeout": "10s"} {
		var value string
		require.NoError(t, l.db.QueryRowContext(t.Context(), "SHOW "+setting).Scan(&value))
		assert.Equal(t, want, value, setting)
	}
}
