package odata

import (
	"context"
	"net/http"
	"net/http/cookiejar"
	"strings"
)

const csrfHeader = "X-Csrf-Token"

// writeSession is a CSRF token with the cookies that it is valid with. It has a jar of its own, so that no read can replace them.
type writeSession struct {
	http *http.Client
	// token is empty for a service that asks for none.
	token string
}

// prepare adds the token to a request, and returns the client to send it with.
func (s *writeSession) prepare(outgoing *http.Request) *http.Client {
	if s.token != "" {
		outgoing.Header.Set(csrfHeader, s.token)
	}
	return s.http
}

// session returns the gateway's session for writing, and opens one if there is none.
func (c *Client) session(ctx context.Context) (*writeSession, error) {
	if known := c.writing.Load(); known != nil {
		return known, nil
	}
	// The place in the pool is taken first. Otherwise all places could wait for the caller that waits for one.
	if c.lease == nil {
		leased, err := c.leased(ctx)
		if err != nil {
			return nil, err
		}
		defer leased.lease.Return()
		c = leased
	}
	c.fetching.Lock()
	defer c.fetching.Unlock()
	if known := c.writing.Load(); known != nil {
		return known, nil
	}
	opened, err := patiently(ctx, func() (*writeSession, error) { return c.openSession(ctx) })
	if err == nil {
		c.writing.Store(opened)
	}
	return opened, err
}

func (c *Client) openSession(ctx context.Context) (*writeSession, error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	opened := &writeSession{http: &http.Client{Transport: c.http.Transport, CheckRedirect: c.http.CheckRedirect, Jar: jar}}
	got, err := c.do(ctx, request{method: http.MethodGet, header: http.Header{"Accept": {jsonV2}, csrfHeader: {"Fetch"}}, session: opened})
	if err == nil && got.status != http.StatusOK {
		err = c.readError(link{}, got)
	}
	opened.token = got.header.Get(csrfHeader)
	return opened, err
}

// leased returns a client whose requests all use one place in the pool. The caller returns its lease.
func (c *Client) leased(ctx context.Context) (*Client, error) {
	lease, err := c.Pool.Lease(ctx)
	leased := *c
	leased.lease = lease
	return &leased, err
}

// hasExpired reports whether a response asks for a new token, and so says that nothing has run. It then drops the session.
func (c *Client) hasExpired(used *writeSession, got response) bool {
	expired := got.status == http.StatusForbidden && strings.EqualFold(got.header.Get(csrfHeader), "Required")
	if expired {
		c.writing.CompareAndSwap(used, nil)
	}
	return expired
}
