//go:build nwrfc

package saptest_test

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sap/gorfc/gorfc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/nwrfc"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/saptest"
	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/sim"
)

func (f fixture) port() string {
	address, err := url.Parse(f.URL)
	require.NoError(f.t, err)
	return address.Port()
}

// rewriting returns the fixture with a piece of each answer replaced.
func (f fixture) rewriting(from, to string) fixture {
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		f.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		w.Header().Del("Content-Length")
		for i, cookie := range w.Header()["Set-Cookie"] {
			w.Header()["Set-Cookie"][i] = strings.ReplaceAll(cookie, from, to)
		}
		w.WriteHeader(answer.Code)
		_, _ = w.Write([]byte(strings.ReplaceAll(answer.Body.String(), from, to)))
	}))
	f.t.Cleanup(front.Close)
	f.connector = saptest.Connector(f.t, front.URL+"?client=100")
	return f
}

// If this fails, the stand-in has become more forgiving than SAP's library, or gorfc has been mended.
func TestGorfcAloneLosesValuesAndReopensSessions(t *testing.T) {
	f := start(t, sim.Options{})
	connection, err := gorfc.ConnectionFromParams(gorfc.ConnectionParameters{
		"ashost": "127.0.0.1", "sysnr": "00", "gwserv": f.port(), "client": sim.Client, "user": sim.User, "passwd": sim.Password,
	})
	require.NoError(t, err)
	type values = map[string]any

	out, err := connection.Call(loader, values{"ROWS": []values{
		{"UNKNOWN": "x", "/NS/TEXT": "123456789", "LONG": 1<<32 + 7, "AMOUNT": "0.00019", "TINY": 256}, {"ID": "2"},
	}})
	require.NoError(t, err)
	assert.Subset(t, out["ROWS"].([]any)[0], values{"/NS/TEXT": "12345678", "LONG": int64(7), "AMOUNT": "0.0001", "TINY": uint8(0)})
	assert.Panics(t, func() { _, _ = connection.Call(loader, values{"ROWS": []values{{"DAY": "20240315"}}}) })

	f.inject(loader, sim.Fault{Dump: "TIME_OUT"})
	_, err = connection.Call(loader, values{})
	require.ErrorContains(t, err, "RFC_ABAP_RUNTIME_FAILURE")
	assert.True(t, connection.Alive())
	require.ErrorContains(t, connection.Close(), "RFC_INVALID_HANDLE")
	require.NoError(t, connection.Ping())
	require.NoError(t, connection.Close())
}

func TestWhatGorfcCannotSendIsNamedAndEndsTheUnit(t *testing.T) {
	f := start(t, sim.Options{})
	withoutFields := &sap.Function{Name: loader, Params: []sap.Param{{Name: "ROWS", Class: sap.Tables, Shape: sap.Table}}}
	for _, bad := range [][2]string{
		{"CLOCK", "240000"}, {"LONG", "2147483648"}, {"LONG", "-2147483649"}, {"RATIO", "NaN"}, {"RATIO", "1e999"}, {"RATIO", "1e-999"},
		{"GUID", "0102030405"}, {"GUID", "XY"}, {"/NS/TEXT", "123456789"}, {"DAY", "20240230"}, {"AMOUNT", "0.00001"}, {"UNKNOWN", ""},
	} {
		session := f.open()
		rows := []sap.Record{{"ID": "1"}, {bad[0]: bad[1]}, {"ID": "3"}}
		_, err := session.Call(t.Context(), withoutFields, sap.Params{Tables: map[string][]sap.Record{"ROWS": rows}})
		require.ErrorContains(t, err, "parameter ROWS, row 2, field "+bad[0])
		assert.True(t, fault.IsPermanent(err), bad)
		_, err = session.Call(t.Context(), sap.Commit, wait)
		require.ErrorContains(t, err, "the session had ended")
	}
	assert.Zero(t, f.Calls(loader)+f.Calls(sap.Commit.Name)+f.Sessions())
}

func TestWhatGorfcCannotReceiveIsNamed(t *testing.T) {
	for _, test := range []struct{ from, to, want string }{
		{"12:00:00", "24:00:00", `TIMS value "240000", in ROWS-CLOCK`},
		{">note<", ">\uFDD0<", "parameter ROWS: row 1: field NOTE: it holds U+FDD0"},
		{"2024-03-15", "2024-02-30", `DATS value "20240230", in ROWS-DAY`},
	} {
		f := start(t, sim.Options{}).rewriting(test.from, test.to)
		_, err := f.send(f.open(), sap.Record{"ID": "1", "CLOCK": "120000", "DAY": "20240315", "NOTE": "note"})
		require.ErrorContains(t, err, test.want)
		assert.True(t, fault.IsPermanent(err))
		assert.Zero(t, f.Sessions())
	}
}

