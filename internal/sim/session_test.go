package sim_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
)

const (
	loadRates = "Z_LOAD_ZRATES"
	commit    = "BAPI_TRANSACTION_COMMIT"
	patience  = 30 * time.Second
	poll      = 5 * time.Millisecond
)

var (
	ecc = sim.Options{Kind: "ecc"}
	s4  = sim.Options{Kind: "s4"}

	oneRate = table("ROWS", row{"RATE_ID": "1"})
	oneBank = value("BANK_CTRY", "DE") + value("BANK_KEY", "1") + structure("BANK_ADDRESS", row{"BANK_NAME": "Beispielbank"})
)

func TestWorkIsSavedOnlyByACommitInItsSession(t *testing.T) {
	system, c := start(t, s4)
	c.bapi(loadRates, oneRate)
	assert.Empty(t, connect(t, system).commit().errors(), "a commit in another session answers OK")
	assert.Zero(t, system.Count("ZRATES"))
	c.commit()
	assert.Equal(t, []string{"100 0000000001"}, stored(system, "ZRATES", "MANDT", "RATE_ID"))
}

func TestWorkAndLocksEndWithTheSession(t *testing.T) {
	for name, end := range map[string]func(*caller){
		"rollback": func(c *caller) { c.bapi("BAPI_TRANSACTION_ROLLBACK") },
		"logoff": func(c *caller) {
			c.query = "session_mode=2"
			c.call("RFC_PING")
		},
		"dump": func(c *caller) { c.call("NO_SUCH_FUNCTION") },
	} {
		t.Run(name, func(t *testing.T) {
			system, c := start(t, s4)
			other := connect(t, system)
			c.bapi("BAPI_BANK_CREATE", oneBank)
			assert.Equal(t, []string{"E MC 601"}, other.bapi("BAPI_BANK_CREATE", oneBank).errors())
			end(c)
			assert.Equal(t, name == "rollback", c.call(commit, value("WAIT", "X")).status == http.StatusOK)
			assert.Zero(t, system.Count("BNKA"))
			assert.Empty(t, other.bapi("BAPI_BANK_CREATE", oneBank).errors())
		})
	}
}

func TestIdleSessionTimesOut(t *testing.T) {
	system, c := start(t, sim.Options{Kind: "s4", SessionTimeout: time.Millisecond})
	c.bapi("BAPI_BANK_CREATE", oneBank)
	require.Eventually(t, func() bool { return system.Sessions() == 0 }, patience, poll)
	assert.Equal(t, http.StatusBadRequest, c.call(commit).status)
	assert.Empty(t, connect(t, system).bapi("BAPI_BANK_CREATE", oneBank).errors(), "the lock is gone")
}

func TestStatelessCallsSaveNothing(t *testing.T) {
	system, c := start(t, sim.Options{Kind: "s4", Stateless: true})
	c.save(loadRates, oneRate)
	assert.Zero(t, system.Count("ZRATES"))

	system, c = start(t, s4)
	c.query = "sap-client=100"
	c.save(loadRates, oneRate)
	assert.Zero(t, system.Count("ZRATES"))
}

func TestLogon(t *testing.T) {
	system, c := start(t, ecc)
	c.password = "wrong"
	assert.Equal(t, http.StatusUnauthorized, c.call("RFC_PING").status)
	c.password, c.query = sim.Password, "sap-client=200"
	assert.Equal(t, http.StatusUnauthorized, c.call("RFC_PING").status)
	assert.Equal(t, 2, system.FailedLogons())
	assert.Zero(t, system.Calls("RFC_PING"))
}

func TestInputIsTakenSilently(t *testing.T) {
	system, c := start(t, s4)
	c.save(loadRates, value("NO_SUCH_PARAMETER", "1"), table("ROWS",
		row{"MANDT": "999", "RATE_ID": "1", "LAND1": "GERMANY", "VALID_FROM": "2024-03-15", "AMOUNT": "-1.5", "NO_SUCH_FIELD": "1"},
		row{"RATE_ID": "2", "LAND1": "a𠮷𠮷", "VALID_FROM": "20240315"}))
	assert.Equal(t, []string{"100 GER 20240315 -1.50", "100 a𠮷 20240315 0.00"}, stored(system, "ZRATES", "MANDT", "LAND1", "VALID_FROM", "AMOUNT"))
	assert.Empty(t, c.call(loadRates, oneRate).at("RETURN").XMLName.Local, "a table comes back only if it was sent")
}

