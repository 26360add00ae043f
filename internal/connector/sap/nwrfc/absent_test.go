//go:build !nwrfc

package nwrfc_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap/nwrfc"
)

func TestABuildWithoutTheLibrarySaysHowToGetOne(t *testing.T) {
	_, err := nwrfc.NewConnector(&url.URL{Scheme: "rfc", Host: "erp.example", RawQuery: "sysnr=00&client=100"})
	require.ErrorContains(t, err, "go build -tags nwrfc")
}
