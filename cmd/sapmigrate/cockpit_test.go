package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/examples"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestTheCockpitsExamplesFindTheirSamples(t *testing.T) {
	s := newSandbox(t, 7, sim.Options{})
	for _, object := range examples.ForCockpit {
		s.define(object)
	}
	s.write(".env", s.read(".env.example"))
	require.Equal(t, "PRCTR\nSERVICE\n", s.succeed("read", "cdr", "cepc", "--fields", "prctr", "--where", "ORT01 = 'Denver'").stdout.String())
	require.Contains(t, s.succeed("describe", "workbooks", "SKB1").stdout.String(), "ZUAWA")
	require.Contains(t, s.succeed("describe", "cdr", "*").stdout.String(), "CEPC_BUKRS")

	s.requireClean(s.dev().migrate("customer.yaml"), spec.Counts{Selected: 7, Loaded: 7})
	require.Contains(t, s.read("customer/CUSTOMER-0001.xml"), "0000100007")
}
