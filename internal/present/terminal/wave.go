package terminal

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/spec"
)

// Ended reports whether a run's story has been told to its end.
func (n *Follower) Ended() bool { return n.told["verdict"] }

// TellInWave is Tell for one of several runs. It names the run before each piece, and is brief about one that had nothing to do.
func (n *Follower) TellInWave(s spec.Status) {
	if s.State == spec.StateDone && s.Load == nil && (s.Clean() && s.Status == spec.Completed || s.RunID == "") {
		if n.once("verdict", true) {
			n.Linef("\n== %s: %s", s.ID, cmp.Or(s.Error, "nothing to load")+" ("+standing(s)+")")
		}
		return
	}
	if n.once("heading "+string(s.State), true) {
		n.Linef("\n== %s", s.ID)
	}
	n.Tell(s)
}

// TellWave shows the progress of a wave's first load that is running, and at the end all its migrations.
func (n *Follower) TellWave(s spec.Status) {
	if n.once("verdict", s.State == spec.StateDone) {
		n.Close()
		n.Linef("")
		n.wave(s)
		return
	}
	for _, m := range s.Migrations {
		if m.Waiting != "" && n.once(m.ID+m.Waiting, true) {
			n.Close()
			n.Linef("%s is waiting: %s", m.ID, m.Waiting)
		}
	}
	for _, m := range s.Migrations {
		if m.State == spec.StateLoading && m.Load != nil {
			n.showProgress(progressLine(m, time.Now()) + "  " + m.Name)
			return
		}
	}
	n.Close()
}

func standing(s spec.Status) string {
	switch {
	case s.State != spec.StateDone:
		return string(s.State)
	case s.Reconciliation != nil:
		return string(s.Status) + ", " + string(s.Reconciliation.Status)
	}
	return string(s.Status)
}

func (c Printer) wave(s spec.Status) {
	rows := make([][]string, len(s.Migrations))
	for i, m := range s.Migrations {
		rows[i] = []string{
			m.ID, standing(m), strconv.Itoa(m.Counts.Selected), strconv.Itoa(m.Counts.Loaded), strconv.Itoa(m.Counts.Skipped),
			strconv.Itoa(m.Counts.Rejected), strings.Join(m.DependsOn, ", "),
		}
	}
	c.Table([]string{"MIGRATION", "STANDS AT", "SELECTED", "LOADED", "SKIPPED", "REJECTED", "AFTER"}, rows)
	for _, m := range s.Migrations {
		if m.State == spec.StateAwaitingApproval {
			c.Linef("%s awaits approval: see `sapmigrate status %[1]s`", m.ID)
		} else if m.Status == spec.Held {
			c.Linef("%s is held: %s", m.ID, m.Error)
		}
	}
	if s.State == spec.StateDone {
		c.verdict(s)
	} else {
		c.Linef("Run %s: %s", s.ID, s.State)
	}
}
