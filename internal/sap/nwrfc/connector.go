//go:build nwrfc

package nwrfc

import (
	"errors"
	"net/url"

	"github.com/sapmigrate/sapmigrate/internal/sap"
)

// NewConnector takes a URL such as rfc://host?sysnr=00&client=100.
func NewConnector(*url.URL) (sap.Connector, error) { return nil, errors.ErrUnsupported }
