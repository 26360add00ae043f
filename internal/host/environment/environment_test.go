package environment_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/host/environment"
)

func TestALedgerThatIsNeitherAURLNorAPathIsRefusedWithoutItsPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, location := range []string{
		"host=127.0.0.1 user=me password=hunter2", "postgres:/me:hunter2@127.0.0.1/ledger", "mysql://me:hunter2@127.0.0.1/ledger",
		"postgres://me:hunter2@127.0.0.1:port/ledger", "postgres://127.0.0.1:0/hunter2@127.0.0.1/ledger",
	} {
		env, err := environment.New(environment.Variables{"SAPMIGRATE_LEDGER": location})
		if err == nil {
			_, err = env.Ledger(t.Context())
		}
		require.ErrorContains(t, err, "postgres://", location)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
