package database

import (
	"context"
	"crypto/rand"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

func TestAWrongURLSaysWhatItNeeds(t *testing.T) {
	for address, text := range map[string]string{
		"postgres://localhost/db":                          "must be like",
		"hdb://localhost?schema=S":                         "must be like",
		"postgres://localhost/db?schema=s&password=secret": `parameter "password"`,
		"postgres://localhost/db?schema=s&schema=t":        `parameter "schema"`,
		"postgres://localhost/db?schema=s&client=10":       "three digits",
		"postgres://localhost/db?schema=s&sslmode=require": "verify-full",
		"postgres://localhost/db?schema=100%":              "%25",
	} {
		_, err := Open(config(t, address, "user", "password"))
		require.ErrorContains(t, err, text, address)
		require.NotContains(t, err.Error(), "secret")
	}
}

func TestOnlyThisMachineIsReachedUnencryptedByDefault(t *testing.T) {
	for _, c := range []struct{ host, mode, serverName string }{
		{"localhost", "", ""}, {"127.0.0.1", "", ""}, {"localhost", "verify-full", "localhost"},
		{"db.invalid", "", "db.invalid"}, {"db.invalid", "disable", ""},
	} {
		settings, err := encryption(config(t, "hdb://"+c.host+":443", "", ""), c.mode)
		require.NoError(t, err)
		if c.serverName == "" {
			require.Nil(t, settings, c)
		} else {
			require.Equal(t, c.serverName, settings.ServerName)
		}
	}
}

func TestWhatARetryCannotCureIsPermanent(t *testing.T) {
	reader := "reader_" + strings.ToLower(rand.Text())
	server := newServer(t, "CREATE TABLE shown (a int); CREATE TABLE hidden (a int); CREATE ROLE "+reader+" LOGIN PASSWORD 'p@ss word';"+
		"GRANT USAGE ON SCHEMA staging TO "+reader+"; GRANT SELECT ON shown TO "+reader)
	db := openAs(t, server.URL, reader, "p@ss word")
	require.Empty(t, read(t, db, "SHOWN"))
	for text, db := range map[string]*DB{
		"permission denied":              db,
		"password authentication failed": openAs(t, server.URL, reader, "wrong-secret"),
		"has no schema stagingx":         open(t, server, "x"),
		"refused TLS":                    open(t, server, "&sslmode=verify-full"),
	} {
		_, err := tryRead(t, db, "HIDDEN")
		requirePermanent(t, err, text)
		require.NotContains(t, err.Error(), "wrong-secret")
	}
}

func TestIdentityIsTheSchemasWhateverTheAddress(t *testing.T) {
	server := newServer(t, "CREATE SCHEMA staging2")
	identity := func(address string) string {
		found, err := openAs(t, address, server.User, server.Password).Source().Identity(t.Context())
		require.NoError(t, err)
		return found.SystemID
	}
	respelt := strings.NewReplacer("127.0.0.1", "localhost", "=staging", "=STAGING").Replace(server.URL)
	require.Equal(t, identity(server.URL), identity(respelt))
	require.NotEqual(t, identity(server.URL), identity(server.URL+"2"))
}

func TestASilentServerDoesNotHoldUpACancelledCall(t *testing.T) {
	for _, scheme := range []string{"hdb", "postgres"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			if conn, err := listener.Accept(); err == nil {
				defer conn.Close()
				_, _ = conn.Read(make([]byte, 1)) // the logon has begun
				cancel()
				<-t.Context().Done()
			}
		}()
		_, err = openAs(t, scheme+"://"+listener.Addr().String()+"?schema=S", "user", "password").Source().Identity(ctx)
		require.ErrorIs(t, err, context.Canceled)
		require.False(t, fault.IsPermanent(err))
		require.NoError(t, listener.Close())
	}
}
