package soap_test

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/saptest"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

func TestAnAnswerPastTheLimitIsRefusedUnread(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/xml")
		w.Header().Set("Content-Length", strconv.Itoa(1<<30))
	}))
	defer server.Close()

	_, err := saptest.ConnectSOAP(t, server.URL+"?client=100").Call(t.Context(), &sap.Function{Name: "RFC_PING"}, sap.Params{})

	require.ErrorContains(t, err, "the answer to RFC_PING is larger than 512 MiB")
	assert.True(t, fault.IsPermanent(err))
}
