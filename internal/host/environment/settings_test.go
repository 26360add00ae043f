package environment_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
	"github.com/sapmigrate/sapmigrate/internal/host/environment"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/sim/simtest"
)

// erp is the system "erp" of an environment.
type erp struct {
	*environment.Environment
	warnings []string
}

// configure takes pairs of a variable's last part and its value.
func configure(t *testing.T, pairs ...string) *erp {
	variables := environment.Variables{}
	for i := 0; i < len(pairs); i += 2 {
		variables["SAPMIGRATE_ERP_"+pairs[i]] = pairs[i+1]
	}
	env, err := environment.New(variables)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, env.Close()) })
	system := &erp{Environment: env}
	env.Warn = func(text string) { system.warnings = append(system.warnings, text) }
	return system
}

func (e *erp) call(t *testing.T) error {
	source, err := e.Systems().Source("erp")
	if err == nil {
		_, err = source.Identity(t.Context())
	}
	return err
}

// gateway is a proxy in front of a simulator. It adds a logon to each request that admit accepts.
func gateway(t *testing.T, admit func(*http.Request) bool) *httptest.Server {
	system := simtest.Start(t, sim.Options{Kind: "s4"})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !admit(r) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		r.SetBasicAuth(sim.User, sim.Password)
		system.ServeHTTP(w, r)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(server.Close)
	return server
}

func writePEM(t *testing.T, kind string, content []byte) string {
	file := filepath.Join(t.TempDir(), "file.pem")
	require.NoError(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
	return file
}

func TestHTTPSWithACustomAuthorityAndAClientCertificate(t *testing.T) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	certificate, err := x509.ParseCertificate(signed)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	server := gateway(t, func(r *http.Request) bool { return r.Header.Get("Authorization") == "" })
	// With TLS 1.2 the refusal of a client comes within the handshake, so it cannot race with the request.
	server.TLS = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool(), MaxVersion: tls.VersionTLS12}
	server.TLS.ClientCAs.AddCert(certificate)
	server.StartTLS()
	address := []string{"URL", server.URL + "?client=100"}
	authority := []string{"CA_FILE", writePEM(t, "CERTIFICATE", server.Certificate().Raw)}
	identity := []string{"CERT_FILE", writePEM(t, "CERTIFICATE", signed), "KEY_FILE", writePEM(t, "PRIVATE KEY", key)}

	require.NoError(t, configure(t, slices.Concat(address, authority, identity)...).call(t))

	for remedy, pairs := range map[string][]string{"_CA_FILE": identity, "_CERT_FILE": append([]string{"TOKEN", "any"}, authority...)} {
		err := configure(t, slices.Concat(address, pairs)...).call(t)
		require.ErrorContains(t, err, remedy)
		require.True(t, fault.IsPermanent(err))
	}
}

func TestABearerTokenIsReadAgainWhenItsFileChanges(t *testing.T) {
	var valid atomic.Pointer[string]
	server := gateway(t, func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer "+*valid.Load() })
	server.Start()
	file := filepath.Join(t.TempDir(), "token")
	system := configure(t, "URL", server.URL+"?client=100", "TOKEN_FILE", file)

	for _, token := range []string{"first", "second"} {
		valid.Store(&token)
		require.NoError(t, os.WriteFile(file, []byte(token+"\n"), 0o600))
		require.NoError(t, system.call(t))
	}
	valid.Store(new("third"))
	err := system.call(t)
	require.ErrorIs(t, err, sessions.ErrLogon)
	require.NotContains(t, err.Error(), "second")
	require.Empty(t, system.warnings)
}

func TestAProxyCarriesTheCallsAndPlainHTTPOffLoopbackWarnsOnce(t *testing.T) {
	// The proxy answers itself, so the host is never looked up.
	proxy := gateway(t, func(r *http.Request) bool { return r.URL.Host == "erp.invalid:8000" })
	proxy.Start()
	system := configure(t, "URL", "http://erp.invalid:8000?client=100", "PROXY", proxy.URL, "USER", "demo", "PASSWORD", "demo")

	require.NoError(t, system.call(t))
	require.NoError(t, system.call(t))

	require.Len(t, system.warnings, 1)
	require.Contains(t, system.warnings[0], "unencrypted")
}

func TestWrongSettingsNameTheirVariableAndNoSecret(t *testing.T) {
	const secure = "https://127.0.0.1:1?client=100"
	for cause, pairs := range map[string][]string{
		"SAPMIGRATE_ERP_URL is not set":             {},
		"SAPMIGRATE_ERP_URL must be like":           {"URL", "ftp://secret"},
		"SAPMIGRATE_ERP_URL holds a user":           {"URL", "https://me:secret@127.0.0.1:1?client=100"},
		"SAPMIGRATE_ERP_URL needs a host and":       {"URL", "https://127.0.0.1:1", "TOKEN", "secret"},
		"SAPMIGRATE_ERP_USER is not set":            {"URL", secure, "PASSWORD", "secret"},
		"set either SAPMIGRATE_ERP_PASSWORD":        {"URL", secure, "USER", "me"},
		"set one of SAPMIGRATE_ERP_TOKEN":           {"URL", secure, "USER", "me", "PASSWORD", "secret", "TOKEN", "secret"},
		"set both SAPMIGRATE_ERP_CERT_FILE":         {"URL", secure, "CERT_FILE", "cert.pem"},
		"SAPMIGRATE_ERP_CA_FILE: open absent.pem":   {"URL", secure, "TOKEN", "secret", "CA_FILE", "absent.pem"},
		"SAPMIGRATE_ERP_PROXY must be like":         {"URL", secure, "TOKEN", "secret", "PROXY", "me:secret"},
		"SAPMIGRATE_ERP_SESSIONS must be a number":  {"URL", secure, "SESSIONS", "many"},
		"certificates and proxies are for https://": {"URL", "rfc://127.0.0.1?sysnr=00&client=100", "TOKEN", "secret"},
	} {
		_, err := configure(t, pairs...).Systems().Source("erp")
		require.ErrorAs(t, err, new(environment.SettingError))
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), "secret")
	}
}
