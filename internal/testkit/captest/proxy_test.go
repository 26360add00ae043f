package captest_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// exchange is a request of the product, with the server's answer.
type exchange struct{ method, uri, body, answer string }

func (e exchange) isChangeSet() bool {
	return strings.Contains(e.uri, "$batch") && strings.Contains(e.body, "Content-Type: multipart/mixed")
}

func (e exchange) isCreate() bool {
	return e.method != http.MethodGet && !strings.Contains(e.uri, "$batch")
}

func (e exchange) isWrite() bool { return e.isCreate() || e.isChangeSet() }

func (e exchange) isReadBatch() bool { return strings.Contains(e.uri, "$batch") && !e.isChangeSet() }

var innerRequest = regexp.MustCompile(`(?m)^([A-Z]+) \S+ HTTP/1.1`)

// methods lists the requests in a batch.
func (e exchange) methods() (methods []string) {
	for _, match := range innerRequest.FindAllStringSubmatch(e.body, -1) {
		methods = append(methods, match[1])
	}
	return methods
}

// disturbance acts on the next request that it matches.
type disturbance struct {
	matches func(exchange) bool
	// before runs before the server gets the request.
	before func()
	// answer replaces the answer that the server has given.
	answer http.HandlerFunc
}

// proxy stands between the product and the server. It records what passes, and changes nothing unless it is told to.
type proxy struct {
	*httptest.Server
	t *testing.T

	mu   sync.Mutex
	seen []exchange
	next *disturbance
}

func startProxy(t *testing.T) *proxy {
	p := &proxy{t: t}
	p.Server = httptest.NewServer(p)
	t.Cleanup(func() {
		p.Close()
		if t.Failed() {
			p.logLast(exchange.isWrite)
			p.logLast(func(exchange) bool { return true })
		}
	})
	return p
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	assert.NoError(p.t, err)
	r.Body = io.NopCloser(bytes.NewReader(body))
	e := exchange{method: r.Method, uri: r.RequestURI, body: string(body)}
	due := p.disturbanceFor(e)
	if due.before != nil {
		due.before()
	}
	recorded := httptest.NewRecorder()
	httputil.NewSingleHostReverseProxy(server).ServeHTTP(recorded, r)
	e.answer = recorded.Body.String()
	p.mu.Lock()
	p.seen = append(p.seen, e)
	p.mu.Unlock()
	if due.answer != nil {
		due.answer(w, r)
		return
	}
	for name, values := range recorded.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(recorded.Code)
	_, _ = recorded.Body.WriteTo(w) // the product reports an answer that is cut off
}

func (p *proxy) disturb(d disturbance) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.next = &d
}

func (p *proxy) disturbanceFor(e exchange) (due disturbance) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next != nil && p.next.matches(e) {
		due, p.next = *p.next, nil
	}
	return due
}

// passed returns the exchanges of one kind so far.
func (p *proxy) passed(matches func(exchange) bool) (found []exchange) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.seen {
		if matches(e) {
			found = append(found, e)
		}
	}
	return found
}

func (p *proxy) logLast(matches func(exchange) bool) {
	if found := p.passed(matches); len(found) > 0 {
		e := found[len(found)-1]
		p.t.Logf("%s %s\n%.2000s\nwas answered with\n%.2000s", e.method, e.uri, e.body, e.answer)
	}
}
