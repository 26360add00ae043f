package sim

import (
	"maps"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/odata"
)

const (
	csrfHeader    = "X-CSRF-Token"
	outcomeHeader = "RepeatabilityResult"
)

var requestID = regexp.MustCompile(`^[0-9A-Fa-f]{32}$`)

// serveOData answers a request whose user is logged on. What Gateway refuses at its door is not a call.
func (s *Server) serveOData(w http.ResponseWriter, r *http.Request, gateway odata.Gateway, csrfToken string) {
	sentToken := r.Header.Get(csrfHeader)
	if r.Method != http.MethodGet && r.Method != http.MethodHead && sentToken != csrfToken {
		w.Header().Set(csrfHeader, "Required")
		write(w, http.StatusForbidden, "text/plain", []byte("CSRF token validation failed"))
		return
	}
	request := gateway.Read(r)
	var id string
	if r.Header.Get("RequestID") != "" && r.Header.Get("RepeatabilityCreation") != "" && request.Changes() {
		id = strings.ToUpper(r.Header.Get("RequestID"))
	}
	switch {
	case id != "" && !s.options.Idempotent:
		w.Header().Set(outcomeHeader, "unsupported")
		writeAnswer(w, request.Refuse(http.StatusPreconditionFailed, "Idempotent services are not configured in this system"))
	case id != "" && (!requestID.MatchString(id) || !isMoment(r.Header.Get("RepeatabilityCreation"))):
		w.Header().Set(outcomeHeader, "rejected")
		writeAnswer(w, request.Refuse(http.StatusBadRequest, "RequestID must have 32 hexadecimal digits, and RepeatabilityCreation must be a time"))
	default:
		answer, err := s.runOData(r, request, id)
		if writeFault(w, err) {
			return
		}
		if err != nil {
			answer = request.Failure(err)
		} else if id != "" {
			w.Header().Set(outcomeHeader, "accepted")
		}
		if strings.EqualFold(sentToken, "Fetch") {
			w.Header().Set(csrfHeader, csrfToken)
		}
		writeAnswer(w, answer)
	}
}

func isMoment(text string) bool {
	_, asHTTP := http.ParseTime(text)
	_, asISO := time.Parse(time.RFC3339, text)
	return asHTTP == nil || asISO == nil
}

func (s *Server) runOData(r *http.Request, request *odata.Request, id string) (answer odata.Answer, err error) {
	call := Call{Function: request.Function, Host: r.Host, Query: r.URL.RawQuery, request: request}
	err = s.execute(call, func(fault Fault) error {
		run := func() odata.Answer { return request.Run(odata.Plan{Update: fault.updatePlan(), Message: fault.Return}) }
		if id == "" {
			answer = run()
		} else {
			answer = s.idempotent.once(id, run)
		}
		return nil
	})
	return answer, err
}

func writeAnswer(w http.ResponseWriter, answer odata.Answer) {
	maps.Copy(w.Header(), answer.Header)
	w.WriteHeader(answer.Status)
	_, _ = w.Write(answer.Body) // the caller may have gone
}

// idempotentRequests keeps the answers of requests that have committed, by their RequestID.
type idempotentRequests struct {
	mu      sync.Mutex
	answers map[string]*keptAnswer
}

type keptAnswer struct {
	// running makes a repeat wait for the request before it.
	running sync.Mutex
	answer  odata.Answer
}

// once runs a request, unless one with its id has committed. A request that was refused may be tried again.
func (i *idempotentRequests) once(id string, run func() odata.Answer) odata.Answer {
	i.mu.Lock()
	kept := i.answers[id]
	if kept == nil {
		kept = &keptAnswer{}
		i.answers[id] = kept
	}
	i.mu.Unlock()
	kept.running.Lock()
	defer kept.running.Unlock()
	if !kept.answer.Committed {
		kept.answer = run()
	}
	return kept.answer
}
