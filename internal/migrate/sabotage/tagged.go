//go:build sabotage

package sabotage

import (
	"os"
	"testing"
)

// Disables reports whether TEST_SABOTAGE names a safeguard.
func Disables(safeguard Safeguard) bool {
	if !testing.Testing() {
		panic("the build tag sabotage loads objects twice, and is for tests alone")
	}
	return os.Getenv("TEST_SABOTAGE") == string(safeguard)
}
