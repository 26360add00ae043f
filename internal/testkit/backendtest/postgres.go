package backendtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

const (
	// PostgresPassword is the password of the test user. No output may contain it.
	PostgresPassword = "test-password"
	// nobodyUser runs the server if the tests run as root, because PostgreSQL refuses to run as root.
	nobodyUser = 65534
)

// Postgres is a PostgreSQL server.
type Postgres struct{ server }

// StartPostgres starts a server. Remove it even after an error.
func StartPostgres() (*Postgres, error) {
	p := &Postgres{}
	if err := p.prepare(); err != nil {
		return p, err
	}
	data, passwordFile := filepath.Join(p.folder, "data"), filepath.Join(p.folder, "password")
	if err := os.WriteFile(passwordFile, []byte(PostgresPassword), 0o644); err != nil {
		return p, err
	}
	command := func(program string, args ...string) *exec.Cmd {
		c := exec.Command(program, args...)
		c.Dir = p.folder
		if os.Geteuid() == 0 {
			c.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobodyUser, Gid: nobodyUser}}
		}
		return c
	}
	if os.Geteuid() == 0 {
		if err := os.Chown(p.folder, nobodyUser, nobodyUser); err != nil {
			return p, err
		}
	}
	output, err := command("initdb", "-D", data, "-U", "sapmigrate", "--pwfile", passwordFile, "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput()
	if err != nil {
		return p, fmt.Errorf("initdb: %w\n%s", err, output)
	}
	p.stopSignal = syscall.SIGQUIT
	p.ready = func(ctx context.Context) error { return p.exec(ctx, "SELECT 1") }
	p.command = func() *exec.Cmd {
		return command("postgres", "-D", data, "-h", "127.0.0.1", "-p", p.port.String(), "-k", "", "-N", "200")
	}
	return p, p.Start()
}

func (p *Postgres) url(database string) string {
	return fmt.Sprintf("postgres://sapmigrate:%s@%s/%s?sslmode=disable", PostgresPassword, p.port.Address(), database)
}

func (p *Postgres) exec(ctx context.Context, statement string) error {
	conn, err := pgx.Connect(ctx, p.url("postgres"))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }() // the statement has finished
	_, err = conn.Exec(ctx, statement)
	return err
}

// CreateDatabase returns the URL of an empty database.
func (p *Postgres) CreateDatabase(ctx context.Context) (string, error) {
	name := "ledger_" + strings.ToLower(rand.Text())
	return p.url(name), p.exec(ctx, "CREATE DATABASE "+name)
}

// NewDatabase is CreateDatabase for a test.
func (p *Postgres) NewDatabase(t testing.TB) string {
	address, err := p.CreateDatabase(t.Context())
	require.NoError(t, err)
	return address
}
