package faulttest

import (
	"context"
	"io"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// relay passes TCP connections on to a server, and can cut them.
type relay struct {
	listener net.Listener
	server   string
	// pump copies both ways, and returns when the connection is over.
	pump func(client, server net.Conn)

	mu sync.Mutex
	// up ends with the connections that were accepted under it.
	up   context.Context
	down context.CancelFunc
}

func startRelay(t *testing.T, server string, pump func(client, server net.Conn)) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	r := &relay{listener: listener, server: server, pump: pump}
	r.restore()
	t.Cleanup(func() {
		r.cut()
		require.NoError(t, listener.Close())
	})
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go r.serve(client)
		}
	}()
	return r
}

func (r *relay) address() string { return r.listener.Addr().String() }

func (r *relay) serve(client net.Conn) {
	defer client.Close()
	r.mu.Lock()
	up := r.up
	r.mu.Unlock()
	server, err := new(net.Dialer).DialContext(up, "tcp", r.server)
	if err != nil {
		return
	}
	defer server.Close()
	defer context.AfterFunc(up, func() { hangUp(client, server) })()
	r.pump(client, server)
}

// cut ends all connections, and each new one until restore.
func (r *relay) cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.down()
}

func (r *relay) restore() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.up == nil || r.up.Err() != nil {
		r.up, r.down = context.WithCancel(context.Background())
	}
}

func hangUp(client, server net.Conn) {
	// Either may be closed already.
	_ = client.Close()
	_ = server.Close()
}

func copyBothWays(client, server net.Conn) {
	// An error is the end of the connection.
	go func() {
		_, _ = io.Copy(client, server)
		hangUp(client, server)
	}()
	_, _ = io.Copy(server, client)
}
