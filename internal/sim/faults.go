package sim

import (
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/odata"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// Message is a row of RETURN.
type Message = rfc.Message

// Call is a request that has arrived and not run yet. It is valid until the hook returns.
type Call struct {
	// Function names a function module. For OData it is the method and the entity set that the path ends in,
	// such as "POST A_BusinessPartner" or "GET $metadata". A $batch that only reads is "GET $batch".
	Function string
	// Ordinal counts the requests for this function, from 1.
	Ordinal int
	// Host is the address under which the caller has reached the system.
	Host string
	// Query is the query of the URL, as it was sent.
	Query string

	// inputs is set for RFC, and request for OData.
	inputs  *rfc.Call
	request *odata.Request
}

// Value returns a scalar input, or "" if the function has none of that name.
// For OData it returns a top-level property of the body, as it was sent.
func (c Call) Value(name string) string { return c.Structure(name)[name] }

// Structure returns a structure that the caller sent, or nil.
func (c Call) Structure(name string) Row {
	if rows := c.Table(name); len(rows) > 0 {
		return rows[0]
	}
	return nil
}

// Table returns the rows that the caller sent in a table. For OData it returns a row for each body that has the property,
// and for each request, also in a $batch, that has it as a query option.
func (c Call) Table(name string) []Row {
	var rows []Row
	if c.request != nil {
		for _, value := range c.request.Values(name) {
			rows = append(rows, Row{name: value})
		}
		return rows
	}
	for _, record := range c.inputs.Rows(name) {
		rows = append(rows, record.Row())
	}
	return rows
}

// Queued returns the rows of a database table that the session's next commit would write. OData has no such session.
func (c Call) Queued(table string) []Row {
	if c.inputs == nil {
		return nil
	}
	var rows []Row
	for _, change := range c.inputs.Unit.Queued() {
		if change.Row.Name == table {
			rows = append(rows, change.Row.Row())
		}
	}
	return rows
}

// Fault is what goes wrong with one call. The zero value lets it run.
type Fault struct {
	// Delay passes before the function runs. It runs even if the caller has given up by then.
	Delay time.Duration
	// DropRequest cuts the connection in place of running the function. The session stays open.
	DropRequest bool
	// DropAnswer runs the function and then cuts the connection.
	DropAnswer bool
	// LandAfter and LandWhen cut a commit's connection and let its update be saved
	// later: after a time, or once the channel is closed. Its locks last until then.
	LandAfter time.Duration
	LandWhen  <-chan struct{}
	// FailUpdate makes a commit save nothing and answer with type E. OData answers with HTTP 400.
	FailUpdate bool
	// Return replaces the function's RETURN after it has run, so its work is still queued.
	// For OData, an error refuses the request with HTTP 400 and saves nothing, and any other message goes into sap-message.
	Return *Message
	// Dump names a runtime error that ends the session in place of running the function.
	Dump string
	// Status is an HTTP status to answer with in place of running the function.
	Status int
	// StatusAfter is one to answer with after it has run, as a proxy does that has stopped waiting.
	StatusAfter int
	// RetryAfter goes with either status, in whole seconds. Less than a second gives Retry-After: 0.
	RetryAfter time.Duration
	// BeforeAnswer is called when the function has run. It may block.
	BeforeAnswer func()
	// Saved is called when what this call commits is in the database.
	Saved func()
}

func (f Fault) dropsAnswer() bool { return f.DropAnswer || f.LandAfter > 0 || f.LandWhen != nil }

func (f Fault) updatePlan() rfc.UpdatePlan {
	return rfc.UpdatePlan{Fail: f.FailUpdate, Delay: f.LandAfter, Start: f.LandWhen, Saved: f.Saved}
}

// Intercept sets the hook that decides each call's fault; nil removes it. The hook
// runs concurrently for different sessions and may block, which delays only its own session.
func (s *Server) Intercept(hook func(Call) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// faultFor counts a call and asks the hook about it.
func (s *Server) faultFor(call Call) Fault {
	s.mu.Lock()
	s.calls[call.Function]++
	call.Ordinal = s.calls[call.Function]
	hook := s.hook
	s.mu.Unlock()
	if hook == nil {
		return Fault{}
	}
	return hook(call)
}
