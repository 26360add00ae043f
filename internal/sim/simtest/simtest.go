// Package simtest runs a simulator for the length of a test.
package simtest

import (
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
)

// System is a simulator that listens on loopback.
type System struct {
	*sim.Server
	// URL is what the product is configured with, such as http://127.0.0.1:41234?client=100.
	URL string
}

// Start starts a simulator and stops it when the test ends.
func Start(t testing.TB, options sim.Options) *System {
	t.Helper()
	server, err := sim.New(options)
	require.NoError(t, err)
	listener := httptest.NewServer(server)
	t.Cleanup(func() {
		server.Close()
		// listener.Close would wait for a hook that a failed test has left blocked.
		require.NoError(t, listener.Config.Close())
	})
	return &System{Server: server, URL: listener.URL + "?client=" + sim.Client}
}
