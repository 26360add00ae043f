//go:build !sabotage

package sabotage

// Disables is always false in this build, so the compiler drops what depends on it.
func Disables(Safeguard) bool { return false }
