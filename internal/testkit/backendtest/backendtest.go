// Package backendtest gives tests a ledger and a store. They are a SQLite file and a
// folder, unless TEST_BACKENDS names postgres or s3: then it starts those servers
// on loopback, from the programs initdb, postgres and minio on the PATH.
package backendtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Uses reports whether TEST_BACKENDS names a back end.
func Uses(backend string) bool {
	return slices.Contains(strings.Split(os.Getenv("TEST_BACKENDS"), ","), backend)
}

var (
	sharedPostgres *Postgres
	sharedS3       *S3
)

// Run runs a package's tests with the servers that they share, and returns the exit code.
func Run(m *testing.M) int {
	var postgresErr, s3Err error
	if Uses("postgres") {
		sharedPostgres, postgresErr = StartPostgres()
		defer sharedPostgres.Remove()
	}
	if Uses("s3") {
		sharedS3, s3Err = StartS3()
		defer sharedS3.Remove()
	}
	if err := errors.Join(postgresErr, s3Err); err != nil {
		fmt.Fprintln(os.Stderr, "TEST_BACKENDS:", err)
		return 1
	}
	return m.Run()
}

// Ledger returns the location of a new ledger. A file is put in home.
func Ledger(t testing.TB, home string) string {
	if sharedPostgres != nil {
		return sharedPostgres.NewDatabase(t)
	}
	return filepath.Join(home, "ledger.db")
}

// Store returns the location of a new store. A folder is put in home.
func Store(home string) string {
	if sharedS3 != nil {
		return sharedS3.NewStore()
	}
	return filepath.Join(home, "store")
}

// server is a process with a folder and a port, which it keeps when it is started again.
type server struct {
	folder  string
	port    Port
	command func() *exec.Cmd
	ready   func(context.Context) error
	// stopSignal is the signal that stops it at once, with its child processes.
	stopSignal os.Signal
	process    *exec.Cmd
}

func (s *server) prepare() (err error) {
	if s.folder, err = os.MkdirTemp("", "backendtest-"); err != nil {
		return err
	}
	s.port, err = ReservePort()
	return err
}

// Start starts the server, on its old data if it has run before, and waits until it answers.
func (s *server) Start() error {
	log, err := os.Create(filepath.Join(s.folder, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	process := s.command()
	process.Stdout, process.Stderr = log, log
	if err := process.Start(); err != nil {
		return err
	}
	s.process = process
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for err = s.ready(ctx); err != nil && ctx.Err() == nil; err = s.ready(ctx) {
		time.Sleep(50 * time.Millisecond)
	}
	if err != nil {
		output, _ := os.ReadFile(log.Name()) // the error is useful without the log too
		return fmt.Errorf("%s does not answer: %w\n%s", process.Path, err, output)
	}
	return nil
}

// Crash stops the server without a clean shutdown.
func (s *server) Crash() {
	if s.process != nil {
		// It may have ended by itself, and its exit code does not matter.
		_ = s.process.Process.Signal(s.stopSignal)
		_ = s.process.Wait()
		s.process = nil
	}
}

// Remove stops the server and deletes its data.
func (s *server) Remove() {
	s.Crash()
	s.port.Release()
	_ = os.RemoveAll(s.folder) // the folder is temporary, so a failure does no harm
}
