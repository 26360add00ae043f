package sim

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/odata"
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

// ServeHTTP serves the SOAP RFC service at Path, and the tables as OData below ODataV2Path, ODataV4Path and ODPPath.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	gateway, isOData := odata.At(s.system, &s.queue, r.URL.Path)
	switch {
	case !isOData && strings.TrimSuffix(r.URL.Path, "/") != Path:
		writePage(w, http.StatusNotFound, "Service cannot be reached")
	case !s.logOn(w, r):
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Basic realm="SAP NetWeaver Application Server [%s/%s]"`, s.system.ID, Client))
		writePage(w, http.StatusUnauthorized, "Logon failed")
	case isOData:
		gateway.ServeHTTP(w, r)
	case r.Method != http.MethodPost || !strings.HasPrefix(r.Header.Get("Content-Type"), "text/xml"):
		writePage(w, http.StatusUnsupportedMediaType, "The service takes a POST of text/xml")
	default:
		s.serveCall(w, r)
	}
}

func (s *Server) logOn(w http.ResponseWriter, r *http.Request) bool {
	user, password, given := r.BasicAuth()
	if !given {
		return false
	}
	if !strings.EqualFold(user, User) || password != Password || cmp.Or(r.URL.Query().Get("sap-client"), Client) != Client {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.failedLogons++
		return false
	}
	// This cookie names a security session, which keeps no work.
	name := "SAP_SESSIONID_" + s.system.ID + "_" + Client
	if _, err := r.Cookie(name); err != nil {
		http.SetCookie(w, &http.Cookie{Name: name, Value: rand.Text(), Path: "/", HttpOnly: true})
	}
	return true
}

func (s *Server) serveCall(w http.ResponseWriter, r *http.Request) {
	call, err := soap.ReadCall(s.system, http.MaxBytesReader(w, r.Body, maxRequestBytes))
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
			function, call.Unit = call.Function.Name, session.unit
			err = s.execute(call, r.Host)
		}
	}()
	switch {
	case errors.Is(err, errDropped):
		panic(http.ErrAbortHandler)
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

func (s *Server) execute(call *rfc.Call, host string) error {
	fault := s.faultFor(call, host)
	if !s.system.Sleep(fault.Delay) || fault.DropRequest {
		return errDropped
	}
	err := s.inWorkProcess(call, fault)
	if err == nil && fault.Return != nil && call.Function.Param("RETURN") != nil {
		call.Report("RETURN", *fault.Return)
	}
	if fault.BeforeAnswer != nil {
		fault.BeforeAnswer()
	}
	if fault.dropsAnswer() {
		return errors.Join(errDropped, err)
	}
	return err
}

func (s *Server) inWorkProcess(call *rfc.Call, fault Fault) (err error) {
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
	case s.system.Denies(call.Function.Name):
		return rfc.ErrNoAuthority
	case fault.Dump != "":
		return &rfc.Dump{Name: fault.Dump, Text: "The ABAP program was terminated"}
	}
	call.Update = rfc.UpdatePlan{Fail: fault.FailUpdate, Delay: fault.LandAfter, Start: fault.LandWhen, Saved: fault.Saved}
	return call.Function.Run(call)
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
