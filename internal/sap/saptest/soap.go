//go:build !nwrfc

package saptest

import (
	"net/url"

	"github.com/sapmigrate/sapmigrate/internal/sap"
	"github.com/sapmigrate/sapmigrate/internal/sap/soap"
)

func newConnector(simulator *url.URL) (sap.Connector, error) { return soap.NewConnector(simulator) }
