package duck_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
)

func TestAnEngineGoesOnAfterItHasRunOutOfMemory(t *testing.T) {
	ctx := t.Context()
	e, err := duck.Open(ctx, t.TempDir())
	require.NoError(t, err)
	defer e.Close()
	require.NoError(t, e.Exec(ctx, "SET memory_limit = '4MB'"))
	_, err = e.Count(ctx, "SELECT len(list(range)) FROM range(10000000)")
	require.True(t, duck.IsOutOfMemory(err), err)
	require.False(t, duck.IsOutOfMemory(e.Exec(ctx, "FROM missing")))
	require.NoError(t, e.Exec(ctx, "FROM range(10)"))
}

// DuckDB makes a checkpoint by itself after some megabytes of small tables.
func TestAConfinedEngineTakesManyTablesInAnyFolder(t *testing.T) {
	for _, name := range []string{"plain", "why?"} {
		ctx, parent := t.Context(), filepath.Join(t.TempDir(), name)
		require.NoError(t, os.Mkdir(parent, 0o700))
		e, err := duck.Open(ctx, parent)
		require.NoError(t, err)
		require.NoError(t, e.KeepOnDisk(ctx))
		require.NoError(t, e.Confine(ctx))
		for i := range 8 {
			require.NoError(t, e.Exec(ctx, fmt.Sprintf("CREATE TABLE t%d AS SELECT repeat(range::VARCHAR, 20) AS text, 1 AS a, 2 AS b, 3 AS c FROM range(100000)", i)), name)
		}
		require.NoError(t, e.Close())
	}
}
