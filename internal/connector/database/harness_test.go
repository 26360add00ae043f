package database

import (
	"crypto/tls"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/cockpit/staging/stagingtest"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestMain(m *testing.M) { os.Exit(backendtest.Run(m)) }

func newServer(t *testing.T, script string) *stagingtest.Database {
	t.Parallel()
	server := stagingtest.Empty(t)
	server.Exec("CREATE SCHEMA staging; " + script)
	return server
}

func config(t *testing.T, address, user, password string) Config {
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	return Config{
		Name: "db", Address: parsed, TLS: &tls.Config{MinVersion: tls.VersionTLS12}, Connections: 1,
		Logon: func() (string, string, error) { return user, password, nil },
	}
}

func openAs(t *testing.T, address, user, password string) *DB {
	db, err := Open(config(t, address, user, password))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// open allows one connection, so a call that leaks it stops the next.
func open(t *testing.T, server *stagingtest.Database, parameters string) *DB {
	return openAs(t, server.URL+parameters, server.User, server.Password)
}

func tryRead(t *testing.T, db *DB, table string, filters ...string) ([]system.Row, error) {
	source := db.Source()
	query, err := system.NewQuery(t.Context(), source, spec.Source{System: "db", Table: table, Filters: filters}, nil)
	if err != nil {
		return nil, err
	}
	return system.Collect(t.Context(), source, query)
}

func read(t *testing.T, db *DB, table string, filters ...string) []string {
	t.Helper()
	rows, err := tryRead(t, db, table, filters...)
	require.NoError(t, err)
	return lines(rows)
}

func lines(rows []system.Row) []string {
	var joined []string
	for _, row := range rows {
		joined = append(joined, strings.Join(row, "|"))
	}
	slices.Sort(joined)
	return joined
}

func requirePermanent(t *testing.T, err error, text string) {
	t.Helper()
	require.ErrorContains(t, err, text)
	require.True(t, fault.IsPermanent(err), "%v", err)
}
