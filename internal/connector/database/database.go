// Package database reads and writes the tables and views of one schema of a SQL
// database. HANA and PostgreSQL share all of it but what a dialect holds.
package database

import (
	"context"
	"crypto/tls"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

const (
	connectTimeout = 30 * time.Second
	longestIdle    = time.Minute
)

// Config says where a database is.
type Config struct {
	// Name is the system's, for messages.
	Name    string
	Address *url.URL
	// Logon is asked for each new connection, so a password file can change.
	Logon       func() (user, password string, err error)
	TLS         *tls.Config
	Connections int
}

// DB is a pool of connections to one schema.
type DB struct {
	name, schema, client string
	dialect              *dialect
	pool                 *sql.DB
}

var parameters = []string{"schema", "client", "project", "sysid", "sslmode"}

// Open checks an address, and connects to nothing yet. Its errors continue "The URL …".
func Open(config Config) (*DB, error) {
	query, err := url.ParseQuery(config.Address.RawQuery)
	if err != nil {
		return nil, errors.New("has parameters that cannot be read. Write % as %25 and ; as %3B")
	}
	for name, values := range query {
		if !slices.Contains(parameters, name) || len(values) > 1 {
			return nil, fmt.Errorf("has an unknown or repeated parameter %.20q. The parameters are %s", name, strings.Join(parameters, ", "))
		}
	}
	db := &DB{name: config.Name, schema: query.Get("schema"), client: query.Get("client"), dialect: postgres}
	if config.Address.Scheme == "hdb" {
		db.dialect = hana
	}
	switch {
	case config.Address.Hostname() == "" || db.schema == "" || (db.dialect == hana && config.Address.Port() == ""):
		return nil, errors.New("must be like hdb://host:30015?schema=NAME or postgres://host/database?schema=name")
	case query.Has("client") && db.client != allClients && (len(db.client) != clientDigits || !abap.IsDigits(db.client)):
		return nil, errors.New("must give the client as three digits, or as " + allClients)
	}
	if config.TLS, err = encryption(config, query.Get("sslmode")); err != nil {
		return nil, err
	}
	db.pool = sql.OpenDB(connector{config, db.dialect})
	db.pool.SetMaxOpenConns(config.Connections)
	db.pool.SetMaxIdleConns(config.Connections)
	db.pool.SetConnMaxIdleTime(longestIdle)
	return db, nil
}

// encryption returns nil for an unencrypted connection. That is the default only for a database on this machine.
func encryption(config Config, mode string) (*tls.Config, error) {
	host := config.Address.Hostname()
	local := strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
	certificates := config.TLS.RootCAs != nil || len(config.TLS.Certificates) > 0
	switch {
	case mode != "" && mode != "disable" && mode != "verify-full":
		return nil, errors.New("has an unknown sslmode. Write sslmode=verify-full or sslmode=disable")
	case mode == "disable" && certificates:
		return nil, errors.New("has sslmode=disable, which uses no certificates. Remove either that or the certificate variables")
	case mode == "disable", mode == "" && local && !certificates:
		return nil, nil
	}
	verified := config.TLS.Clone()
	verified.ServerName = host
	return verified, nil
}

// Close closes the connections.
func (db *DB) Close() error { return db.pool.Close() }

type connector struct {
	Config
	dialect *dialect
}

func (c connector) Driver() driver.Driver { return nil }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	user, password, err := c.Logon()
	if err != nil {
		return nil, fault.Permanent(err)
	}
	own, err := c.dialect.connector(c.Config, user, password)
	if err != nil {
		return nil, fault.Permanent(err)
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	// Once it has dialled, go-hdb ignores the context until it has logged on.
	type outcome struct {
		conn driver.Conn
		err  error
	}
	made := make(chan outcome)
	go func() {
		conn, err := own.Connect(ctx)
		select {
		case made <- outcome{conn, err}:
		case <-ctx.Done():
			if err == nil {
				_ = conn.Close() // it was never used
			}
		}
	}()
	select {
	case result := <-made:
		return result.conn, result.err
	case <-ctx.Done():
		return nil, fmt.Errorf("%s has not answered the logon: %w", c.Address.Host, ctx.Err())
	}
}

// failed names the place of an error, and marks it if a retry cannot cure it.
func (db *DB) failed(table string, err error) error {
	if err == nil {
		return nil
	}
	place := "system " + db.name
	if table != "" {
		place += ", table " + table
	}
	class, _ := db.dialect.classify(err)
	if class == badData || class == badRequest || errors.As(err, new(*tls.CertificateVerificationError)) {
		return fault.Permanentf("%s: %w", place, err)
	}
	return fmt.Errorf("%s: %w", place, err)
}
