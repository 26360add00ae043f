package sessions

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

// Route says how to reach a system, beyond its URL. The zero value uses the
// machine's certificate authorities, and the proxy that HTTPS_PROXY names.
type Route struct {
	TLS   *tls.Config
	Proxy *url.URL
}

// HTTPClient returns a client that takes this route. It follows no redirect, which would send the call, and the password, a second time.
func (r Route) HTTPClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	transport.TLSClientConfig = r.TLS
	if r.Proxy != nil {
		transport.Proxy = http.ProxyURL(r.Proxy)
	}
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Authorize puts a token or a password into a request. A logon by certificate has neither.
func Authorize(request *http.Request, logon Logon) {
	if logon.Token != "" {
		request.Header.Set("Authorization", "Bearer "+logon.Token)
	} else if logon.User != "" {
		request.SetBasicAuth(logon.User, logon.Password)
	}
}

// The TLS package exports no type for the alerts that a server sends.
var refusedHandshake = regexp.MustCompile(`certificate|handshake failure|protocol version`)

// NoAnswer explains why a request got no answer. A TLS handshake that can never work is a permanent error.
func NoAnswer(host, function string, cause error) error {
	network, _ := errors.AsType[*net.OpError](cause)
	switch {
	case errors.As(cause, new(*tls.CertificateVerificationError)):
		return fault.Permanentf("the certificate of %s is not trusted (%w). Put the certificate of its authority in a file, and name that in the system's _CA_FILE variable", host, cause)
	case network != nil && network.Op == "remote error" && refusedHandshake.MatchString(cause.Error()):
		return fault.Permanentf("%s refused the TLS handshake (%w). If it wants a client certificate, set the system's _CERT_FILE and _KEY_FILE variables", host, cause)
	case errors.Is(cause, http.ErrSchemeMismatch) || errors.As(cause, new(tls.RecordHeaderError)):
		return fault.Permanentf("%s does not speak HTTPS. Check the URL's scheme and port", host)
	}
	return fmt.Errorf("no answer from %s to %s: %w", host, function, cause)
}
