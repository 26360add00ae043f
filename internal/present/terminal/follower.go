package terminal

import (
	"fmt"
	"io"
	"time"

	"github.com/sapmigrate/sapmigrate/spec"
)

// Follower tells a run's story from the statuses that it is shown, each part once.
type Follower struct {
	Printer
	// Animate redraws the progress bar in place. Otherwise it is a line every few seconds.
	Animate bool

	told         map[string]bool
	waiting      string
	lastRefusal  time.Time
	lastProgress time.Time
	drawn        bool
}

// NewFollower returns a narrator that has told nothing yet.
func NewFollower(out io.Writer, animate bool) *Follower {
	return &Follower{Printer: Printer{Out: out}, Animate: animate, told: map[string]bool{}}
}

// once reports whether a part is ready and has not been told, and counts it as told.
func (n *Follower) once(part string, ready bool) bool {
	if !ready || n.told[part] {
		return false
	}
	n.told[part] = true
	return true
}

// Tell writes what is new in a status.
func (n *Follower) Tell(s spec.Status) {
	n.tellPlan(s)
	if n.once("load", s.Load != nil) {
		n.Linef("Step 5, load: %s", spec.Plural(s.Preview.Counts.Pending, "object"))
	}
	if s.State == spec.StateLoading && s.Load != nil && s.Waiting == "" {
		n.showProgress(progressLine(s, time.Now()))
	} else if s.Load != nil || s.Waiting != "" {
		n.endProgress(s)
	}
	if s.Waiting != n.waiting && s.Waiting != "" {
		n.Linef("Waiting: %s", s.Waiting)
	}
	n.waiting = s.Waiting
	if n.once("loaded", s.Load != nil && s.State == spec.StateDone) {
		n.load(s)
	}
	if n.once("reconciliation", s.Reconciliation != nil) {
		n.Reconciliation(s.Reconciliation)
	}
	if n.once("verdict", s.State == spec.StateDone) {
		n.verdict(s)
	}
}

func (n *Follower) tellPlan(s spec.Status) {
	if n.once("mapping", s.Mapping != nil) {
		n.Mapping(s.Mapping, false)
	}
	if n.once("suggestions", s.Mapping != nil && s.State != spec.StateMapping && s.State != spec.StateSuggesting) {
		n.Suggestions(s.Suggestions, false)
	}
	kind := spec.KindMigration
	if s.Cycle == "" {
		kind = spec.KindReplication
	}
	if n.once("validation", s.Validation != nil && (kind == spec.KindMigration || s.Validation.BlockingFailures > 0)) {
		n.Validation(*s.Validation, kind, false)
	}
	if n.once("extracting", s.State == spec.StateExtracting) {
		n.Linef("Reading the source")
	}
	if n.once("merging", s.State == spec.StateMerging) {
		n.Linef("Merging into the target")
	}
	if n.once("preview", s.Preview != nil) {
		n.Preview(s.Preview, s.Plan)
	}
	for _, refusal := range s.Refusals {
		if refusal.At.After(n.lastRefusal) {
			n.Linef("Refused %s: %s", refusal.Signal, refusal.Reason)
		}
	}
	if len(s.Refusals) > 0 {
		n.lastRefusal = s.Refusals[len(s.Refusals)-1].At
	}
	if d := s.Decision; n.once("decision", d != nil) {
		verb := "declined"
		if d.Approved {
			verb = "approved"
		}
		if d.Approved && !d.NotBefore.IsZero() {
			verb += " for " + d.NotBefore.Format(time.RFC3339)
		}
		n.Linef("Plan %s %s by %s%s", d.Plan, verb, d.By, inParentheses(d.Reason))
	}
}

func inParentheses(text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf(" (%s)", text)
}

// Status writes all of a status at once.
func (c Printer) Status(s spec.Status) {
	n := NewFollower(c.Out, false)
	if s.Migrations != nil {
		c.wave(s)
		return
	}
	if n.Tell(s); s.State != spec.StateDone {
		c.Linef("Run %s: %s", s.ID, s.State)
		c.detailf("%s", s.Counts)
	}
	if s.State == spec.StateAwaitingApproval {
		c.HowToDecide(s)
	}
}

// HowToDecide gives the commands that end a run's wait.
func (c Printer) HowToDecide(s spec.Status) {
	c.Linef("To load:    sapmigrate approve %s --plan %s --by NAME", s.ID, s.Plan)
	c.Linef("To decline: sapmigrate reject %s --by NAME", s.ID)
}
