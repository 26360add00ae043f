package saptest_test

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/saptest"
	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/sim/simtest"
)

const (
	table  = "ZALL"
	loader = "Z_LOAD_ZALL"
)

var (
	ping = &sap.Function{Name: "RFC_PING"}
	wait = sap.Params{Values: sap.Record{"WAIT": "X"}}
)

// fixture is a simulator with a table of every type, and this build's connector to it.
type fixture struct {
	*simtest.System
	t         *testing.T
	connector sap.Connector
	erp       *sap.System
	load      *sap.Function
}

func start(t *testing.T, options sim.Options) fixture {
	t.Helper()
	options.Kind = "s4"
	server := simtest.Start(t, options)
	require.NoError(t, server.DefineTable(table,
		sim.Field{Name: "ID", Type: "NUMC", Length: 4, Key: true}, sim.Field{Name: "/NS/TEXT", Type: "CHAR", Length: 8},
		sim.Field{Name: "AMOUNT", Type: "DEC", Length: 31, Decimals: 4}, sim.Field{Name: "DAY", Type: "DATS"},
		sim.Field{Name: "CLOCK", Type: "TIMS"}, sim.Field{Name: "TINY", Type: "INT1"}, sim.Field{Name: "SHORT", Type: "INT2"},
		sim.Field{Name: "WHOLE", Type: "INT4"}, sim.Field{Name: "LONG", Type: "INT8"}, sim.Field{Name: "RATIO", Type: "FLTP"},
		sim.Field{Name: "GUID", Type: "RAW", Length: 4}, sim.Field{Name: "NOTE", Type: "STRG"},
	))
	f := fixture{System: server, t: t, erp: saptest.Connect(t, server.URL)}
	f.connector = f.erp.Connector()
	var err error
	f.load, err = f.erp.Function(t.Context(), loader, func(sap.Param) bool { return true })
	require.NoError(t, err)
	f.erp.CloseIdle()
	return f
}

func (f fixture) open() sap.Session {
	f.t.Helper()
	session, err := f.connector.Connect(f.t.Context(), saptest.Logon)
	require.NoError(f.t, err)
	f.t.Cleanup(session.Close)
	return session
}

func (f fixture) send(session sap.Session, rows ...sap.Record) (sap.Params, error) {
	return session.Call(f.t.Context(), f.load, sap.Params{Tables: map[string][]sap.Record{"ROWS": rows, "RETURN": nil}})
}

func (f fixture) queue(session sap.Session, rows ...sap.Record) sap.Params {
	f.t.Helper()
	out, err := f.send(session, rows...)
	require.NoError(f.t, err)
	require.Empty(f.t, out.Tables["RETURN"])
	return out
}

func (f fixture) commit(session sap.Session) {
	f.t.Helper()
	out, err := session.Call(f.t.Context(), sap.Commit, wait)
	require.NoError(f.t, err)
	require.Empty(f.t, out.Structures["RETURN"]["TYPE"])
}

func (f fixture) inject(function string, fault sim.Fault) {
	f.Intercept(func(call sim.Call) sim.Fault {
		if call.Function == function {
			return fault
		}
		return sim.Fault{}
	})
}

func TestValuesArriveAndComeBackWhole(t *testing.T) {
	initial := sap.Record{
		"/NS/TEXT": "", "AMOUNT": "0.0000", "DAY": "00000000", "CLOCK": "000000", "TINY": "0", "SHORT": "0", "WHOLE": "0",
		"LONG": "0", "RATIO": "0", "GUID": "00000000", "NOTE": "",
	}
	rows := []sap.Record{
		{"ID": "0001"},
		{"ID": "0002", "/NS/TEXT": "", "AMOUNT": "0.0000", "DAY": "00000000", "CLOCK": "000000", "WHOLE": "0"},
		{
			"ID": "0003", "/NS/TEXT": " ß钢😀<&>", "AMOUNT": "999999999999999999999999999.9999", "DAY": "99991231", "CLOCK": "235959",
			"TINY": "255", "SHORT": "32767", "WHOLE": "2147483647", "LONG": "2147483647", "RATIO": "0.1", "NOTE": " one\r\n\ttwo 😀 ",
		},
		{
			"ID": "9999", "AMOUNT": "-0.0001", "DAY": "00010101", "CLOCK": "000001", "SHORT": "-32768", "WHOLE": "-2147483648",
			"LONG": "-2147483648", "RATIO": "-1234.5", "GUID": "00FFA000",
		},
	}
	f := start(t, sim.Options{})
	session := f.open()

	returned := f.queue(session, rows...).Tables["ROWS"]
	f.commit(session)

	stored := f.Rows(table)
	require.Len(t, stored, len(rows))
	require.Len(t, returned, len(rows))
	for i, row := range rows {
		want := maps.Clone(initial)
		maps.Copy(want, row)
		assert.Equal(t, want, sap.Record(stored[i]))
		assert.Equal(t, want, returned[i])
	}
}

