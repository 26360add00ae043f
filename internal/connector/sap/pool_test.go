package sap_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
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

var (
	ping = &sap.Function{Name: "RFC_PING"}
	wait = sap.Params{Values: sap.Record{"WAIT": "X"}}
)

func everything(sap.Param) bool { return true }

func start(t *testing.T, options sim.Options) (*simtest.System, *sap.System) {
	t.Helper()
	server := simtest.Start(t, options)
	return server, saptest.ConnectSOAP(t, server.URL)
}

// leaseAll takes every session of the pool, each after one call.
func leaseAll(t *testing.T, erp *sap.System) []*sap.Lease {
	t.Helper()
	leases := make([]*sap.Lease, saptest.Sessions)
	for i := range leases {
		var err error
		leases[i], err = erp.Lease(t.Context())
		require.NoError(t, err)
		_, err = leases[i].Call(t.Context(), ping, sap.Params{})
		require.NoError(t, err)
	}
	return leases
}

func TestWrongPasswordIsTriedOnce(t *testing.T) {
	server := simtest.Start(t, sim.Options{Kind: "ecc"})
	password := "not-the-password"
	erp := saptest.ConnectAs(t, server.URL, func() (sessions.Logon, error) { return sessions.Logon{User: sim.User, Password: password}, nil })
	errs := make([]error, 20)
	var callers sync.WaitGroup
	for i := range errs {
		callers.Go(func() { _, errs[i] = erp.Identity(t.Context()) })
	}
	callers.Wait()
	for _, err := range errs {
		require.ErrorIs(t, err, sessions.ErrLogon)
		assert.True(t, fault.IsPermanent(err))
		assert.NotContains(t, err.Error(), password)
	}
	assert.Equal(t, 1, server.FailedLogons())

	password = sim.Password
	identity, err := erp.Identity(t.Context())
	require.NoError(t, err, "a corrected password is tried")
	assert.Equal(t, "erp (ECC client 100)", identity.String())
}

func TestPasswordThatStopsWorkingIsNotSentToCloseSessions(t *testing.T) {
	server := simtest.Start(t, sim.Options{Kind: "ecc"})
	var changed atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if changed.Load() {
			r.SetBasicAuth(sim.User, "outdated")
		}
		server.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	erp := saptest.ConnectSOAP(t, front.URL+"?client=100")
	for _, lease := range leaseAll(t, erp) {
		lease.Return()
	}
	changed.Store(true)
	_, err := erp.Identity(t.Context())
	require.ErrorIs(t, err, sessions.ErrLogon)
	erp.CloseIdle()
	assert.Equal(t, 1, server.FailedLogons())
}

func TestPoolLimitsAndReusesSessions(t *testing.T) {
	server, erp := start(t, sim.Options{Kind: "ecc"})
	leases := leaseAll(t, erp)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := erp.Lease(ctx)
	require.ErrorIs(t, err, context.Canceled)
	for _, lease := range leases {
		lease.Return()
	}
	for _, lease := range leaseAll(t, erp) {
		lease.Return()
	}
	assert.Equal(t, saptest.Sessions, server.Sessions())
	erp.CloseIdle()
	assert.Zero(t, server.Sessions())
}

func TestLostSessionIsNeverReopened(t *testing.T) {
	for name, test := range map[string]struct {
		fault     sim.Fault
		permanent bool
	}{
		"dropped request": {fault: sim.Fault{DropRequest: true}},
		"dropped answer":  {fault: sim.Fault{DropAnswer: true}},
		"dump":            {fault: sim.Fault{Dump: "TIME_OUT"}, permanent: true},
	} {
		t.Run(name, func(t *testing.T) {
			server, erp := start(t, sim.Options{Kind: "s4"})
			server.Intercept(func(call sim.Call) sim.Fault {
				if call.Function == sap.Rollback.Name {
					return test.fault
				}
				return sim.Fault{}
			})
			lease, err := erp.Lease(t.Context())
			require.NoError(t, err)
			_, err = lease.Call(t.Context(), sap.Rollback, sap.Params{})
			require.Error(t, err)
			assert.Equal(t, test.permanent, fault.IsPermanent(err))
			assert.Equal(t, 1, server.Calls(sap.Rollback.Name), "a call is never repeated")

			_, err = lease.Call(t.Context(), sap.Commit, wait)
			require.ErrorContains(t, err, "the session was lost")
			assert.Zero(t, server.Calls(sap.Commit.Name))
			lease.Return()
			assert.Zero(t, server.Sessions(), "the session, and any lock in it, is not left to time out")
		})
	}
}

func TestTimedOutSessionFailsItsCommit(t *testing.T) {
	server, erp := start(t, sim.Options{Kind: "s4", SessionTimeout: 500 * time.Millisecond})
	lease, err := erp.Lease(t.Context())
	require.NoError(t, err)
	defer lease.Return()
	_, err = lease.Call(t.Context(), ping, sap.Params{})
	require.NoError(t, err)
	require.Eventually(t, func() bool { return server.Sessions() == 0 }, time.Minute, 10*time.Millisecond)
	_, err = lease.Call(t.Context(), sap.Commit, wait)
	require.ErrorContains(t, err, "HTTP 400")
	assert.False(t, fault.IsPermanent(err))
}

func TestExceptionLeavesTheSessionOpen(t *testing.T) {
	server, erp := start(t, sim.Options{Kind: "ecc"})
	_, err := erp.Describe(t.Context(), "ZNONE")
	require.ErrorContains(t, err, "system erp has no table ZNONE")
	assert.True(t, fault.IsPermanent(err))
	_, err = erp.Function(t.Context(), "Z_NONE", everything)
	require.ErrorContains(t, err, "system erp has no function Z_NONE")
	assert.Equal(t, 1, server.Sessions())
}
