// Package runpage writes the page that Temporal's UI shows for a run, as Markdown. A page
// depends on the status alone, and knows nothing of Temporal, so changing it cannot break a replay.
package runpage

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/model/cause"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/present/explain"
	"github.com/sapmigrate/sapmigrate/spec"
)

func (p *page) headline(s spec.Status) {
	headline := strings.ReplaceAll(string(s.State), "_", " ")
	if s.State == spec.StateDone {
		headline = s.Headline()
	}
	p.paragraph("## **%s**", strings.ToUpper(headline[:1])+headline[1:])
	if s.Error != "" {
		p.paragraph("**Error:** %s", code(s.Error))
	}
	if s.Waiting != "" {
		p.paragraph("**Waiting:** %s", code(s.Waiting))
	}
	if len(s.Refusals) > 0 && s.State != spec.StateDone {
		last := s.Refusals[len(s.Refusals)-1]
		p.paragraph("**The last %s was refused:** %s", last.Signal, code(last.Reason))
	}
	if s.Validation != nil {
		for _, check := range s.Validation.Checks {
			if !check.Passed {
				p.paragraph("**Validation %s:** %s", check.Severity, code(check.Message))
			}
		}
	}
}

// NamePlaceholder stands for the approver's name in the signal that a page offers.
const NamePlaceholder = "YOUR NAME"

func approval(s spec.Status) string {
	return fmt.Sprintf(`{"plan": "%s", "by": "%s"}`, s.Plan, NamePlaceholder)
}

// Migration returns the page of a migration.
func Migration(s spec.Status, now time.Time) string {
	return render(func(p *page) { p.migration(s, now) })
}

func (p *page) migration(s spec.Status, now time.Time) {
	p.headline(s)
	preview := s.Preview
	if preview == nil {
		return
	}
	verb := "load"
	if s.Undoes == "" {
		p.paragraph("From %s to %s, in cycle %s", code(preview.Source.String()), code(preview.Target.String()), code(s.Cycle))
	} else {
		verb = "undo"
		p.paragraph("This run is an **undo** of %s in %s", code(s.Undoes), code(preview.Target.String()))
	}
	p.paragraph("%s", s.CountsText())
	for _, line := range explain.Merges(preview) {
		p.paragraph("%s", code(line))
	}
	for _, warning := range preview.Warnings {
		p.paragraph("**Warning:** %s", code(warning))
	}
	if awaits := explain.Awaits(preview); awaits != "" {
		p.paragraph("%s. Test run: %s.", awaits, code(preview.TestRun.Note))
	}
	if s.State == spec.StateAwaitingApproval {
		p.controls(explain.Untied(preview.Controls))
		p.paragraph("The %s will take about **%s**, %s. Test run: %s.", verb, preview.Estimate.Duration.Std(), preview.Estimate.Basis, code(preview.TestRun.Note))
		p.paragraph("To %s, send the signal `approve` with:\n\n```\n%s\n```", verb, approval(s))
		p.paragraph("Add `\"not_before\": \"%s\"` to %s later. To decline, send `reject` with the same.", now.UTC().Add(24*time.Hour).Format("2006-01-02T15:00:00Z"), verb)
	} else if d := s.Decision; d != nil {
		p.paragraph("Plan %s was decided by %s at %s.", s.Plan, code(d.By), d.At.UTC().Format(time.RFC3339))
	}
	if s.Load != nil && s.Load.EndedAt.IsZero() {
		p.progress(s, now)
	}
	if r := s.Reconciliation; r != nil {
		p.reconciliation(s.ID, r)
	}
	rejects := s.Rejects
	if rejects == nil {
		rejects = preview.Rejects
	}
	p.rejects(rejects)
	p.valueCheck(preview.ValueCheck)
	if s.Reconciliation == nil && s.Undoes == "" {
		p.plannedControls(s)
	}
	p.questions(s.Suggestions)
	p.samples(preview.Samples)
}

func (p *page) progress(s spec.Status, now time.Time) {
	load, total := s.Load, s.Preview.Counts.Pending
	p.paragraph("**%d of %d objects**, in %d of %d batches, %d at a time.", total-s.Counts.Pending, total, load.BatchesDone, load.Batches, load.Sessions)
	if rate, left := load.Pace(now, s.Counts.Pending); rate > 0 && s.State == spec.StateLoading {
		p.paragraph("%.1f objects a second; about **%s** left.", rate, left)
	}
	p.paragraph("Signals: `pause`, `resume`, and `set_sessions` with `{\"sessions\": %d}`.", 2*load.Sessions)
}

