package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

// decider is shown a run's status again and again while that awaits approval.
type decider func(ctx context.Context, c *connection, status spec.Status) error

// audience is shown a run's or a wave's status again and again, and asks where a plan waits.
type audience struct {
	out     io.Writer
	animate bool
	// newDecider makes one for each run.
	newDecider func() decider
	stories    map[string]*story
	// asking is the id of the run that a person at the terminal is being asked about.
	asking string
}

// story is what has been told of one run.
type story struct {
	*terminal.Follower
	decide decider
}

func (a *audience) story(id string) *story {
	if a.stories[id] == nil {
		a.stories[id] = &story{Follower: terminal.NewFollower(a.out, a.animate), decide: a.newDecider()}
	}
	return a.stories[id]
}

func (a *audience) close() {
	for _, s := range a.stories {
		s.Close()
	}
}

func awaitsDecision(status spec.Status) bool {
	return status.State == spec.StateAwaitingApproval && status.Preview != nil && status.Decision == nil
}

func (a *audience) see(ctx context.Context, c *connection, status spec.Status) error {
	if status.Migrations != nil {
		return a.seeWave(ctx, c, status)
	}
	s := a.story(status.ID)
	if s.Tell(status); awaitsDecision(status) {
		return s.decide(ctx, c, status)
	}
	return nil
}

// seeWave tells each migration's story in two pieces, its plan and its end, so that they do not run into each other.
func (a *audience) seeWave(ctx context.Context, c *connection, wave spec.Status) error {
	for _, m := range wave.Migrations {
		if m.ID == a.asking && m.State != spec.StateAwaitingApproval {
			a.asking = ""
		}
	}
	for _, m := range wave.Migrations {
		s := a.story(m.ID)
		if (a.asking != "" && a.asking != m.ID) || s.Ended() || (m.State != spec.StateAwaitingApproval && m.State != spec.StateDone) {
			continue
		}
		// The wave has only a short form of each status.
		if m.RunID != "" {
			var err error
			if m, err = c.Status(ctx, starter.Run{ID: m.ID, RunID: m.RunID}); err != nil {
				return err
			}
		}
		if !awaitsDecision(m) && m.State != spec.StateDone {
			continue
		}
		a.story(wave.ID).Close()
		if s.TellInWave(m); awaitsDecision(m) {
			if isTerminal(os.Stdin) {
				a.asking = m.ID
			}
			if err := s.decide(ctx, c, m); err != nil {
				return err
			}
		}
	}
	if a.asking == "" {
		a.story(wave.ID).TellWave(wave)
	}
	return nil
}

// follow tells the story of a run or a wave until it is done.
func (a *app) follow(ctx context.Context, c *connection, run starter.Run, newDecider func() decider) (spec.Status, error) {
	watching := &audience{out: a.human(), animate: isTerminal(a.human()), newDecider: newDecider, stories: map[string]*story{}}
	if a.json && !isTerminal(os.Stdin) {
		watching.out, watching.animate = io.Discard, false
	}
	defer watching.close()
	const mostTakeovers = 10
	for attempt := 1; ; attempt++ {
		status, err := c.Watch(ctx, run, func(status spec.Status) error { return watching.see(ctx, c, status) })
		if ctx.Err() != nil {
			return status, fmt.Errorf("interrupted; run %s is still open: `sapmigrate run` resumes it, and `sapmigrate cancel %[1]s` ends it", run.ID)
		}
		if err == nil || !c.borrowed || attempt > mostTakeovers {
			return status, err
		}
		// The command that had embedded the server may have ended. This one then takes its place.
		watching.close()
		if c, err = a.connect(ctx, work); err != nil {
			return status, err
		}
		if c.own {
			a.printer().Linef("The server of the other command has stopped; this one takes over")
		}
		if err := a.serve(c); err != nil {
			return status, err
		}
	}
}

// finish ends a command with the status of a run whose story has been told.
func (a *app) finish(status spec.Status) error {
	return result(a, status, status.Clean(), func(terminal.Printer) {})
}