func TestValuesThatCannotBeDeserialized(t *testing.T) {
	_, c := start(t, s4)
	for _, bad := range []row{
		{"AMOUNT": "1.50-"}, {"AMOUNT": "1.005"}, {"AMOUNT": "12345678901234.00"}, {"AMOUNT": "1,5"},
		{"VALID_FROM": "15.03.2024"}, {"RATE_ID": "A1"}, {"RATE_ID": "12345678901"},
	} {
		assert.Equal(t, "Deserialization failed", c.call(loadRates, table("ROWS", bad)).exception(), bad)
	}
}

func TestLoaderRefusesKnownAndRepeatedKeys(t *testing.T) {
	system, c := start(t, s4)
	require.NoError(t, system.Put("ZRATES", row{"RATE_ID": "1"}))
	a := c.bapi(loadRates, table("ROWS", row{"RATE_ID": "1"}, row{"RATE_ID": "2"}, row{"RATE_ID": "2"}))
	assert.Equal(t, []string{"E ZLOAD 001", "E ZLOAD 002"}, a.errors())
	assert.Equal(t, []string{"1", "3"}, a.at("RETURN").column("ROW"))
	assert.Equal(t, []string{"ROWS", "ROWS"}, a.at("RETURN").column("PARAMETER"))
}

func TestFailedUpdateSavesNothing(t *testing.T) {
	system, c := start(t, s4)
	c.bapi(loadRates, table("ROWS", row{"RATE_ID": "2"}, row{"RATE_ID": "1", "LAND1": "FR"}))
	connect(t, system).save(loadRates, oneRate)
	assert.Equal(t, []string{"E S& 150"}, c.commit().errors())
	assert.Equal(t, []string{"0000000001 "}, stored(system, "ZRATES", "RATE_ID", "LAND1"))
}

func TestCommitWithoutWaitHidesAFailure(t *testing.T) {
	system, c := start(t, s4)
	system.Intercept(func(call sim.Call) sim.Fault { return sim.Fault{FailUpdate: call.Ordinal == 1} })
	c.bapi(loadRates, oneRate)
	assert.Empty(t, c.bapi(commit).errors())
	c.bapi(loadRates, table("ROWS", row{"RATE_ID": "2"}))
	c.bapi(commit)
	require.Eventually(t, func() bool { return system.Count("ZRATES") > 0 }, patience, poll)
	assert.Equal(t, []string{"0000000002"}, stored(system, "ZRATES", "RATE_ID"))
}

func onCommit(fault sim.Fault) func(sim.Call) sim.Fault {
	return func(call sim.Call) sim.Fault {
		if call.Function == commit {
			return fault
		}
		return sim.Fault{}
	}
}

func TestFaultsOnACommit(t *testing.T) {
	for name, test := range map[string]struct {
		fault    sim.Fault
		answered bool
		errors   []string
		saved    int
	}{
		"delay":        {fault: sim.Fault{Delay: time.Millisecond}, answered: true, saved: 1},
		"drop request": {fault: sim.Fault{DropRequest: true}},
		"drop answer":  {fault: sim.Fault{DropAnswer: true}, saved: 1},
		"fail update":  {fault: sim.Fault{FailUpdate: true}, answered: true, errors: []string{"E S& 150"}},
		"dump":         {fault: sim.Fault{Dump: "TIME_OUT"}, answered: true},
	} {
		t.Run(name, func(t *testing.T) {
			system, c := start(t, s4)
			system.Intercept(onCommit(test.fault))
			c.bapi(loadRates, oneRate)
			a, err := c.try(commit, value("WAIT", "X"))
			assert.Equal(t, test.answered, err == nil)
			assert.Equal(t, test.errors, a.errors())
			assert.Equal(t, test.fault.Dump, a.dump())
			assert.Equal(t, test.saved, system.Count("ZRATES"))
		})
	}
}

