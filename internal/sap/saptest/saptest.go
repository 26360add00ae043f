// Package saptest connects tests to a system over SOAP RFC.
package saptest

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sap"
	"github.com/sapmigrate/sapmigrate/internal/sap/soap"
	"github.com/sapmigrate/sapmigrate/internal/sim"
)

// Sessions is the size of a test's pool.
const Sessions = 4

// Connect returns the system "erp" at an address, with the simulator's logon.
func Connect(t testing.TB, address string) *sap.System {
	t.Helper()
	return ConnectAs(t, address, func() (sap.Logon, error) { return sap.Logon{User: sim.User, Password: sim.Password}, nil })
}

// ConnectAs is Connect with other credentials.
func ConnectAs(t testing.TB, address string, logon func() (sap.Logon, error)) *sap.System {
	t.Helper()
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	connector, err := soap.NewConnector(parsed)
	require.NoError(t, err)
	pool := sap.NewPool("erp", connector, logon, Sessions)
	t.Cleanup(pool.CloseIdle)
	return sap.NewSystem(pool)
}
