// Package odata reads the entity sets of an OData V2 or V4 service as tables. docs/reference/odata.md describes it.
package odata

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/connector/sessions"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/wait"
)

const (
	maxAnswerBytes = 256 << 20
	maxErrorBytes  = 64 << 10
	// A busy service is asked again here, since a step's retry would read the table again from its beginning.
	attempts             = 4
	firstPause, maxPause = time.Second, time.Minute
)

var clientNumber = regexp.MustCompile(`^\d{3}$`)

// Client sends requests to one service, and never to another origin. It is safe for concurrent use.
type Client struct {
	// Pool limits the requests that are under way, and keeps a refused logon from being repeated.
	Pool *sessions.Pool

	name string
	// root has no query, and its path ends in a slash.
	root *url.URL
	// fixed holds the URL's parameters, which go with every request.
	fixed url.Values
	http  *http.Client
}

// Settings say how to reach a service.
type Settings struct {
	// Name is the system's name in definitions.
	Name string
	// Address is like odata+https://host/sap/opu/odata/sap/SERVICE?sap-client=100.
	Address  *url.URL
	Route    sessions.Route
	Logon    func() (sessions.Logon, error)
	Sessions int
}

// NewClient checks the address, and does not reach the service yet.
func NewClient(s Settings) (*Client, error) {
	path := strings.TrimSuffix(strings.TrimSuffix(s.Address.Path, "/"), "/$metadata")
	fixed, err := url.ParseQuery(s.Address.RawQuery)
	if err != nil || s.Address.Host == "" {
		return nil, errors.New("must be like odata+https://host/sap/opu/odata/sap/SERVICE?sap-client=100")
	}
	for name, values := range fixed {
		switch {
		case name == "client" || name == "lang" || strings.HasPrefix(name, "$"):
			return nil, fmt.Errorf("has the parameter %q. Give the address of the service itself, with sap-client and sap-language if they are needed", name)
		case name == "sap-client" && (len(values) > 1 || !clientNumber.MatchString(values[0])):
			return nil, errors.New("needs three digits as its sap-client")
		}
	}
	client := s.Route.HTTPClient()
	// A request without the logon's cookies opens a security session in SAP, which has only a few.
	if client.Jar, err = cookiejar.New(nil); err != nil {
		return nil, err
	}
	return &Client{
		Pool: sessions.NewPool(s.Name, cmp.Or(fixed.Get("sap-client"), "(default)"), s.Logon, s.Sessions),
		name: s.Name, fixed: fixed, http: client,
		root: &url.URL{Scheme: strings.TrimPrefix(s.Address.Scheme, "odata+"), Host: s.Address.Host, Path: path + "/"},
	}, nil
}

// Close ends the connections that are idle.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// answer is the body and header of a request that has succeeded.
type answer struct {
	body   []byte
	header http.Header
}

// busyError is a failure that may be over after a pause.
type busyError struct {
	error
	retryAfter string
}

func (c *Client) get(ctx context.Context, to link, header http.Header) (answer, error) {
	backoff := wait.Backoff{First: firstPause, Longest: maxPause}
	for attempt := 1; ; attempt++ {
		var got answer
		err := c.Pool.Request(ctx, "OData GET", func(ctx context.Context, logon sessions.Logon) (err error) {
			got, err = c.send(ctx, to, header, logon)
			return err
		})
		busy, isBusy := errors.AsType[busyError](err)
		if !isBusy || attempt == attempts {
			return got, err
		}
		pause := backoff.Next()
		if seconds, err := strconv.ParseUint(busy.retryAfter, 10, 16); err == nil {
			pause = min(time.Duration(seconds)*time.Second, maxPause)
		}
		if wait.For(ctx, pause) != nil {
			return answer{}, errors.Join(err, ctx.Err())
		}
	}
}

func (c *Client) send(ctx context.Context, to link, header http.Header, logon sessions.Logon) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.address(to), nil)
	if err != nil {
		return answer{}, fault.Permanentf("%s cannot be requested: %w", to.resource, errors.Unwrap(err))
	}
	request.Header = header.Clone()
	sessions.Authorize(request, logon)
	response, err := c.http.Do(request)
	if err != nil {
		return answer{}, sessions.NoAnswer(c.root.Host, "the request for "+to.resource, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return answer{}, refusal(to, response)
	}
	var body []byte
	if response.ContentLength <= maxAnswerBytes {
		body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	}
	switch {
	case err != nil:
		return answer{}, fmt.Errorf("the answer for %s was interrupted: %w", to.resource, err)
	case max(response.ContentLength, int64(len(body))) > maxAnswerBytes:
		return answer{}, fault.Permanentf("the answer for %s is larger than %d MiB. Have the service send it in pages, or add filters", to.resource, maxAnswerBytes>>20)
	}
	return answer{body, response.Header}, nil
}

func refusal(to link, response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status says enough without it
	status := response.StatusCode
	err := fmt.Errorf("%s: HTTP %d %s", to.resource, status, http.StatusText(status))
	if message := errorMessage(body); message != "" {
		err = fmt.Errorf("%w: %.500q", err, message)
	}
	switch {
	case status == http.StatusUnauthorized:
		return sessions.ErrLogon
	case status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || (status >= 500 && status != http.StatusNotImplemented):
		return busyError{err, response.Header.Get("Retry-After")}
	case status >= 300 && status < 400:
		return fault.Permanentf("%w. A redirect is not followed, because the credentials would be sent to the other address. Give the service's own URL", err)
	}
	return fault.Permanent(err)
}

// errorMessage reads an error's body: the JSON of either version, or the XML that SAP sends for $metadata.
func errorMessage(body []byte) string {
	var v2 struct {
		Error struct{ Message struct{ Value string } }
	}
	var v4 struct{ Error struct{ Message string } }
	var atom struct {
		XMLName xml.Name `xml:"error"`
		Message string   `xml:"message"`
	}
	switch {
	case json.Unmarshal(body, &v2) == nil:
		return v2.Error.Message.Value
	case json.Unmarshal(body, &v4) == nil:
		return v4.Error.Message
	case xml.Unmarshal(body, &atom) == nil:
		return atom.Message
	}
	return ""
}