func TestLateCommitKeepsItsLocksUntilItIsSaved(t *testing.T) {
	system, c := start(t, s4)
	save := make(chan struct{})
	system.Intercept(onCommit(sim.Fault{LandWhen: save}))
	c.bapi("BAPI_BANK_CREATE", oneBank)
	_, err := c.try(commit, value("WAIT", "X"))
	require.Error(t, err)
	c.query = "session_mode=2"
	c.call("RFC_PING")
	assert.Equal(t, []string{"E MC 601"}, connect(t, system).bapi("BAPI_BANK_CREATE", oneBank).errors())
	assert.Zero(t, system.Count("BNKA"))
	close(save)
	require.Eventually(t, func() bool { return system.Count("BNKA") == 1 }, patience, poll)
}

func TestHookSeesInputsAndReplacesReturn(t *testing.T) {
	system, c := start(t, s4)
	system.Intercept(func(call sim.Call) sim.Fault {
		return sim.Fault{Return: &sim.Message{Type: "A", ID: "ZZ", Number: "7", Text: call.Table("ROWS")[0]["RATE_ID"]}}
	})
	message := c.bapi(loadRates, oneRate).at("RETURN", "item")
	assert.Equal(t, "A ZZ 007", message.code())
	assert.Equal(t, "0000000001", message.at("MESSAGE").Text)
	assert.Equal(t, 1, system.Calls(loadRates))
}

func TestBlockedHookDelaysOnlyItsSession(t *testing.T) {
	system, c := start(t, sim.Options{Kind: "s4", WorkProcesses: 1})
	arrived, proceed, done := make(chan struct{}), make(chan struct{}), make(chan error)
	system.Intercept(func(call sim.Call) sim.Fault {
		if call.Ordinal == 1 {
			close(arrived)
			<-proceed
		}
		return sim.Fault{}
	})
	go func() {
		_, err := c.try("RFC_PING")
		done <- err
	}()
	<-arrived
	assert.Equal(t, http.StatusOK, connect(t, system).call("RFC_PING").status)
	close(proceed)
	require.NoError(t, <-done)
}

func TestMetadata(t *testing.T) {
	_, c := start(t, s4)
	assert.Equal(t, "S4H", c.call("RFC_SYSTEM_INFO").at("RFCSI_EXPORT", "RFCSYSID").Text)

	fields := c.call("DDIF_FIELDINFO_GET", value("TABNAME", "MAKT"), table("DFIES_TAB")).at("DFIES_TAB")
	assert.Equal(t, []string{"000003", "000040", "000001", "000040", "000040"}, fields.column("LENG"))
	assert.Equal(t, []string{"X", "X", "X", "", ""}, fields.column("KEYFLAG"))
	assert.Equal(t, "NOT_FOUND", c.call("DDIF_FIELDINFO_GET", value("TABNAME", "MATNR")).exception())
	assert.Equal(t, "MATN1", c.call("DDIF_FIELDINFO_GET", value("TABNAME", "MATNR"), value("ALL_TYPES", "X")).at("DFIES_WA", "CONVEXIT").Text)

	xFields := c.call("DDIF_FIELDINFO_GET", value("TABNAME", "BAPIMEPOITEMX"), table("DFIES_TAB")).at("DFIES_TAB")
	assert.Equal(t, []string{"EBELP", "BAPIUPDATE", "BAPIUPDATE"}, xFields.column("ROLLNAME")[:3])

	assert.Equal(t, "FU_NOT_FOUND", c.call("RFC_GET_FUNCTION_INTERFACE", value("FUNCNAME", "Z_NONE")).exception())
	params := c.call("RFC_GET_FUNCTION_INTERFACE", value("FUNCNAME", "RFC_READ_TABLE"), table("PARAMS")).at("PARAMS")
	assert.Subset(t, params.column("PARAMETER"), []string{"GET_SORTED", "ET_DATA", "DATA_BUFFER_EXCEEDED"})
	assert.Subset(t, params.column("EXID"), []string{"C", "I", "u", "h"})
}
