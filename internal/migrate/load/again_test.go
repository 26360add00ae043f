package load_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

func useOAuth(l *harness.Landscape, secret string) {
	host, _, _ := strings.Cut(l.S4.URL, "?")
	l.Set(map[string]string{
		"SAPMIGRATE_S4_OAUTH_TOKEN_URL": host + sim.TokenPath, "SAPMIGRATE_S4_OAUTH_CLIENT_ID": sim.User, "SAPMIGRATE_S4_OAUTH_CLIENT_SECRET": secret,
	})
}

func TestARequestThatIsTurnedAwayRejectsNothingAndLeavesNoDoubt(t *testing.T) {
	t.Parallel()
	const objects = 40
	expire := func(l *harness.Landscape, call sim.Call) sim.Fault {
		if call.Function == harness.PostPartner && call.Ordinal%10 == 5 {
			l.S4.ExpireTokens()
		}
		return sim.Fault{}
	}
	for _, test := range []struct {
		name  string
		oauth bool
		fault func(*harness.Landscape, sim.Call) sim.Fault
	}{
		{name: "session", fault: expire},
		{name: "OAuth token", oauth: true, fault: expire},
		{name: "too many requests", fault: func(_ *harness.Landscape, call sim.Call) sim.Fault {
			// There are more of them in a row than one attempt takes.
			if call.Ordinal > 5 && call.Ordinal <= 25 && (call.Function == harness.PostPartner || call.Function == harness.GetPartners) {
				return sim.Fault{Status: http.StatusTooManyRequests, RetryAfter: time.Millisecond}
			}
			return sim.Fault{}
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			l := harness.New(t, objects)
			if test.oauth {
				useOAuth(l, sim.Password)
			}
			// Without a legacy reference, a request that counted as lost would leave its object in doubt.
			def := harness.LongSettle(l.Partners())
			def.Service.LegacyReference, def.BatchSize, def.Sessions = nil, 5, 4
			l.S4.Intercept(func(call sim.Call) sim.Fault { return test.fault(l, call) })
			audit := l.Migrate(def)
			harness.RequireMatch(t, audit, spec.Counts{Loaded: objects})
			assert.Zero(t, audit.Reconciliation.Unanswered.Count)
			assert.Equal(t, objects, l.S4.Count("BUT000"))
			assert.Zero(t, l.S4.FailedLogons())
			assert.Equal(t, test.oauth, l.S4.Calls("POST token") > 1)
		})
	}
}

func TestALookThatIsTurnedAwayDoesNotRepeatTheCreateBeforeIt(t *testing.T) {
	l := harness.New(t, 1)
	useOAuth(l, sim.Password)
	var refusals atomic.Int64
	l.S4.Intercept(func(call sim.Call) sim.Fault {
		if call.Function == harness.PostPartner && call.Ordinal == 1 {
			// That is as often as one read is tried.
			refusals.Store(4)
		} else if refusals.Add(-1) >= 0 {
			return sim.Fault{Status: http.StatusUnauthorized}
		}
		return sim.Fault{}
	})
	audit := l.Migrate(l.Partners())
	require.Equal(t, 1, l.S4.Calls(harness.PostPartner))
	harness.RequireMatch(t, audit, spec.Counts{Loaded: 1})
}

func TestAWrongLogonToAServiceIsTriedOnce(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*harness.Landscape){
		"password":      func(l *harness.Landscape) { l.Set(map[string]string{"SAPMIGRATE_S4_PASSWORD": "wrong"}) },
		"client secret": func(l *harness.Landscape) { useOAuth(l, "wrong") },
	} {
		t.Run(name, func(t *testing.T) {
			l := harness.New(t, 20)
			def := l.Partners()
			def.BatchSize, def.Sessions = 2, 4
			r := l.DryRun(def)
			spoil(l)
			r.Approve()
			assert.Contains(t, r.Status.Error, "It is not tried again")
			assert.Equal(t, spec.Counts{Selected: 20, Pending: 20}, r.Status.Counts)
			assert.Equal(t, 1, l.S4.FailedLogons())
		})
	}
}
