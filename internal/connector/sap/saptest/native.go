//go:build nwrfc

package saptest

import (
	"net/url"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/nwrfc"
)

func newConnector(simulator *url.URL) (sap.Connector, error) {
	return nwrfc.NewConnector(NativeURL(simulator))
}

// NativeURL returns the rfc:// address at which the stand-in finds a simulator, which it takes for the gateway.
func NativeURL(simulator *url.URL) *url.URL {
	query := simulator.Query()
	query.Set("sysnr", "00")
	query.Set("gwserv", simulator.Port())
	return &url.URL{Scheme: "rfc", Host: simulator.Hostname(), RawQuery: query.Encode()}
}
