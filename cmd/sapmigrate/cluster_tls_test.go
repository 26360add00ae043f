package main

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc/codes"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

// guardWithTLS serves a gRPC address over TLS, to callers that have the key.
func guardWithTLS(t *testing.T, address, key string) *httptest.Server {
	quiet := log.New(io.Discard, "", 0)
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	forward.Transport, forward.ErrorLog = transport, quiet
	guard := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer "+key {
			forward.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/grpc")
		w.Header().Set("Grpc-Status", strconv.Itoa(int(codes.Unauthenticated)))
		w.Header().Set("Grpc-Message", "unknown API key")
	}))
	guard.EnableHTTP2, guard.Config.ErrorLog = true, quiet
	guard.StartTLS()
	t.Cleanup(guard.Close)
	return guard
}

func TestInAClusterWorkersAndCommandsReachTemporalWithTLSAndAnAPIKey(t *testing.T) {
	const key, wrongKey = "the-right-key", "a-wrong-key"
	s := newSandbox(t, 10, sim.Options{})
	s.define("rates")
	c := s.startCluster()
	guard := guardWithTLS(t, c.Address, key)
	s.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: guard.Certificate().Raw})))

	s.set("TEMPORAL_ADDRESS="+guard.Listener.Addr().String(), "TEMPORAL_API_KEY="+wrongKey)
	assert.Contains(t, s.exits(exitNotClean, "list").stderr.String(), "certificate")
	s.set("TEMPORAL_TLS_SERVER_CA_CERT_PATH=" + s.path("ca.pem"))
	refused := s.exits(exitNotClean, "worker").stderr.String()
	assert.Contains(t, refused, "unknown API key")
	assert.NotContains(t, refused, wrongKey)

	s.set("TEMPORAL_API_KEY="+key, "SAPMIGRATE_LOG_LEVEL=debug")
	w := c.addWorker()
	w.awaitReadiness(http.StatusOK, "ok")
	s.requireClean(c.migrate("rates.yaml"), spec.Counts{Selected: 10, Loaded: 10})
	assert.NotContains(t, w.stdout.String()+w.stderr.String(), key)
}
