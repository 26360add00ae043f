package embedded

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"syscall"
)

const loopback = "127.0.0.1"

// port is held open until just before its server binds it. Neither Temporal nor
// its UI takes a listener, and both end the process if they cannot bind.
type port struct {
	number int
	holder net.Listener
}

func (p *port) address() string { return net.JoinHostPort(loopback, strconv.Itoa(p.number)) }
func (p *port) url() string     { return "http://" + p.address() }

func (p *port) reserve(number int, purpose string) error {
	p.number = number
	holder, err := net.Listen("tcp", p.address())
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("port %d is needed for %s, but it is in use. Stop the program that uses it, or choose another port", number, purpose)
	} else if err != nil {
		return fmt.Errorf("port %d is needed for %s, but it cannot be opened: %w", number, purpose, err)
	}
	p.number, p.holder = holder.Addr().(*net.TCPAddr).Port, holder
	return nil
}

// release frees the port for its server. It first closes a connection from the
// listening side: that leaves the port in TIME_WAIT, in which it can be bound
// by number but is not handed to another process that asks for any free port.
func (p *port) release() {
	if p.holder == nil {
		return
	}
	if caller, err := net.Dial("tcp", p.address()); err == nil {
		if answered, err := p.holder.Accept(); err == nil {
			answered.Close()
		}
		caller.Close()
	}
	p.holder.Close()
	p.holder = nil
}

type ports struct {
	frontend, http, ui        *port
	history, matching, worker *port
}

// reservePorts reserves all ports. The caller must release them even after an error.
func reservePorts(options Options) (ports, error) {
	p := ports{new(port), new(port), new(port), new(port), new(port), new(port)}
	err := errors.Join(
		p.frontend.reserve(options.Port, "Temporal's clients"),
		p.http.reserve(options.HTTPPort, "the HTTP API"),
	)
	if !options.NoUI {
		err = errors.Join(err, p.ui.reserve(options.UIPort, "the web UI"))
	}
	return p, errors.Join(err,
		p.history.reserve(0, "the history service"),
		p.matching.reserve(0, "the matching service"),
		p.worker.reserve(0, "the worker service"),
	)
}

func (p ports) releaseServices() {
	for _, port := range []*port{p.frontend, p.http, p.history, p.matching, p.worker} {
		port.release()
	}
}

func (p ports) release() {
	p.releaseServices()
	p.ui.release()
}
