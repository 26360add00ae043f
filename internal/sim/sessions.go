package sim

import (
	"crypto/rand"
	"sync"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// session is an ABAP session. It serves one request at a time.
type session struct {
	// id is empty if the session lasts for one request only.
	id   string
	unit *rfc.Unit

	// busy is held from acquire to release, and guards the fields below.
	busy  sync.Mutex
	ended bool
	// served tells a timeout whether a request has come since it was set.
	served int
}

// sessions keeps the stateful sessions by their context id.
type sessions struct {
	system  *rfc.System
	timeout time.Duration

	mu   sync.Mutex
	open map[string]*session
	idle map[string]*time.Timer
}

func newSessions(system *rfc.System, timeout time.Duration) *sessions {
	return &sessions{system: system, timeout: timeout, open: map[string]*session{}, idle: map[string]*time.Timer{}}
}

// start returns a new session, acquired.
func (p *sessions) start(stateful bool) *session {
	s := &session{unit: p.system.NewUnit()}
	s.busy.Lock()
	if stateful {
		s.id = "SID-ANON-" + rand.Text()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.open[s.id] = s
	}
	return s
}

// acquire waits for a session's running request. It returns nil if the session has ended.
func (p *sessions) acquire(id string) *session {
	p.mu.Lock()
	s := p.open[id]
	p.mu.Unlock()
	if s == nil {
		return nil
	}
	s.busy.Lock()
	if s.ended {
		s.busy.Unlock()
		return nil
	}
	return s
}

// release ends a request, and the session with it unless it is stateful and to be kept.
func (p *sessions) release(s *session, keep bool) {
	defer s.busy.Unlock()
	if !keep || s.id == "" {
		p.end(s)
		return
	}
	s.served++
	served := s.served
	p.setTimeout(s.id, time.AfterFunc(p.timeout, func() {
		s.busy.Lock()
		defer s.busy.Unlock()
		if s.served == served {
			p.end(s)
		}
	}))
}

func (p *sessions) setTimeout(id string, timer *time.Timer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if earlier := p.idle[id]; earlier != nil {
		earlier.Stop()
	}
	p.idle[id] = timer
}

// end drops the session's uncommitted work and its locks. The caller holds busy.
func (p *sessions) end(s *session) {
	s.ended = true
	s.unit.Rollback()
	p.mu.Lock()
	defer p.mu.Unlock()
	if timer := p.idle[s.id]; timer != nil {
		timer.Stop()
	}
	delete(p.open, s.id)
	delete(p.idle, s.id)
}

func (p *sessions) count() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.open)
}

func (p *sessions) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, timer := range p.idle {
		timer.Stop()
	}
	clear(p.open)
	clear(p.idle)
}
