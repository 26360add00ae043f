package faulttest

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// node is a sapmigrate command that the cluster restarts whenever it ends.
type node struct {
	command func() *exec.Cmd
	// output is the file that has what the latest process has written.
	output string
	// sap and ledger are this worker's own relays to these servers, so the suite knows which worker has made a call.
	sap, ledger *relay

	mu      sync.Mutex
	process *os.Process
	ended   chan struct{}
	frozen  bool
	// frozenAt and thawedAt are those of the latest freeze.
	frozenAt, thawedAt time.Time
}

// ensureRunning starts the command unless it is running.
func (n *node) ensureRunning(t *testing.T) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.running() {
		return
	}
	// A process may exit because it cannot reach a server when it starts, but it must never crash.
	assert.NotContains(t, n.readOutput(), "\ngoroutine ", "a process has crashed")
	output, err := os.Create(n.output)
	require.NoError(t, err)
	defer output.Close()
	command, ended := n.command(), make(chan struct{})
	command.Stdout, command.Stderr = output, output
	require.NoError(t, command.Start())
	n.process, n.ended, n.frozen = command.Process, ended, false
	go func() {
		_ = command.Wait() // the exit code does not matter, because most processes are killed
		close(ended)
	}()
}

func (n *node) readOutput() string {
	text, _ := os.ReadFile(n.output) // there is none before the first start
	return string(text)
}

func (n *node) running() bool { return n.process != nil && !closed(n.ended) }

// kill returns once the process has ended, and reports whether there was one.
func (n *node) kill() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.running() || n.process.Kill() != nil {
		return false
	}
	<-n.ended
	return true
}

// freeze stops the process, and returns how to wake it, or nil.
func (n *node) freeze() (thaw func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	process := n.process
	if !n.running() || n.frozen || process.Signal(syscall.SIGSTOP) != nil {
		return nil
	}
	n.frozen, n.frozenAt = true, time.Now()
	return func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		if process == n.process {
			n.frozen, n.thawedAt = false, time.Now()
			_ = process.Signal(syscall.SIGCONT) // another fault may have killed it
		}
	}
}

// awaitAwake waits until the process is no longer frozen, and reports whether it still runs.
func (n *node) awaitAwake() bool {
	for ; ; time.Sleep(poll) {
		n.mu.Lock()
		running, frozen := n.running(), n.frozen
		n.mu.Unlock()
		if !running || !frozen {
			return running
		}
	}
}

// sentAt is the earliest time at which the worker may have sent a request that arrives now. A freeze can have delayed the request.
func (n *node) sentAt() time.Time {
	n.mu.Lock()
	defer n.mu.Unlock()
	if time.Since(n.thawedAt) < settleTime {
		return n.frozenAt
	}
	return time.Now()
}

// pid is 0 while there is no process.
func (n *node) pid() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.running() {
		return 0
	}
	return n.process.Pid
}

func closed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}
