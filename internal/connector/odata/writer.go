package odata

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/wait"
	"github.com/sapmigrate/sapmigrate/spec"
)

// writer implements system.Writer and system.Checker.
type writer struct {
	client       *Client
	layout       *system.Layout
	parts        []*part
	lockMessages []string
}

func (w *writer) TestMethod() string { return "" }

func (w *writer) Test(context.Context, []system.Object) (system.Answer, error) {
	return system.Answer{}, errors.New("a service has no test run")
}

// Check finds the values that no request can carry, and the rows that have no place in one.
func (w *writer) Check(object system.Object) []spec.Message {
	_, messages := w.tree(object)
	for _, p := range w.parts {
		for _, row := range object.Rows[p.index] {
			for _, m := range p.own {
				_, err := m.external(p.rows.version, row[m.at])
				if unfit, found := errors.AsType[*abap.UnfitError](err); found {
					messages = append(messages, spec.Message{Code: unfit.Code, Field: p.Columns[m.at].Origin, Text: "for " + m.property + ": " + unfit.Text})
				}
			}
		}
	}
	return slices.Compact(messages)
}

// Begin does all that may have to wait, so that none of it counts against the deadline of the request that saves.
func (w *writer) Begin(ctx context.Context) (system.Unit, error) {
	if err := wait.For(ctx, w.client.restOfPause()); err != nil {
		return nil, err
	}
	client, err := w.client.leased(ctx)
	if err != nil {
		return nil, err
	}
	u := &unit{writer: w, client: client}
	if u.session, err = client.session(ctx); err != nil {
		u.Rollback(ctx)
		return nil, err
	}
	return u, nil
}

// unit implements system.Unit. It sends one object, with one request that saves by itself.
type unit struct {
	*writer
	client  *Client
	session *writeSession
}

func (u *unit) Send(ctx context.Context, objects []system.Object) (system.Answer, error) {
	defer u.Rollback(ctx)
	object := objects[0]
	root, problems := u.tree(object)
	switch {
	case u.client.lease == nil:
		return system.Answer{}, errors.New("the unit of work has ended")
	case len(problems) > 0:
		return system.Answer{Refusals: problems}, nil
	case object.Existing != nil:
		return u.change(ctx, root, object)
	}
	return u.create(ctx, root, object.Request)
}

// Commit has nothing to do.
func (u *unit) Commit(context.Context) (system.Answer, error) { return system.Answer{}, nil }

// Rollback only gives the place in the pool back.
func (u *unit) Rollback(context.Context) {
	if u.client.lease != nil {
		u.client.lease.Return()
		u.client.lease = nil
	}
}

func refusal(code, format string, args ...any) system.Answer {
	return system.Answer{Refusals: []spec.Message{{Code: code, Text: fmt.Sprintf(format, args...)}}}
}

func withBody(method string, to link, v version, content body) request {
	header := jsonHeader(v)
	header.Set("Content-Type", header.Get("Accept"))
	return request{method: method, to: to, header: header, body: content}
}

// failure says what a response that is no success means. Only the service's own refusal shows that nothing was saved.
// sent holds, for each request that the response answers, the parts whose rows it has carried.
func (u *unit) failure(to link, got response, sent ...[]*part) (system.Answer, error) {
	said, isOwn := parseProblem(got.body)
	err := u.client.statusError(to, got)
	switch status := got.status; {
	case u.client.hasExpired(u.session, got):
		return system.Answer{}, system.NotSentError{Err: fmt.Errorf("%w. The service wants a new CSRF token", err)}
	case status == http.StatusTooManyRequests:
		u.client.pause(pauseOf(got.header.Get("Retry-After"), firstPause))
		return system.Answer{}, system.NotSentError{Err: err}
	case isOwn && (status == http.StatusInternalServerError || status == http.StatusNotImplemented):
		return system.Answer{}, system.FailedError{Err: err}
	case status == http.StatusRequestEntityTooLarge && !isOwn:
		return refusal("HTTP 413", "the request for this object is larger than the server takes"), nil
	case !isOwn || status < http.StatusBadRequest || status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		return system.Answer{}, err
	}
	// With 412, somebody has changed the object since it was read. It is read again for the next try.
	answer := system.Answer{Locked: got.status == http.StatusLocked || got.status == http.StatusPreconditionFailed}
	for _, cause := range said.causes() {
		answer.Locked = answer.Locked || slices.Contains(sap.LockMessages(), cause.code) || slices.Contains(u.lockMessages, cause.code)
		answer.Refusals = append(answer.Refusals, spec.Message{Code: cmp.Or(cause.code, "HTTP "+strconv.Itoa(got.status)), Text: cause.text, Field: originOf(cause, sent)})
	}
	return answer, nil
}

// originOf names the source field behind the property that a message is about, if only one part can be meant.
func originOf(cause problem, sent [][]*part) string {
	if number, err := strconv.Atoi(cause.contentID); err == nil && number >= 1 && number <= len(sent) {
		sent = sent[number-1 : number]
	}
	target := cause.target
	var origins []string
	for _, p := range slices.Concat(sent...) {
		at := slices.IndexFunc(p.own, func(m mapped) bool { return m.property == path.Base(target) })
		if at < 0 {
			continue
		}
		if above := path.Base(path.Dir(target)); p.parent != nil && (above == p.via.name || strings.HasPrefix(above, p.via.name+"(") || strings.HasPrefix(above, p.via.name+"[")) {
			return p.Columns[p.own[at].at].Origin
		}
		origins = append(origins, p.Columns[p.own[at].at].Origin)
	}
	if len(slices.Compact(origins)) != 1 {
		return ""
	}
	return origins[0]
}