func TestAValueThatDoesNotFitIsNamedAndNothingIsSent(t *testing.T) {
	f := start(t, sim.Options{})
	for _, bad := range [][2]string{
		{"ID", "12345"}, {"ID", "1A"}, {"/NS/TEXT", "1234567😀"}, {"/NS/TEXT", "a\x00b"}, {"NOTE", "\xff"}, {"AMOUNT", "0.00001"},
		{"AMOUNT", "1e3"}, {"DAY", "20240230"}, {"CLOCK", "246000"}, {"TINY", "256"}, {"SHORT", "32768"}, {"WHOLE", "2147483648"},
		{"RATIO", "NaN"}, {"RATIO", "1e999"}, {"GUID", "0102030405"}, {"GUID", "01"}, {"UNKNOWN", "x"},
	} {
		_, err := f.send(f.open(), sap.Record{bad[0]: bad[1]}, sap.Record{"ID": "2"})
		require.ErrorContains(t, err, "parameter ROWS", bad)
		require.ErrorContains(t, err, "field "+bad[0])
		assert.True(t, fault.IsPermanent(err), bad)
	}
	assert.Zero(t, f.Calls(loader))
}

func TestAFunctionWithoutFieldsTakesNumbersAndGivesAnExportedTable(t *testing.T) {
	f := start(t, sim.Options{})
	require.NoError(t, f.Put(table, sim.Row{"ID": "1", "NOTE": "first"}, sim.Row{"ID": "2", "NOTE": "second"}, sim.Row{"ID": "3"}))
	read, err := f.erp.Function(t.Context(), "RFC_READ_TABLE", func(sap.Param) bool { return false })
	require.NoError(t, err)

	out, err := f.open().Call(t.Context(), read, sap.Params{
		Values: sap.Record{"QUERY_TABLE": table, "ROWSKIPS": "1", "ROWCOUNT": "1", "GET_SORTED": "X", "USE_ET_DATA_4_RETURN": "X"},
		Tables: map[string][]sap.Record{"FIELDS": {{"FIELDNAME": "NOTE"}}},
	})

	require.NoError(t, err)
	assert.Equal(t, []sap.Record{{"LINE": "second"}}, out.Tables["ET_DATA"])
	assert.NotContains(t, out.Tables, "DATA", "a table comes back only if the call holds it")
}

func TestOnlyItsOwnSessionCommitsWork(t *testing.T) {
	f := start(t, sim.Options{})
	first, second, closed := f.open(), f.open(), f.open()
	f.queue(first, sap.Record{"ID": "1"})
	f.queue(closed, sap.Record{"ID": "2"})
	closed.Close()
	assert.Equal(t, 2, f.Sessions())

	f.commit(second)
	assert.Zero(t, f.Count(table))
	f.commit(first)
	assert.Equal(t, 1, f.Count(table))
}

func TestAnExceptionKeepsTheSessionAndItsWork(t *testing.T) {
	f := start(t, sim.Options{})
	read, err := f.erp.Function(t.Context(), "RFC_READ_TABLE", func(sap.Param) bool { return false })
	require.NoError(t, err)
	session := f.open()
	f.queue(session, sap.Record{"ID": "1"})

	_, err = session.Call(t.Context(), read, sap.Params{Values: sap.Record{"QUERY_TABLE": "ZNONE"}})

	require.True(t, sap.Raised(err, "TABLE_NOT_AVAILABLE"), err)
	f.commit(session)
	assert.Equal(t, 1, f.Count(table))
}

func TestNoCommitSucceedsAfterADump(t *testing.T) {
	f := start(t, sim.Options{})
	session := f.open()
	f.queue(session, sap.Record{"ID": "1"})
	f.inject(loader, sim.Fault{Dump: "TIME_OUT"})

	_, err := f.send(session, sap.Record{"ID": "2"})

	require.Equal(t, &sap.Dump{Function: loader, Name: "TIME_OUT", Text: "The ABAP program was terminated"}, err)
	_, err = session.Call(t.Context(), sap.Commit, wait)
	require.Error(t, err)
	assert.Zero(t, f.Sessions())
	assert.Zero(t, f.Count(table))
}

