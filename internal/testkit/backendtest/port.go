package backendtest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

// Linux, macOS and Windows all give a program that asks for any port one from 32768 up.
const firstPort, lastPort = 20000, 32767

// Port is a loopback port that stays free while its server starts, or is down.
// The system gives it to no connection, since it lies below the ports that the system hands out.
// No other test takes it, since the UDP port with the same number is held as a lock.
type Port struct {
	number int
	lock   net.PacketConn
}

// ReservePort reserves a port until Release.
func ReservePort() (Port, error) {
	var err error
	for range 100 {
		var port Port
		if port, err = reserve(firstPort + rand.IntN(lastPort-firstPort+1)); err == nil {
			return port, nil
		}
	}
	return Port{}, fmt.Errorf("no free port was found from %d to %d: %w", firstPort, lastPort, err)
}

func reserve(number int) (port Port, err error) {
	port.number = number
	if port.lock, err = net.ListenPacket("udp", port.Address()); err != nil {
		return Port{}, err
	}
	listener, err := net.Listen("tcp", port.Address())
	if err != nil {
		port.Release()
		return Port{}, err
	}
	return port, listener.Close()
}

// String returns the port's number.
func (p Port) String() string { return strconv.Itoa(p.number) }

// Address returns the host and the port.
func (p Port) Address() string { return net.JoinHostPort("127.0.0.1", p.String()) }

// Release lets other tests take the port.
func (p Port) Release() {
	if p.lock != nil {
		_ = p.lock.Close() // nothing was sent through it
	}
}
