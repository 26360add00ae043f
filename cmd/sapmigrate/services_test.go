package main

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

// newCloudSandbox has a target without RFC, to which it logs on by OAuth.
func newCloudSandbox(t *testing.T, objects int) *sandbox {
	t.Helper()
	s := newSandbox(t, objects, sim.Options{NoRFC: true})
	host, _, _ := strings.Cut(s.s4.URL, "?")
	s.set("SAPMIGRATE_S4_URL=odata+"+host, "SAPMIGRATE_S4_USER=", "SAPMIGRATE_S4_PASSWORD=", "SAPMIGRATE_S4_OAUTH_TOKEN_URL="+host+sim.TokenPath,
		"SAPMIGRATE_S4_OAUTH_CLIENT_ID="+sim.User, "SAPMIGRATE_S4_OAUTH_CLIENT_SECRET="+sim.Password)
	return s
}

func TestTheShippedServicesLoadASystemWithoutRFC(t *testing.T) {
	const objects, partners = 12, 23
	s := newCloudSandbox(t, objects)
	s.define("product")
	s.define("sales-order-api")
	require.Contains(t, s.succeed("init", "business-partner").stdout.String(), "sapmigrate run partner-functions.yaml")
	d := s.dev()
	s.requireClean(d.migrate("product.yaml"), spec.Counts{Selected: objects, Loaded: objects})
	created := d.migrate("business-partner.yaml")
	s.requireClean(created, spec.Counts{Selected: partners, Loaded: partners})
	require.Equal(t, "completed, reconciliation match (partner-functions must follow)", created.Headline())
	s.requireClean(d.migrate("partner-functions.yaml"), spec.Counts{Selected: partners, Loaded: partners})
	s.requireClean(d.migrate("sales-order-api.yaml"), spec.Counts{Selected: objects, Loaded: objects})

	require.Contains(t, s.succeed("keys", "business-partner.default").stderr.String(), "--other-keys")
	lines, err := csv.NewReader(strings.NewReader(s.succeed("keys", "business-partner.default", "--other-keys").stdout.String())).ReadAll()
	require.NoError(t, err)
	exported, accounts := map[string]string{}, map[string]string{}
	for _, line := range lines[1:] {
		exported[line[1]] = line[0][:1]
	}
	for _, customer := range s.s4.Rows("KNA1") {
		accounts[strings.TrimLeft(customer["KUNNR"], "0")] = "C"
	}
	for _, supplier := range s.s4.Rows("LFA1") {
		accounts[strings.TrimLeft(supplier["LIFNR"], "0")] = "S"
	}
	require.Len(t, accounts, 2*objects)
	require.Equal(t, accounts, exported)
	require.Contains(t, s.exits(exitUsage, "keys", "product.default", "--other-keys").stderr.String(), "has no other_keys")
}

func TestCheckNamesWhatIsWrongWithAService(t *testing.T) {
	s := newCloudSandbox(t, 0)
	require.Contains(t, s.succeed("check", "s4").stdout.String(), "ok       service API_PRODUCT_SRV")
	require.Contains(t, s.exits(exitNotClean, "check", "s4", "--services", "API_PRODUCT").stdout.String(), "service API_PRODUCT is spelt correctly")
	require.Contains(t, s.succeed("describe", "s4", "*", "--service", "API_PRODUCT_SRV").stdout.String(), "A_ProductPlant")
	require.Contains(t, s.exits(exitUsage, "describe", "s4", "*").stderr.String(), "--service")

	s.set("SAPMIGRATE_S4_OAUTH_CLIENT_SECRET=wrong")
	said := s.exits(exitNotClean, "check", "s4").stdout.String()
	require.Contains(t, said, "_OAUTH_CLIENT_SECRET")
	require.NotContains(t, said, "Activate")
}
