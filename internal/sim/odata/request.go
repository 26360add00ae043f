package odata

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// The resources that are no entity sets.
const (
	metadataResource = "$metadata"
	batchResource    = "$batch"
	serviceDocument  = "/"
)

// operation is a request, or one inside a $batch.
type operation struct {
	// path follows the service's root, and is still escaped.
	method, path string
	options      url.Values
	header       http.Header
	// body is nil unless it is a JSON object.
	body      object
	contentID string
}

func (g Gateway) newOperation(method, target string, header http.Header, body []byte) (operation, error) {
	path, query, _ := strings.Cut(target, "?")
	if tunnelled := header.Get("X-HTTP-Method"); method == http.MethodPost && tunnelled != "" {
		method = tunnelled
	}
	options, err := parseQuery(query)
	op := operation{method: method, path: strings.ReplaceAll(path, "%24", "$"), options: options, header: header}
	if len(body) == 0 || op.path == batchResource {
		return op, err
	}
	op.body = parseObject(body)
	if inner, isWrapped := op.body["d"].(map[string]any); isWrapped && !g.isV4 && len(op.body) == 1 {
		op.body = inner
	}
	return op, err
}

func (op operation) isRead() bool { return op.method == http.MethodGet || op.method == http.MethodHead }

func (g Gateway) acceptsJSON(op operation) error {
	if !g.isV4 && !strings.Contains(op.header.Get("Accept"), "json") && op.options.Get("$format") != "json" {
		return refuse(http.StatusNotAcceptable, "Atom is not simulated: ask for JSON")
	}
	return nil
}

// Request is a request that has been read, and has not run yet.
type Request struct {
	// Function is the method and the entity set, such as "POST A_Product". A $batch that only reads is "GET $batch".
	Function string

	gateway Gateway
	http    *http.Request
	own     operation
	parts   []part
	// err is why the request cannot be read.
	err error
}

// Read reads a request whose logon the caller has checked.
func (g Gateway) Read(r *http.Request) *Request {
	body, readErr := io.ReadAll(r.Body)
	target := strings.TrimPrefix(strings.TrimPrefix(r.URL.EscapedPath(), g.root), "/") + "?" + r.URL.RawQuery
	own, err := g.newOperation(r.Method, target, r.Header, body)
	g.host, g.language = r.Host, "E"
	if row, found := g.codeRow(codeLists["ISOLA"], "LAISO", strings.ToUpper(cmp.Or(own.options.Get("sap-language"), r.Header.Get("sap-language")))); found {
		g.language = row.Get("SPRAS")
	}
	q := &Request{Function: own.method + " " + cmp.Or(g.setAt(own.path), serviceDocument), gateway: g, http: r, own: own, err: cmp.Or(readErr, err)}
	if own.path == batchResource && own.method == http.MethodPost && q.err == nil {
		q.parts, q.err = g.readBatch(r.Header, body)
		if q.err == nil && !q.Changes() {
			q.Function = http.MethodGet + " " + batchResource
		}
	}
	return q
}

func (q *Request) operations() []operation {
	if q.parts == nil {
		return []operation{q.own}
	}
	var all []operation
	for _, p := range q.parts {
		all = append(all, p.operations...)
	}
	return all
}

// Changes reports whether the request asks for a change.
func (q *Request) Changes() bool {
	return slices.ContainsFunc(q.operations(), func(op operation) bool { return !op.isRead() })
}

// Values returns a top-level property as it was sent, from each body that has it. A name with $ is a query option.
func (q *Request) Values(property string) []string {
	var values []string
	for _, op := range q.operations() {
		values = append(values, op.options[property]...)
		if value := op.body[property]; value != nil {
			values = append(values, fmt.Sprint(value))
		}
	}
	return values
}

// Plan is what goes wrong with a request's changes. The zero value lets them be saved.
type Plan struct {
	Update rfc.UpdatePlan
	// Message joins those of each change. An error refuses it.
	Message *rfc.Message
}

// Run answers the request.
func (q *Request) Run(plan Plan) Answer {
	answer, err := q.run(plan)
	if err != nil {
		return q.Failure(err)
	}
	return answer
}

// Failure is the answer to a request that ends in an error, such as a dump.
func (q *Request) Failure(err error) Answer {
	if dumped, isDump := errors.AsType[*rfc.Dump](err); isDump {
		err = &refusal{status: http.StatusInternalServerError, code: dumped.Name, text: dumped.Error()}
	} else if errors.Is(err, rfc.ErrNoAuthority) {
		err = refuse(http.StatusForbidden, "No authorization for '%s'", q.Function)
	}
	return q.gateway.failure(err)
}

// Refuse is the answer to a request that Gateway does not run.
func (q *Request) Refuse(status int, text string) Answer {
	return q.Failure(&refusal{status: status, text: text})
}

func (q *Request) run(plan Plan) (Answer, error) {
	g, op := q.gateway, q.own
	switch {
	case q.err != nil:
		return Answer{}, q.err
	case op.isRead() && op.path == "":
		return g.serviceDocument(), nil
	case op.isRead() && op.path == metadataResource:
		return answerWith(http.StatusOK, "application/xml", []byte(g.metadata())), nil
	case g.service == nil && op.method != http.MethodGet:
		return Answer{}, refuse(http.StatusMethodNotAllowed, "The service is read-only")
	case g.service == nil:
		if err := g.acceptsJSON(op); err != nil {
			return Answer{}, err
		}
		return g.serveTables(q.http)
	case q.parts != nil:
		return g.runBatch(op, q.parts, plan), nil
	}
	return g.runAlone(op, plan)
}

// runAlone runs an operation that is in no change set.
func (g Gateway) runAlone(op operation, plan Plan) (Answer, error) {
	if op.isRead() && plan.Message != nil && isError(*plan.Message) {
		return Answer{}, refusedBy(*plan.Message)
	} else if op.isRead() {
		return g.read(op)
	}
	answers, err := g.change([]operation{op}, plan)
	if err != nil {
		return Answer{}, err
	}
	return answers[0], nil
}
