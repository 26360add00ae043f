package odata_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/odata"
	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/sim/simtest"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestLabelsAreDescriptions(t *testing.T) {
	t.Parallel()
	inBothVersions(t, func(s *service) {
		meanings, err := system.Explain(s.Context(), s.source, "KNB1")
		require.NoError(s, err)
		assert.Equal(s, "Company code data of customers", meanings.Description)
		assert.Equal(s, system.Meaning{Description: "Terms of payment"}, meanings.Fields["ZTERM"])
		assert.Equal(s, system.Meaning{Description: "Deletion flag for the company code", MarksDeletion: true}, meanings.Fields["LOEVM"])
	})
}

func TestLabelsExplainATargetsInputs(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(simtest.Start(t, sim.Options{Kind: "s4"}).URL)
	require.NoError(t, err)
	address.RawQuery = "sap-client=100"
	logon := func() (sessions.Logon, error) { return sessions.Logon{User: sim.User, Password: sim.Password}, nil }
	gateway, err := odata.NewGateway(odata.Settings{Name: "cloud", Address: address, Sessions: 1, Logon: logon})
	require.NoError(t, err)
	t.Cleanup(gateway.Close)
	target, def := gateway.Target("API_PRODUCT_SRV", nil), spec.Definition{TargetTable: "A_Product"}

	for input, want := range map[string]string{"ProductGroup": "Material group", "to_Plant": "Plant data of materials", "to_Plant/Plant": "Plant"} {
		meaning, err := target.ExplainInput(t.Context(), def, input)
		require.NoError(t, err)
		assert.Equal(t, want, meaning.Description)
	}
	_, err = target.ExplainInput(t.Context(), def, "to_Plant/Colour")
	require.ErrorContains(t, err, "has no property Colour")

	plants, err := target.Explain(t.Context(), "A_Product/to_Plant")
	require.NoError(t, err)
	assert.Equal(t, "Material type", plants.Fields["../ProductType"].Description)
	assert.True(t, plants.Fields["IsMarkedForDeletion"].MarksDeletion)

	onHost, err := system.Explain(t.Context(), gateway.Source(), "API_PRODUCT_SRV/A_PRODUCT")
	require.NoError(t, err)
	assert.Equal(t, "Material group", onHost.Fields["PRODUCTGROUP"].Description)
}
