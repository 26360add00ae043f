package migrate_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The linter checks imports. This checks what a step could know without one.
func TestNoStepKnowsAKindOfTarget(t *testing.T) {
	particular := regexp.MustCompile(`(?i)bapi|soap|odata|cockpit|\b(RFC|SM13|TCURX|T006)\b|TableForm|SendsBatches|\.Repeatable\(\)`)
	// These read and write released formats, whose keys have such names.
	releasedKeys := strings.NewReplacer("line.BAPIField", "", "BAPIField: field.Input", "")
	files := 0
	require.NoError(t, fs.WalkDir(os.DirFS("."), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || path == "plan/format1.go" {
			return err
		}
		source, err := os.ReadFile(path)
		files++
		assert.Empty(t, particular.FindAllString(releasedKeys.Replace(string(source)), -1), "%s: let the target say this, in system.Traits", path)
		return err
	}))
	assert.Greater(t, files, 20)
}