func TestALargeIntegerAndNULsAreReceivedWhole(t *testing.T) {
	f := start(t, sim.Options{}).rewriting("<LONG>7<", "<LONG>9223372036854775807<")
	assert.Equal(t, "9223372036854775807", f.queue(f.open(), sap.Record{"ID": "1", "LONG": "7"}).Tables["ROWS"][0]["LONG"])
	f = f.rewriting(">ab<", ">a&#0;b&#0;<")
	returned := f.queue(f.open(), sap.Record{"ID": "1", "/NS/TEXT": "ab", "NOTE": "ab"}).Tables["ROWS"][0]
	assert.Subset(t, returned, sap.Record{"/NS/TEXT": "a\x00b\x00", "NOTE": "a\x00b\x00"})
}

func TestAnUnreadableAnswerToACommitCountsAsNone(t *testing.T) {
	f := start(t, sim.Options{}).rewriting("<ROW>0<", "<ROW>none<")
	session := f.open()
	f.queue(session, sap.Record{"ID": "1"})

	_, err := session.Call(t.Context(), sap.Commit, wait)

	require.ErrorContains(t, err, "no answer to BAPI_TRANSACTION_COMMIT")
	assert.False(t, fault.IsPermanent(err))
	assert.Equal(t, 1, f.Count(table))
}

func TestAStructureThatChangesUnderTheLibraryIsRefused(t *testing.T) {
	f := start(t, sim.Options{})
	session := f.open()
	f.queue(session, sap.Record{"ID": "1"})
	require.NoError(t, f.DefineTable(table, sim.Field{Name: "ID", Type: "NUMC", Length: 4, Key: true}, sim.Field{Name: "NEW", Type: "CHAR", Length: 1}))
	var err error
	f.load, err = sap.NewSystem(f.erp.Pool).Function(t.Context(), loader, func(sap.Param) bool { return true })
	require.NoError(t, err)

	_, err = f.send(session, sap.Record{"ID": "2", "NEW": "X"}, sap.Record{"ID": "3"})

	require.ErrorContains(t, err, "Restart the worker")
	assert.True(t, fault.IsPermanent(err))
	assert.Equal(t, 1, f.Calls(loader))
}

func TestADumpInTheDictionaryIsNoVerdictAndIsNotRemembered(t *testing.T) {
	f := start(t, sim.Options{})
	f.inject("DDIF_FIELDINFO_GET", sim.Fault{Dump: "TSV_TNEW_PAGE_ALLOC_FAILED"})

	_, err := f.send(f.open(), sap.Record{"ID": "1"})

	require.ErrorContains(t, err, "TSV_TNEW_PAGE_ALLOC_FAILED")
	assert.False(t, fault.IsPermanent(err) || errors.As(err, new(*sap.Dump)))
	f.Intercept(nil)
	f.queue(f.open(), sap.Record{"ID": "1", "DAY": "20240315"})
}

func TestASilentSystemTiesUpOnlySoManySessions(t *testing.T) {
	const limit = 64
	f := start(t, sim.Options{})
	arrived, released := make(chan struct{}), make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	defer release()
	f.inject(sap.Rollback.Name, sim.Fault{BeforeAnswer: func() { arrived <- struct{}{}; <-released }})
	for range limit {
		ctx, cancel := context.WithCancel(t.Context())
		go func() { <-arrived; cancel() }()
		_, err := f.open().Call(ctx, sap.Rollback, sap.Params{})
		require.ErrorIs(t, err, context.Canceled)
	}

	_, err := f.connector.Connect(t.Context(), saptest.Logon)

	require.ErrorContains(t, err, "still waiting for SAP")
	assert.False(t, fault.IsPermanent(err))
	release()
	require.Eventually(t, func() bool { return f.Sessions() == 0 }, 20*time.Second, 10*time.Millisecond)
	f.commit(f.open())
}

func TestADestinationLogsOnByItself(t *testing.T) {
	f, folder := start(t, sim.Options{}), t.TempDir()
	entry := []byte("DEST=SIM\nASHOST=127.0.0.1\nSYSNR=00\nUSER=demo\nPASSWD=demo\nGWSERV=" + f.port())
	require.NoError(t, os.WriteFile(filepath.Join(folder, "sapnwrfc.ini"), entry, 0o600))
	t.Setenv("RFC_INI", folder)
	connector, err := nwrfc.NewConnector(&url.URL{Scheme: "rfc", RawQuery: "dest=SIM&client=100"})
	require.NoError(t, err)

	session, err := connector.Connect(t.Context(), sessions.Logon{})

	require.NoError(t, err)
	defer session.Close()
	f.commit(session)
}

func TestALogonThatLandsInAnotherClientIsRefused(t *testing.T) {
	f := start(t, sim.Options{}).rewriting("S4H_100", "S4H_200")

	_, err := f.connector.Connect(t.Context(), saptest.Logon)

	require.ErrorContains(t, err, `names client 100, but the logon went to client "200"`)
	assert.True(t, fault.IsPermanent(err))
}
