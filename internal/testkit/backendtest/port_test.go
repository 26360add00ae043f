package backendtest

import (
	"net"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAReservedPortIsForItsServerAlone(t *testing.T) {
	port, err := ReservePort()
	require.NoError(t, err)
	_, err = reserve(port.number)
	require.ErrorIs(t, err, syscall.EADDRINUSE, "another test has taken the port while its server was down")

	server, err := net.Listen("tcp", port.Address())
	require.NoError(t, err)
	defer server.Close()
	port.Release()
	_, err = reserve(port.number)
	require.ErrorIs(t, err, syscall.EADDRINUSE, "a port was reserved although a program listens on it")
}
