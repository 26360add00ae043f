package sim

import (
	"maps"
	"slices"
)

// ReuseNumbers makes a rollback give its document numbers to whoever draws next,
// as an unbuffered number range does. Without it, a rollback leaves a gap.
func (s *Server) ReuseNumbers() { s.system.ReuseNumbers() }

// ExpireDeltaTokens makes ODP forget the tokens that it has given out.
func (s *Server) ExpireDeltaTokens() { s.queue.Expire() }

// EndSessions does what a restart of the application server does: each session loses its
// uncommitted work, once its running call has ended. What was committed still lands.
func (s *Server) EndSessions() {
	s.sessions.mu.Lock()
	ids := slices.Collect(maps.Keys(s.sessions.open))
	s.sessions.mu.Unlock()
	for _, id := range ids {
		if session := s.sessions.acquire(id); session != nil {
			s.sessions.release(session, false)
		}
	}
}
