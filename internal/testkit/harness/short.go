package harness

import "testing"

// SkipIfShort leaves out a slow test of what the shipped definitions contain. The tests run again with -short under
// the race detector and on other back ends, and neither changes what a definition maps.
func SkipIfShort(t testing.TB) {
	if testing.Short() {
		t.Skip("tests the contents of the shipped definitions, which -short leaves out")
	}
}