func (p *page) rejects(groups []spec.RejectGroup) {
	var rows [][]string
	for _, group := range first(groups) {
		example := group.Examples[0]
		rows = append(rows, []string{fmt.Sprint(group.Count), code(cause.Heading(group)) + " " + code(group.Code+" "+group.Field), code(system.ShowKey(example.Key) + ": " + example.Text)})
	}
	p.table("Rejects", []string{"Objects", "Cause", "Example"}, rows)
}

func (p *page) valueCheck(check *spec.ValueCheck) {
	if check == nil {
		return
	}
	p.paragraph("Customizing: %s.", code(check.Note))
	var rows [][]string
	for _, u := range first(check.Unknown) {
		rows = append(rows, []string{code(explain.UnknownField(u)), code(explain.UnknownPlace(u)), explain.UnknownEffect(u), code(explain.UnknownValues(u))})
	}
	p.table("Values that the target lacks", []string{"Field", "Missing in", "Objects", "Values"}, rows)
	if more := len(check.Unknown) - len(rows); more > 0 {
		p.paragraph("`sapmigrate status` lists %s.", spec.Plural(more, "more field"))
	}
}

func (p *page) questions(suggestions []spec.Suggestion) {
	var rows [][]string
	for _, s := range suggestions {
		if s.Open() {
			rows = append(rows, []string{code(system.Qualified(s.Part, s.SourceField)), s.Transform.Type, code(s.Reason)})
		}
	}
	p.table("Open questions", []string{"Field", "Suggested", "Why"}, first(rows))
}

func (p *page) samples(samples []spec.Sample) {
	for _, sample := range samples {
		var rows [][]string
		for _, f := range first(sample.Fields) {
			rows = append(rows, []string{code(f.Row + " " + cmp.Or(f.SourceField, f.TargetField)), code(f.Source), code(f.Result)})
		}
		p.table("Sample "+code(system.ShowKey(sample.Key)), []string{"Field", "Source", "Result"}, rows)
	}
}

func first[T any](all []T) []T {
	const most = 15
	return all[:min(len(all), most)]
}

// Replication returns the page of a replication.
func Replication(s spec.Status) string { return render(func(p *page) { p.replication(s) }) }

func (p *page) replication(s spec.Status) {
	p.headline(s)
	if s.Replication == nil {
		return
	}
	r := s.Replication
	p.paragraph("From %s to %s", code(r.Source), code(r.Target))
	p.paragraph("%s.", r)
	for _, remark := range r.Remarks() {
		p.paragraph("%s", code(remark))
	}
}

// Wave returns the page of a wave.
func Wave(s spec.Status) string { return render(func(p *page) { p.wave(s) }) }

func (p *page) wave(s spec.Status) {
	p.headline(s)
	p.paragraph("%s", s.Counts)
	for _, sentence := range explain.WaveForecast(s) {
		p.paragraph("%s", sentence)
	}
	var waiting, rows [][]string
	for _, m := range s.Migrations {
		state := string(m.State)
		switch m.State {
		case spec.StateAwaitingApproval:
			waiting = append(waiting, []string{code(m.ID), fmt.Sprint(m.Counts.Pending), fmt.Sprint(m.Counts.Rejected), code(m.Plan)})
		case spec.StateDone:
			state = m.Headline()
		}
		rows = append(rows, []string{code(m.Name), code(state), code(strings.Join(m.DependsOn, ", ")), code(spec.Excerpt(cmp.Or(m.Error, m.Waiting)))})
	}
	p.table("Awaiting approval, each on its own page", []string{"Run", "To load", "Rejected", "Plan"}, waiting)
	p.table("Migrations", []string{"Migration", "State", "Depends on", "Note"}, rows)
	if r := s.Reconciliation; r != nil {
		own := explain.OwnControls(*r)
		p.exceptions("Exceptions of the wave", s.ID, &spec.Reconciliation{Controls: own})
		p.controls(own)
	}
	for _, m := range s.Migrations {
		if r := m.Reconciliation; r != nil {
			p.exceptions("Exceptions of "+code(m.Name), m.ID, r)
		}
	}
}
