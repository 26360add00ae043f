package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
)

const (
	createFirm        = "BAPI_BUPA_CREATE_FROM_DATA"
	createAndSaveFirm = "Z_BUPA_CREATE_AND_COMMIT"
	rollback          = "BAPI_TRANSACTION_ROLLBACK"
)

var oneFirm = value("PARTNERCATEGORY", "2") + structure("CENTRALDATAORGANIZATION", row{"NAME1": "Firm"}) + structure("ADDRESSDATA", row{"COUNTRY": "DE"})

func (c *caller) drawPartner(function string) string {
	return c.bapi(function, oneFirm).at("BUSINESSPARTNER").Text
}

func TestAFunctionThatCommitsByItselfCannotBeRolledBackOrWaitedFor(t *testing.T) {
	system, c := start(t, s4)
	update, saved := make(chan struct{}), make(chan struct{})
	system.Intercept(func(call sim.Call) sim.Fault {
		if call.Function == createAndSaveFirm {
			return sim.Fault{LandWhen: update, Saved: func() { close(saved) }}
		}
		return sim.Fault{}
	})
	c.bapi(rollback)
	_, err := c.try(createAndSaveFirm, oneFirm)
	require.Error(t, err)

	assert.Empty(t, c.commit().errors())
	c.bapi(rollback)
	assert.Zero(t, system.Count("BUT000"))
	close(update)
	<-saved
	assert.Equal(t, 1, system.Count("BUT000"))
}

func TestAFunctionThatCommitsByItselfDoesNotReportAFailedUpdate(t *testing.T) {
	system, c := start(t, s4)
	system.ReuseNumbers()
	system.Intercept(func(call sim.Call) sim.Fault {
		return sim.Fault{FailUpdate: call.Function == createAndSaveFirm && call.Ordinal == 1}
	})
	failed := c.bapi(createAndSaveFirm, oneFirm)
	assert.Empty(t, failed.errors())
	assert.Empty(t, c.commit().errors())

	number := c.drawPartner(createAndSaveFirm)
	assert.NotEqual(t, failed.at("BUSINESSPARTNER").Text, number, "the commit has used the number up")
	require.Eventually(t, func() bool { return system.Count("BUT000") > 0 }, patience, poll)
	assert.Equal(t, []string{number}, stored(system, "BUT000", "PARTNER"))
}

func TestAnUnbufferedRangeGivesARolledBackNumberToTheNextCaller(t *testing.T) {
	system, c := start(t, s4)
	other := connect(t, system)
	gap := c.drawPartner(createFirm)
	c.bapi(rollback)
	system.ReuseNumbers()

	first := c.drawPartner(createFirm)
	assert.NotEqual(t, gap, first)
	c.bapi(rollback)
	assert.Equal(t, first, other.drawPartner(createFirm))
	other.commit()
	other.bapi(rollback)

	second := c.drawPartner(createFirm)
	assert.NotEqual(t, first, second)
	system.EndSessions()
	assert.Equal(t, second, connect(t, system).drawPartner(createFirm))
	assert.Equal(t, []string{first}, stored(system, "BUT000", "PARTNER"))
}
