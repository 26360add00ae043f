package sim

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
	"github.com/sapmigrate/sapmigrate/internal/sim/soap"
)

const (
	contextCookie   = "sap-contextid"
	keepSession     = "1"
	endSession      = "2"
	maxRequestBytes = 256 << 20
)

// errDropped stands for an answer that never leaves the system.
var errDropped = errors.New("the connection is dropped")

// proxyError stands for an answer that something in front of the system gives in its place.
type proxyError struct {
	status     int
	retryAfter time.Duration
}

func (e *proxyError) Error() string { return http.StatusText(e.status) }

// ServeHTTP serves the SOAP RFC service at Path, the OData services, and OAuth's tokens at TokenPath.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
	if r.URL.Path == TokenPath {
		s.serveToken(w, r)
		return
	}
	gateway, isOData := s.catalog.At(r.URL.Path)
	if !isOData && (s.options.NoRFC || strings.TrimSuffix(r.URL.Path, "/") != Path) {
		writePage(w, http.StatusNotFound, "Service cannot be reached")
		return
	}
	csrfToken, isLoggedOn := s.logOn(w, r, isOData)
	switch {
	case !isLoggedOn:
	case isOData:
		s.serveOData(w, r, gateway, csrfToken)
	case r.Method != http.MethodPost || !strings.HasPrefix(r.Header.Get("Content-Type"), "text/xml"):
		writePage(w, http.StatusUnsupportedMediaType, "The service takes a POST of text/xml")
	default:
		s.serveCall(w, r)
	}
}

func (s *Server) serveCall(w http.ResponseWriter, r *http.Request) {
	call, err := soap.ReadCall(s.system, r.Body)
	session := s.sessionFor(w, r)
	if session == nil {
		writePage(w, http.StatusBadRequest, "Session timed out or not found")
		return
	}
	var function string
	func() {
		// The session is released before the answer leaves, and also if a hook panics.
		defer func() {
			_, dumped := errors.AsType[*rfc.Dump](err)
			s.sessions.release(session, !dumped && r.URL.Query().Get("session_mode") != endSession)
		}()
		if err == nil {
			function, call.Unit, call.Language = call.Function.Name, session.unit, s.logonLanguage(r)
			err = s.execute(Call{Function: function, Host: r.Host, Query: r.URL.RawQuery, inputs: call}, func(fault Fault) error { return run(call, fault) })
		}
	}()
	switch {
	case writeFault(w, err):
	case err != nil:
		write(w, http.StatusInternalServerError, "text/xml", soap.Fault(function, err))
	default:
		write(w, http.StatusOK, "text/xml", soap.Response(call))
	}
}

// sessionFor acquires the request's session, or returns nil if it names one that has ended.
func (s *Server) sessionFor(w http.ResponseWriter, r *http.Request) *session {
	if s.options.Stateless {
		return s.sessions.start(false)
	}
	if cookie, err := r.Cookie(contextCookie); err == nil {
		return s.sessions.acquire(cookie.Value)
	}
	session := s.sessions.start(r.URL.Query().Get("session_mode") == keepSession)
	if session.id != "" {
		http.SetCookie(w, &http.Cookie{Name: contextCookie, Value: session.id, Path: Path, HttpOnly: true})
	}
	return session
}

func run(call *rfc.Call, fault Fault) error {
	call.Update = fault.updatePlan()
	err := call.Function.Run(call)
	if err == nil && fault.Return != nil && call.Function.Param("RETURN") != nil {
		call.Report("RETURN", *fault.Return)
	}
	return err
}

// execute runs a call's work, with whatever the hook wants to go wrong around it.
func (s *Server) execute(call Call, work func(Fault) error) error {
	fault := s.faultFor(call)
	if !s.system.Sleep(fault.Delay) || fault.DropRequest {
		return errDropped
	} else if fault.Status != 0 {
		return &proxyError{fault.Status, fault.RetryAfter}
	}
	err := s.inWorkProcess(call.Function, fault, work)
	if fault.BeforeAnswer != nil {
		fault.BeforeAnswer()
	}
	if fault.StatusAfter != 0 {
		return errors.Join(&proxyError{fault.StatusAfter, fault.RetryAfter}, err)
	} else if fault.dropsAnswer() {
		return errors.Join(errDropped, err)
	}
	return err
}

func (s *Server) inWorkProcess(function string, fault Fault, work func(Fault) error) (err error) {
	s.workProcesses <- struct{}{}
	defer func() {
		<-s.workProcesses
		// DD03L.csv can replace a table with one that lacks a field that a BAPI needs.
		if cause := recover(); cause != nil {
			err = &rfc.Dump{Name: "SYNTAX_ERROR", Text: fmt.Sprint(cause)}
		}
	}()
	switch {
	case !s.system.Sleep(s.options.Latency):
		return errDropped
	case s.system.Denies(function):
		return rfc.ErrNoAuthority
	case fault.Dump != "":
		return &rfc.Dump{Name: fault.Dump, Text: "The ABAP program was terminated"}
	}
	return work(fault)
}

// writeFault cuts the connection or answers as a proxy, if an error asks for that. It reports whether it has answered.
func writeFault(w http.ResponseWriter, err error) bool {
	proxy, isProxy := errors.AsType[*proxyError](err)
	if errors.Is(err, errDropped) {
		panic(http.ErrAbortHandler)
	} else if !isProxy {
		return false
	}
	if proxy.retryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(proxy.retryAfter.Seconds())))
	}
	writePage(w, proxy.status, proxy.Error())
	return true
}

func writePage(w http.ResponseWriter, status int, text string) {
	write(w, status, "text/html", []byte("<html><body><h1>"+text+"</h1></body></html>"))
}

func write(w http.ResponseWriter, status int, mediaType string, body []byte) {
	w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // the caller may have gone
}
