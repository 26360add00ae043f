package backendtest

import "testing"

// Database returns the URL of an empty PostgreSQL database, or skips a test that runs without one.
func Database(t testing.TB) string {
	if sharedPostgres == nil {
		t.Skip("needs TEST_BACKENDS=postgres, and backendtest.Run in TestMain")
	}
	return sharedPostgres.NewDatabase(t)
}
