package soap_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/saptest"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/soap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

func TestAddressIsChecked(t *testing.T) {
	for address, want := range map[string]string{
		"https://erp.example":                    "three-digit client",
		"https://erp.example?client=1":           "three-digit client",
		"https://erp.example?client=100&sysnr=0": `unknown parameter "sysnr"`,
	} {
		parsed, err := url.Parse(address)
		require.NoError(t, err)
		_, err = soap.NewConnector(parsed, sessions.Route{})
		assert.ErrorContains(t, err, want)
	}
}

func TestAnswersThatAreNoResponse(t *testing.T) {
	for name, test := range map[string]struct {
		status                int
		mediaType, body, want string
		permanent             bool
	}{
		"service switched off": {http.StatusForbidden, "text/html", "<html>", "active in SICF", true},
		"logon page":           {http.StatusOK, "text/html", "<html>", "no SOAP", true},
		"redirect":             {http.StatusTemporaryRedirect, "text/html", "", "HTTP 307", true},
		"gateway down":         {http.StatusServiceUnavailable, "text/html", "<html>", "HTTP 503", false},
		"cut off":              {http.StatusOK, "text/xml", "<Envelope><Body><RFC_PING.Response>", "unreadable", false},
		"other response":       {http.StatusOK, "text/xml", "<Envelope><Body><OTHER.Response/></Body></Envelope>", "neither", true},
		"no authority": {
			http.StatusInternalServerError, "text/xml",
			"<Envelope><Body><Fault><faultstring>RFC Authority Error</faultstring></Fault></Body></Envelope>", "may not call RFC_PING", true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", test.mediaType)
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(test.status)
				_, _ = io.WriteString(w, test.body)
			}))
			defer server.Close()
			_, err := saptest.ConnectSOAP(t, server.URL+"?client=100").Call(t.Context(), &sap.Function{Name: "RFC_PING"}, sap.Params{})
			require.ErrorContains(t, err, test.want)
			assert.Equal(t, test.permanent, fault.IsPermanent(err))
		})
	}
}
