//go:build !nwrfc

package nwrfc

import (
	"errors"
	"net/url"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
)

var errAbsent = errors.New(`is rfc://, which needs a build with SAP's NW RFC library. To get one, on Linux:
  1. Download SAP NW RFC SDK 7.50 with an SAP account: https://support.sap.com/en/product/connectors/nwrfcsdk.html
  2. Unpack it, so that /usr/local/sap/nwrfcsdk holds include and lib
  3. echo /usr/local/sap/nwrfcsdk/lib | sudo tee /etc/ld.so.conf.d/nwrfcsdk.conf && sudo ldconfig
  4. In sapmigrate's source: go build -tags nwrfc -o bin/ ./cmd/sapmigrate
docs/how-to/native-rfc.md has the details`)

// NewConnector says how to get a build that has the connector.
func NewConnector(*url.URL) (sap.Connector, error) { return nil, errAbsent }
