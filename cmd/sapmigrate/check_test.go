package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
)

func TestCheckDescribesASystemAndWritesNothing(t *testing.T) {
	s := newSandbox(t, 0, sim.Options{Stateless: true})

	ecc := document[checkResult](s.succeed("check", "ecc", "--json"))
	require.Equal(t, []string{"ECC", "100", "731", "ECC (SAP_APPL 606)", "classic"}, []string{ecc.SystemID, ecc.Client, ecc.Release, ecc.Product, ecc.Reader.Generation})
	require.Positive(t, ecc.RoundTrip)
	for _, check := range ecc.Checks {
		require.True(t, check.Passed, "%+v", check)
	}

	told := s.succeed("check", "s4").stdout.String()
	require.Contains(t, told, "GET_SORTED true, ET_DATA true")
	require.Contains(t, told, "keeps no session between calls")
	require.Zero(t, s.ecc.Calls(commit)+s.s4.Calls(commit))
}

func TestCheckNamesEachMissingAuthorization(t *testing.T) {
	s := newSandbox(t, 0, sim.Options{Denied: []string{"RFC_SYSTEM_INFO", "T006", "DD08L", "MARA", "BAPI_TRANSACTION_ROLLBACK"}})

	found := document[checkResult](s.exits(exitNotClean, "check", "s4", "--tables", "mara,makt", "--json"))

	require.Equal(t, []string{"S_RFC RFC_SYSTEM_INFO", "S_TABU_NAM T006", "S_TABU_NAM MARA", "S_TABU_NAM DD08L", "S_RFC BAPI_TRANSACTION_ROLLBACK"}, found.Missing)
}

func TestCheckNamesNoHostUserOrPassword(t *testing.T) {
	s := newSandbox(t, 0, sim.Options{})
	s.set("SAPMIGRATE_ECC_USER=MIGRATOR", "SAPMIGRATE_ECC_PASSWORD=secret")
	s.s4.Intercept(func(sim.Call) sim.Fault { return sim.Fault{DropRequest: true} })

	told := s.exits(exitNotClean, "check", "ecc").stdout.String() + s.exits(exitNotClean, "check", "s4").stdout.String()

	require.Contains(t, told, "the logon was refused for user <user>")
	require.Contains(t, told, "no answer from <host>")
	require.NotRegexp(t, `MIGRATOR|secret|127\.0\.0\.1`, told)
	require.Equal(t, 1, s.ecc.FailedLogons())
}
