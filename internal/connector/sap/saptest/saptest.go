// Package saptest connects tests to a simulator: over SOAP RFC or, with the build
// tag nwrfc, over native RFC through the stand-in for SAP's library. Its own tests
// are the suite that every connector passes.
package saptest

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/soap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
	"github.com/sapmigrate/sapmigrate/internal/sim"
)

// Sessions is the size of a test's pool.
const Sessions = 4

// Logon is the one that the simulator accepts.
var Logon = sessions.Logon{User: sim.User, Password: sim.Password}

// Connect returns the system "erp" at a simulator's address, with the simulator's logon.
func Connect(t testing.TB, address string) *sap.System {
	t.Helper()
	return ConnectAs(t, address, accepted)
}

// ConnectAs is Connect with other credentials.
func ConnectAs(t testing.TB, address string, logon func() (sessions.Logon, error)) *sap.System {
	t.Helper()
	return systemOn(t, Connector(t, address), logon)
}

// ConnectSOAP is Connect for a test of what only SOAP does.
func ConnectSOAP(t testing.TB, address string) *sap.System {
	t.Helper()
	connector, err := soap.NewConnector(parse(t, address), sessions.Route{})
	require.NoError(t, err)
	return systemOn(t, connector, accepted)
}

// Connector returns this build's connector to a simulator's address.
func Connector(t testing.TB, address string) sap.Connector {
	t.Helper()
	connector, err := newConnector(parse(t, address))
	require.NoError(t, err)
	return connector
}

func accepted() (sessions.Logon, error) { return Logon, nil }

func parse(t testing.TB, address string) *url.URL {
	t.Helper()
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	return parsed
}

func systemOn(t testing.TB, connector sap.Connector, logon func() (sessions.Logon, error)) *sap.System {
	pool := sap.NewPool("erp", connector, logon, Sessions)
	t.Cleanup(pool.CloseIdle)
	return sap.NewSystem(pool)
}
