package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

// waveList is the JSON result of rejects, keys and doubts for a wave.
type waveList struct {
	starter.Run
	File string `json:"file,omitempty"`
	// Objects counts what is listed, over all migrations.
	Objects int `json:"objects"`
	// Complete means that every migration has run.
	Complete   bool               `json:"complete"`
	Migrations []*listedMigration `json:"migrations"`
}

// listedMigration is one migration of a wave, with what a command has found for it.
type listedMigration struct {
	starter.Run
	Name   string       `json:"name"`
	State  spec.State   `json:"state"`
	Status spec.Outcome `json:"status"`
	// Ran means that it has got as far as a plan. Otherwise Note says why not.
	Ran     bool   `json:"ran"`
	Note    string `json:"note,omitempty"`
	Objects int    `json:"objects"`

	Sheet  string             `json:"sheet,omitempty"`
	Causes []spec.RejectGroup `json:"causes,omitempty"`
	Keys   []keyPair          `json:"keys,omitempty"`
	Doubts []doubt            `json:"doubts,omitempty"`

	opened
	counts      spec.Counts
	hasLaterRun bool
}

// opened is a run's plan and ledger. A migration that did not run has no plan, and a section only if earlier runs of the cycle have sent objects.
type opened struct {
	plan    *plan.Plan
	section *ledger.Section
}

// openRunOrWave is openPlan, but for a wave it opens each migration.
func (a *app) openRunOrWave(ctx context.Context, run starter.Run) (one opened, wave *waveList, err error) {
	c, err := a.connect(ctx, embedToRead)
	if err != nil {
		return one, nil, err
	}
	summary, err := c.summaryWithPlan(ctx, run)
	if errors.As(err, new(isWaveError)) {
		wave, err = a.openWave(ctx, c, starter.Run{ID: summary.ID, RunID: summary.RunID})
	} else if err == nil {
		one.plan, one.section, err = a.openPlanOf(ctx, summary)
	}
	return one, wave, err
}

func (a *app) openWave(ctx context.Context, c *connection, run starter.Run) (*waveList, error) {
	status, err := c.Status(ctx, run)
	switch {
	case err != nil:
		return nil, err
	case len(status.Migrations) == 0 && status.Status != spec.Blocked:
		return nil, fmt.Errorf("the migrations of wave %s are not known (%s). Name one of them: `sapmigrate list` shows their ids", run.ID, status.Waiting+status.Error)
	// Opening a plan is also what shows that this command has the worker's store and ledger.
	case !slices.ContainsFunc(status.Migrations, func(m spec.Status) bool { return m.PlanID != "" }):
		return nil, fmt.Errorf("no migration of wave %s has got as far as a plan. See `sapmigrate status %[1]s` for the reason, or choose an earlier run with --run", run.ID)
	}
	wave := &waveList{Run: run, Complete: true}
	for _, m := range status.Migrations {
		listed := &listedMigration{Run: starter.Run{ID: m.ID, RunID: m.RunID}, Name: m.Name, State: m.State, Status: m.Status, Ran: m.PlanID != "", counts: m.Counts}
		if listed.Ran {
			listed.plan, listed.section, err = a.openPlanOf(ctx, spec.Summary{ID: m.ID, PlanID: m.PlanID})
		} else {
			wave.Complete, listed.Note = false, whyNotRun(m)
			listed.section, err = a.earlierSection(ctx, m)
		}
		if err != nil {
			return nil, err
		}
		latest, err := c.Summary(ctx, starter.Run{ID: m.ID})
		if err != nil && !errors.Is(err, starter.ErrNotFound) {
			return nil, err
		}
		listed.hasLaterRun = err == nil && latest.RunID != m.RunID
		wave.Migrations = append(wave.Migrations, listed)
	}
	return wave, nil
}

func whyNotRun(m spec.Status) string {
	if m.Status == spec.Blocked && m.Validation != nil {
		if message, found := m.Validation.FirstError(); found {
			m.Error = message
		}
	}
	switch {
	case m.State != spec.StateDone:
		return "Not run yet: it is in state " + string(m.State) + "."
	case m.Error == "":
		return fmt.Sprintf("Did not run: it ended as %s.", m.Status)
	}
	return fmt.Sprintf("Did not run: it ended as %s (%s).", m.Status, spec.Excerpt(m.Error))
}

// earlierSection finds what earlier runs of the cycle have loaded, or left in doubt.
func (a *app) earlierSection(ctx context.Context, m spec.Status) (*ledger.Section, error) {
	l, err := a.env.Ledger(ctx)
	if err != nil {
		return nil, err
	}
	switch sections, err := l.SectionsOf(ctx, m.Name, m.Cycle); {
	case err != nil || len(sections) == 0:
		return nil, err
	case len(sections) > 1:
		return nil, fmt.Errorf("%s did not run in this wave, and earlier runs have sent its objects to %d targets. Run the wave again, or name one migration", m.ID, len(sections))
	default:
		return sections[0], nil
	}
}

// each calls list for every migration that the ledger knows, and adds up how many objects it finds.
func (w *waveList) each(list func(*listedMigration) (int, error)) (err error) {
	for _, m := range w.Migrations {
		if m.section == nil {
			continue
		}
		if m.Objects, err = list(m); err != nil {
			return fmt.Errorf("%s: %w", m.ID, err)
		}
		w.Objects += m.Objects
	}
	return nil
}

func (w *waveList) showCounts(out terminal.Printer, title string) {
	rows := make([][]string, len(w.Migrations))
	for i, m := range w.Migrations {
		rows[i] = []string{m.ID, strconv.Itoa(m.Objects), m.Note}
		if !m.Ran && m.Objects == 0 {
			rows[i][1] = "-"
		}
	}
	out.Table([]string{"MIGRATION", title, "NOTE"}, rows)
}

func (w *waveList) showNotRun(out terminal.Printer) {
	var ids []string
	for _, m := range w.Migrations {
		if !m.Ran {
			ids = append(ids, m.ID)
		}
	}
	if len(ids) > 0 {
		out.Linef("Not every migration of %s has run. These have not: %s", w.ID, strings.Join(ids, ", "))
	}
}
