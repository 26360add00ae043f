// Package soap connects to SAP's SOAP RFC service, /sap/bc/soap/rfc.
//
// The service is stateless by default. This package asks for a stateful session
// with session_mode=1, which no live system has confirmed, so the loader proves
// with its first commit that work survives between calls.
package soap

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

const (
	servicePath   = "/sap/bc/soap/rfc"
	contextCookie = "sap-contextid"
	keepSession   = "1"
	endSession    = "2"
	closeTimeout  = 5 * time.Second
	// maxAnswerBytes is several times the largest page that the table reader asks for.
	maxAnswerBytes = 512 << 20
)

var (
	clientNumber = regexp.MustCompile(`^\d{3}$`)
	ping         = &sap.Function{Name: "RFC_PING"}
)

// Connector opens sessions over HTTP.
type Connector struct {
	endpoint url.URL
	client   string
	http     *http.Client
	// logonCookies is shared: a call without them opens a security session in SAP, which has only a few.
	logonCookies http.CookieJar
	// refused holds the logons that SAP has refused. Closing a session sends the
	// password too, and every further attempt would count towards locking the user.
	refused       sync.Map
	keepsSessions atomic.Bool
}

// NewConnector takes a URL such as https://host:44300?client=100.
func NewConnector(address *url.URL, route sessions.Route) (*Connector, error) {
	query := address.Query()
	client := query.Get("client")
	if address.Host == "" || !clientNumber.MatchString(client) {
		return nil, errors.New("needs a host and a three-digit client, as in https://host:44300?client=100")
	}
	parameters := url.Values{"sap-client": {client}}
	for name := range query {
		switch name {
		case "client":
		case "lang":
			parameters.Set("sap-language", query.Get(name))
		default:
			return nil, fmt.Errorf("has the unknown parameter %q. A SOAP URL takes only client and lang", name)
		}
	}
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	return &Connector{
		endpoint:     url.URL{Scheme: address.Scheme, Host: address.Host, Path: PathPrefix(address) + servicePath, RawQuery: parameters.Encode()},
		client:       client,
		http:         route.HTTPClient(),
		logonCookies: jar,
	}, nil
}

// PathPrefix returns what a reverse proxy puts before SAP's own paths.
func PathPrefix(address *url.URL) string {
	return strings.TrimSuffix(strings.TrimSuffix(address.Path, "/"), servicePath)
}

// Client implements sap.Connector.
func (c *Connector) Client() string { return c.client }

// KeepsSessions reports whether the service has named a session so far. Only a commit can prove that it keeps one.
func (c *Connector) KeepsSessions() bool { return c.keepsSessions.Load() }

// Connect implements sap.Connector. It learns the session's id before any work is
// sent: if a BAPI's answer brought the id and were lost, its locks could not be released.
func (c *Connector) Connect(ctx context.Context, logon sessions.Logon) (sap.Session, error) {
	s := &session{connector: c, logon: logon}
	if _, err := s.Call(ctx, ping, sap.Params{}); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

type session struct {
	connector *Connector
	logon     sessions.Logon
	context   *http.Cookie
}

func (s *session) Call(ctx context.Context, function *sap.Function, in sap.Params) (sap.Params, error) {
	return s.post(ctx, function, in, keepSession)
}

func (s *session) Close() {
	if s.context == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	// If this fails, SAP ends the session when it has been idle long enough.
	_, _ = s.post(ctx, ping, sap.Params{}, endSession)
}

func (s *session) post(ctx context.Context, function *sap.Function, in sap.Params, mode string) (sap.Params, error) {
	if _, refused := s.connector.refused.Load(s.logon); refused {
		return sap.Params{}, sessions.ErrLogon
	}
	body, err := encodeCall(function, in)
	if err != nil {
		return sap.Params{}, fault.Permanentf("%s: %w", function.Name, err)
	}
	endpoint := s.connector.endpoint
	endpoint.RawQuery += "&session_mode=" + mode
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return sap.Params{}, fault.Permanent(err)
	}
	request.Header.Set("Content-Type", "text/xml; charset=utf-8")
	request.Header.Set("SOAPAction", functionNamespace)
	sessions.Authorize(request, s.logon)
	for _, cookie := range s.connector.logonCookies.Cookies(&endpoint) {
		request.AddCookie(cookie)
	}
	if s.context != nil {
		request.AddCookie(s.context)
	}

	response, err := s.connector.http.Do(request)
	if err != nil {
		return sap.Params{}, sessions.NoAnswer(endpoint.Host, function.Name, errors.Unwrap(err))
	}
	defer response.Body.Close()
	for _, cookie := range response.Cookies() {
		if cookie.Name == contextCookie {
			s.context = cookie
			s.connector.keepsSessions.Store(true)
		} else {
			s.connector.logonCookies.SetCookies(&endpoint, []*http.Cookie{cookie})
		}
	}
	return s.read(function, response)
}

func (s *session) read(function *sap.Function, response *http.Response) (sap.Params, error) {
	host, status := s.connector.endpoint.Host, response.StatusCode
	isXML := strings.Contains(response.Header.Get("Content-Type"), "xml")
	switch {
	case status == http.StatusUnauthorized:
		s.connector.refused.Store(s.logon, true)
		return sap.Params{}, sessions.ErrLogon
	case isXML && (status == http.StatusOK || status == http.StatusInternalServerError):
	case status >= 500 || status == http.StatusBadRequest || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests:
		// 400 is how SAP says that a session has timed out.
		return sap.Params{}, fmt.Errorf("%s answered %s with HTTP %s", host, function.Name, response.Status)
	default:
		return sap.Params{}, fault.Permanentf("%s answered HTTP %s and no SOAP message. Check the URL, and that %s is active in SICF",
			host, response.Status, servicePath)
	}
	body := &io.LimitedReader{R: response.Body, N: maxAnswerBytes}
	if response.ContentLength >= maxAnswerBytes {
		body.N = 0
	}
	out, err := decodeAnswer(function, body)
	if body.N == 0 {
		return sap.Params{}, fault.Permanentf("the answer to %s is larger than %d MiB", function.Name, maxAnswerBytes>>20)
	}
	return out, err
}
