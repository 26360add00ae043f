package sim

import (
	"maps"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/sim/content"
	"github.com/sapmigrate/sapmigrate/internal/sim/rfc"
)

// ReuseNumbers makes a rollback give its document numbers to the next caller,
// as an unbuffered number range does. Without it, a rollback leaves a gap.
func (s *Server) ReuseNumbers() { s.system.ReuseNumbers() }

// ResetNumbers sets the number ranges back, as a refresh or a restore does. The next object gets the lowest number that is free.
func (s *Server) ResetNumbers() { s.system.ResetNumbers() }

// Report is an ABAP report for DefineReport.
type Report = content.Report

// DefineReport adds a report that jobs can run.
func (s *Server) DefineReport(name string, report Report) { s.jobs.Define(name, report) }

// ExpireDeltaTokens makes ODP forget the tokens that it has given out.
func (s *Server) ExpireDeltaTokens() { s.catalog.Queue.Expire() }

// EndSessions does what a restart of the application server does: each session loses its
// uncommitted work, once its running call has ended. What was committed is still saved.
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

// RemoveParameter gives a function the interface of a release that lacks one of its parameters.
func (s *Server) RemoveParameter(function, parameter string) error {
	changed := *s.system.Lookup(function)
	changed.Params = slices.DeleteFunc(slices.Clone(changed.Params), func(p rfc.Param) bool { return p.Name == parameter })
	return s.system.Install(&changed)
}