func TestALostCommitIsRetryableAndNeverRepeated(t *testing.T) {
	for name, test := range map[string]struct {
		fault sim.Fault
		saved int
	}{"request": {sim.Fault{DropRequest: true}, 0}, "answer": {sim.Fault{DropAnswer: true}, 1}} {
		t.Run(name, func(t *testing.T) {
			f := start(t, sim.Options{})
			session := f.open()
			f.queue(session, sap.Record{"ID": "1"})
			f.inject(sap.Commit.Name, test.fault)

			_, err := session.Call(t.Context(), sap.Commit, wait)
			session.Close()

			require.ErrorContains(t, err, "no answer")
			assert.False(t, fault.IsPermanent(err))
			assert.Equal(t, 1, f.Calls(sap.Commit.Name))
			assert.Equal(t, test.saved, f.Count(table))
			assert.Zero(t, f.Sessions())
		})
	}
}

func TestASessionThatSAPHasEndedFailsItsCommit(t *testing.T) {
	f := start(t, sim.Options{SessionTimeout: time.Second})
	session := f.open()
	f.queue(session, sap.Record{"ID": "1"})
	require.Eventually(t, func() bool { return f.Sessions() == 0 }, time.Minute, 10*time.Millisecond)

	_, err := session.Call(t.Context(), sap.Commit, wait)

	require.Error(t, err)
	assert.False(t, fault.IsPermanent(err))
	assert.Zero(t, f.Calls(sap.Commit.Name))
}

func TestACancelledCallReturnsWhileSAPIsStillBusy(t *testing.T) {
	f := start(t, sim.Options{})
	session := f.open()
	ctx, cancel := context.WithCancel(t.Context())
	released := make(chan struct{})
	f.inject(loader, sim.Fault{BeforeAnswer: func() { cancel(); <-released }})

	_, err := session.Call(ctx, f.load, sap.Params{Tables: map[string][]sap.Record{"ROWS": {{"ID": "1"}}}})

	require.ErrorIs(t, err, context.Canceled)
	assert.False(t, fault.IsPermanent(err))
	close(released)
	session.Close()
	require.Eventually(t, func() bool { return f.Sessions() == 0 }, 20*time.Second, 10*time.Millisecond)
	assert.Zero(t, f.Count(table))
}

func TestACommitPastItsDeadlineIsNotSent(t *testing.T) {
	f := start(t, sim.Options{})
	session := f.open()
	f.commit(session)
	ctx, cancel := context.WithDeadline(t.Context(), time.Time{})
	defer cancel()

	_, err := session.Call(ctx, sap.Commit, wait)
	session.Close()

	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.Eventually(t, func() bool { return f.Sessions() == 0 }, 20*time.Second, 10*time.Millisecond)
	assert.Equal(t, 1, f.Calls(sap.Commit.Name))
}

func TestAWrongPasswordIsSentOnceAndNotQuoted(t *testing.T) {
	f := start(t, sim.Options{})

	_, err := f.connector.Connect(t.Context(), sessions.Logon{User: sim.User, Password: "not-the-password"})

	require.ErrorIs(t, err, sessions.ErrLogon)
	assert.True(t, fault.IsPermanent(err))
	assert.NotContains(t, err.Error(), "not-the-password")
	assert.Equal(t, 1, f.FailedLogons())
}

func TestAMissingAuthorizationIsNoDump(t *testing.T) {
	f := start(t, sim.Options{Denied: []string{loader}})

	_, err := f.send(f.open(), sap.Record{"ID": "1"})

	denied, _ := errors.AsType[*sap.DeniedError](err)
	assert.Equal(t, &sap.DeniedError{Function: loader}, denied)
	assert.True(t, fault.IsPermanent(err))
}

func TestASystemThatIsAwayIsRetryable(t *testing.T) {
	away := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer away.Close()

	_, err := saptest.Connect(t, away.URL+"?client=100").Call(t.Context(), ping, sap.Params{})

	require.ErrorContains(t, err, "no answer")
	assert.False(t, fault.IsPermanent(err))
}

func TestSessionsWorkSideBySide(t *testing.T) {
	f := start(t, sim.Options{})
	var workers sync.WaitGroup
	for _, id := range []string{"1", "2", "3", "4", "5", "6", "7", "8"} {
		session := f.open()
		workers.Go(func() {
			_, sendErr := f.send(session, sap.Record{"ID": id})
			_, commitErr := session.Call(t.Context(), sap.Commit, wait)
			assert.NoError(t, errors.Join(sendErr, commitErr))
		})
	}
	workers.Wait()
	assert.Equal(t, 8, f.Count(table))
}
