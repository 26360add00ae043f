package terminal

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/present/explain"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Ended reports whether the run's result has been printed.
func (f *Follower) Ended() bool { return f.shown["verdict"] }

// ShowInWave is Show for one of several runs. It names the run before each piece, and writes only one line for a run that had nothing to do.
func (f *Follower) ShowInWave(s spec.Status) {
	if s.State == spec.StateDone && s.Load == nil && (s.Clean() && s.Status == spec.Completed || s.RunID == "") {
		if f.once("verdict", true) {
			f.Linef("\n== %s: %s", s.ID, cmp.Or(s.Error, "nothing to load")+" ("+stateOrResult(s)+")")
		}
		return
	}
	if f.once("heading "+string(s.State), true) {
		f.Linef("\n== %s", s.ID)
	}
	f.Show(s)
}

// ShowWave shows the progress of a wave's first load that is running, and at the end all its migrations.
func (f *Follower) ShowWave(s spec.Status) {
	if f.once("verdict", s.State == spec.StateDone) {
		f.Close()
		f.Linef("")
		f.wave(s)
		return
	}
	for _, m := range s.Migrations {
		if m.Waiting != "" && f.once(m.ID+m.Waiting, true) {
			f.Close()
			f.Linef("%s is waiting: %s", m.ID, m.Waiting)
		}
	}
	for _, m := range s.Migrations {
		if m.State == spec.StateLoading && m.Load != nil {
			f.showProgress(progressLine(m, time.Now()) + "  " + m.Name)
			return
		}
	}
	f.Close()
}

func stateOrResult(s spec.Status) string {
	if s.State != spec.StateDone {
		return string(s.State)
	}
	return s.Headline()
}

// countsTable writes a row for each migration of a wave. It adds a column for merged objects if there are any.
func (out Printer) countsTable(wave spec.Status, titles []string, rows [][]string) {
	if wave.Counts.Merged > 0 {
		at := slices.Index(titles, "REJECTED")
		titles = slices.Insert(titles, at, "MERGED")
		for i, m := range wave.Migrations {
			rows[i] = slices.Insert(rows[i], at, strconv.Itoa(m.Counts.Merged))
		}
	}
	out.Table(titles, rows)
}

// waveForecast shows the counts of a wave's dry run, in which every migration has a plan.
func (out Printer) waveForecast(s spec.Status) {
	rows := make([][]string, len(s.Migrations))
	for i, m := range s.Migrations {
		rows[i] = []string{m.ID}
		for _, count := range []int{m.Counts.Selected, m.Counts.Skipped, m.Counts.Rejected, m.Counts.Pending, explain.Passed(m.Preview)} {
			rows[i] = append(rows[i], strconv.Itoa(count))
		}
		rows[i] = append(rows[i], strings.Join(m.DependsOn, ", "))
	}
	out.countsTable(s, []string{"MIGRATION", "SELECTED", "SKIPPED", "REJECTED", "READY", "OF THESE TESTED", "DEPENDS ON"}, rows)
	for _, sentence := range explain.WaveForecast(s) {
		out.Linef("%s", sentence)
	}
	out.verdict(s)
}

func (out Printer) wave(s spec.Status) {
	if s.Status == spec.Previewed {
		out.waveForecast(s)
		return
	}
	rows := make([][]string, len(s.Migrations))
	for i, m := range s.Migrations {
		rows[i] = []string{
			m.ID, stateOrResult(m), strconv.Itoa(m.Counts.Selected), strconv.Itoa(m.Counts.Loaded), strconv.Itoa(m.Counts.Skipped),
			strconv.Itoa(m.Counts.Rejected), strings.Join(m.DependsOn, ", "),
		}
	}
	out.countsTable(s, []string{"MIGRATION", "STATE", "SELECTED", "LOADED", "SKIPPED", "REJECTED", "DEPENDS ON"}, rows)
	for _, m := range s.Migrations {
		if m.State == spec.StateAwaitingApproval {
			out.Linef("%s awaits approval. To see its plan: sapmigrate status %[1]s", m.ID)
		} else if m.Status == spec.Held {
			out.Linef("%s is held: %s", m.ID, m.Error)
		}
		if r := m.Reconciliation; r != nil && len(explain.Exceptions(m.ID, *r))+len(explain.Untied(r.Controls)) > 0 {
			out.Linef("%s has exceptions. To see them: sapmigrate status %[1]s", m.ID)
			out.exceptions(m.ID, r)
			out.reconciledControls(m.ID, explain.Untied(r.Controls))
		}
	}
	if r := s.Reconciliation; r != nil {
		out.reconciledControls(s.ID, explain.OwnControls(*r))
	}
	if s.State == spec.StateDone {
		out.verdict(s)
	} else {
		out.Linef("Run %s: %s", s.ID, s.State)
	}
}
