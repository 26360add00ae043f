package load_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
	"github.com/sapmigrate/sapmigrate/spec"
)

// changedPartners loads two partners, and then changes their names and cities in the source.
func changedPartners(t *testing.T) *harness.Landscape {
	l := harness.New(t, 2)
	harness.RequireMatch(t, l.Migrate(l.RepeatablePartners()), spec.Counts{Loaded: 2})
	l.Update(l.ECC, "KNA1", nil, sim.Row{"NAME1": "Renamed", "ORT01": "Elsewhere"})
	return l
}

func requireChanged(t *testing.T, l *harness.Landscape, audit spec.Audit) {
	t.Helper()
	harness.RequireMatch(t, audit, spec.Counts{Loaded: 2})
	assert.Equal(t, []string{"Renamed", "Renamed"}, harness.Values(l.S4.Rows("BUT000"), "NAME_ORG1"))
	assert.Equal(t, []string{"Elsewhere", "Elsewhere"}, harness.Values(l.S4.Rows("ADRC"), "CITY1"))
	assert.Equal(t, 2, l.S4.Calls(harness.PostPartner))
}

func TestAChangeThatIsLostIsRepeated(t *testing.T) {
	l := changedPartners(t)
	r := l.DryRun(harness.ShortSettle(l.RepeatablePartners())).BeginLoad()
	for _, loss := range []sim.Fault{
		{DropRequest: true}, {Status: http.StatusBadGateway}, {Status: http.StatusOK}, {DropAnswer: true}, {StatusAfter: http.StatusGatewayTimeout},
	} {
		harness.FailCall(l.S4, harness.ChangeSet, 1, loss)
		requireWorthARetry(t, r.Attempt())
	}
	requireChanged(t, l, r.Complete())
}

func TestARowThatALostChangeHasAddedIsNotAddedAgain(t *testing.T) {
	l := changedPartners(t)
	l.Remove(l.S4, "BUT020", nil)
	l.Remove(l.S4, "ADRC", nil)
	// Somebody edits the partner before the lost answer is settled, so that the change has to be sent again.
	harness.FailCall(l.S4, harness.ChangeSet, 1, sim.Fault{DropAnswer: true, BeforeAnswer: func() {
		l.Update(l.S4, "BUT000", nil, sim.Row{"NAME_ORG1": "Edited"})
	}})
	requireChanged(t, l, l.Migrate(harness.ShortSettle(l.RepeatablePartners())))
}

func TestAChangeWaitsForALock(t *testing.T) {
	l := changedPartners(t)
	release, err := l.S4.HoldLock("BUT000", l.S4.Rows("BUT000")[0]["PARTNER"], time.Hour)
	require.NoError(t, err)
	harness.OnCall(l.S4, harness.ChangeSet, 4, func() sim.Fault { release(); return sim.Fault{} })
	requireChanged(t, l, l.Migrate(l.RepeatablePartners()))
	assert.Equal(t, 4, l.S4.Calls(harness.ChangeSet))
}

func TestAChangeThatStaysLockedIsRejectedAndSentByTheNextRun(t *testing.T) {
	l := changedPartners(t)
	release, err := l.S4.HoldLock("BUT000", l.S4.Rows("BUT000")[0]["PARTNER"], time.Hour)
	require.NoError(t, err)
	def := l.RepeatablePartners()
	def.Timeouts.Lock = spec.Duration(time.Millisecond)
	audit := l.Migrate(def)
	assert.Equal(t, spec.Counts{Selected: 2, Loaded: 1, Rejected: 1}, audit.Counts)
	assert.Equal(t, map[string]string{harness.FirstCustomer: "R1 086"}, harness.Causes(audit.Rejects))

	release()
	harness.RequireMatch(t, l.Migrate(def), spec.Counts{Loaded: 1, Skipped: 1})
}

func TestAfterALostLedgerAServiceCreatesNothingAgain(t *testing.T) {
	l := changedPartners(t)
	l.NewLedgerAndStore()
	audit := l.Migrate(l.Partners())
	assert.Equal(t, map[string]string{harness.FirstCustomer: "already_in_target", harness.SecondCustomer: "already_in_target"}, harness.Causes(audit.Rejects))
	requireChanged(t, l, l.Migrate(l.RepeatablePartners()))
}

func TestAChangeDoesNotOverwriteAnotherObjectWhoseReferenceItHasGot(t *testing.T) {
	l := harness.New(t, 2)
	def := l.RepeatablePartners()
	def.FieldMapping[1].SourceField = "SORTL"
	l.Update(l.ECC, "KNA1", sim.Row{"KUNNR": harness.FirstCustomer}, sim.Row{"SORTL": "SHARED", "NAME1": "First"})
	second := l.Only(l.ECC.Rows("KNA1"), sim.Row{"KUNNR": harness.SecondCustomer})
	l.Remove(l.ECC, "KNA1", second)
	harness.RequireMatch(t, l.Migrate(def), spec.Counts{Loaded: 1})

	l.Remove(l.ECC, "KNA1", nil)
	l.Put(l.ECC, "KNA1", harness.With(second, sim.Row{"SORTL": "SHARED"}))
	assert.Equal(t, map[string]string{harness.SecondCustomer: "not_changeable"}, harness.Causes(l.Migrate(def).Rejects))
	assert.Equal(t, []string{"First"}, harness.Values(l.S4.Rows("BUT000"), "NAME_ORG1"))
}
