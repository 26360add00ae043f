//go:build !nwrfc

package saptest

import (
	"net/url"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/soap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
)

func newConnector(simulator *url.URL) (sap.Connector, error) {
	return soap.NewConnector(simulator, sessions.Route{})
}
