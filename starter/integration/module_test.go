package integration_test

import (
	"debug/buildinfo"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// callerModule returns a function that runs the go command in testdata/caller, from the module cache alone.
func callerModule(t *testing.T) func(cgo string, args ...string) string {
	t.Helper()
	// The caller requires all that we do. Left to complete a go.mod itself,
	// the go command would want those of modules that no build downloads.
	modfile := filepath.Join(t.TempDir(), "go.mod")
	for _, file := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join("../..", file))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(modfile), file), text, 0o600))
	}
	const ours = "github.com/sapmigrate/sapmigrate"
	edit := exec.CommandContext(t.Context(), "go", "mod", "edit",
		"-module=example.com/caller", "-require="+ours+"@v0.0.0", "-replace="+ours+"=../../../..", modfile)
	output, err := edit.CombinedOutput()
	require.NoError(t, err, "%s", output)

	return func(cgo string, args ...string) string {
		flags := []string{args[0], "-mod=readonly", "-buildvcs=false", "-modfile", modfile}
		command := exec.CommandContext(t.Context(), "go", append(flags, args[1:]...)...)
		var stderr strings.Builder
		command.Dir, command.Stderr = "testdata/caller", &stderr
		command.Env = append(command.Environ(), "CGO_ENABLED="+cgo, "GOPROXY=off", "GOWORK=off")
		output, err := command.Output()
		require.NoError(t, err, "%s", &stderr)
		return string(output)
	}
}

func TestAnotherModuleStartsARunWithoutServerDuckDBOrCgo(t *testing.T) {
	goCommand, caller := callerModule(t), filepath.Join(t.TempDir(), "caller")

	// With cgo on, since a package could hide its C behind a build constraint.
	assert.Empty(t, strings.Fields(goCommand("1", "list", "-deps", "-f", "{{if and .CgoFiles (not .Standard)}}{{.ImportPath}}{{end}}", ".")))

	goCommand("0", "build", "-o", caller, ".")
	built, err := buildinfo.ReadFile(caller)
	require.NoError(t, err)
	assert.Contains(t, built.String(), "CGO_ENABLED=0")
	assert.Contains(t, built.String(), "go.temporal.io/sdk")
	assert.NotRegexp(t, "go.temporal.io/server|ui-server|duckdb|sqlite|gorfc", built.String())

	def, file := ratesIn(t), filepath.Join(t.TempDir(), "rates.json")
	text, err := json.Marshal(def)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, text, 0o600))
	output, err := exec.CommandContext(t.Context(), caller, file, server.Address).CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "started "+def.WorkflowID())
}
