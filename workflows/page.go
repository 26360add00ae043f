package workflows

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// longestPage is what Temporal allows for a run's details.
const longestPage = 20_000

// page is Markdown for the UI's half-width pane. What matters most comes first, and the rest may be cut.
type page struct{ text strings.Builder }

func (p *page) paragraph(format string, args ...any) {
	if paragraph := fmt.Sprintf(format, args...) + "\n\n"; p.text.Len()+len(paragraph) < longestPage {
		p.text.WriteString(paragraph)
	}
}

// table takes cells that are Markdown already.
func (p *page) table(title string, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	lines := []string{"| " + strings.Join(header, " | ") + " |", strings.Repeat("|---", len(header)) + "|"}
	for _, row := range rows {
		// A bar would end its cell, even within a code span.
		lines = append(lines, "| "+strings.ReplaceAll(strings.ReplaceAll(strings.Join(row, "\x00"), "|", "¦"), "\x00", " | ")+" |")
	}
	p.paragraph("**%s**\n\n%s", title, strings.Join(lines, "\n"))
}

// code keeps text from SAP or from a caller from being read as Markdown or HTML.
func code(text string) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' }), " ")
	if text == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + text + " " + fence
}

func (p *page) headline(s spec.Status) {
	headline := strings.ReplaceAll(string(s.State), "_", " ")
	if s.State == spec.StateDone {
		if headline = string(s.Status); s.Reconciliation != nil {
			headline += ", reconciliation " + string(s.Reconciliation.Status)
		}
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

const namePlaceholder = "YOUR NAME"

func approval(s spec.Status) string {
	return fmt.Sprintf(`{"plan": "%s", "by": "%s"}`, s.Plan, namePlaceholder)
}

func migrationPage(s spec.Status, now time.Time) string {
	var p page
	p.headline(s)
	preview := s.Preview
	if preview == nil {
		return p.text.String()
	}
	p.paragraph("From %s to %s, in cycle %s", code(preview.Source.String()), code(preview.Target.String()), code(s.Cycle))
	p.paragraph("%s", s.Counts)
	for _, warning := range preview.Warnings {
		p.paragraph("**Warning:** %s", code(warning))
	}
	if s.State == spec.StateAwaitingApproval {
		p.paragraph("The load will take about **%s**, %s. Test run: %s.", preview.Estimate.Duration.Std(), preview.Estimate.Basis, code(preview.TestRun.Note))
		p.paragraph("To load, send the signal `approve` with:\n\n```\n%s\n```", approval(s))
		p.paragraph("Add `\"not_before\": \"%s\"` to load later. To decline, send `reject` with the same.", now.UTC().Add(24*time.Hour).Format("2006-01-02T15:00:00Z"))
	} else if d := s.Decision; d != nil {
		p.paragraph("Plan %s was decided by %s at %s.", s.Plan, code(d.By), d.At.UTC().Format(time.RFC3339))
	}
	if s.Load != nil && s.Load.EndedAt.IsZero() {
		p.progress(s, now)
	}
	if r := s.Reconciliation; r != nil {
		p.reconciliation(r)
	}
	rejects := s.Rejects
	if rejects == nil {
		rejects = preview.Rejects
	}
	p.rejects(rejects)
	p.questions(s.Suggestions)
	p.samples(preview.Samples)
	return p.text.String()
}

func (p *page) progress(s spec.Status, now time.Time) {
	load, total := s.Load, s.Preview.Counts.Pending
	p.paragraph("**%d of %d objects**, in %d of %d batches, %d at a time.", total-s.Counts.Pending, total, load.BatchesDone, load.Batches, load.Sessions)
	if rate, left := load.Pace(now, s.Counts.Pending); rate > 0 && s.State == spec.StateLoading {
		p.paragraph("%.1f objects a second; about **%s** left.", rate, left)
	}
	p.paragraph("Signals: `pause`, `resume`, and `set_sessions` with `{\"sessions\": %d}`.", 2*load.Sessions)
}

func (p *page) reconciliation(r *spec.Reconciliation) {
	p.paragraph("Reconciliation: %d of %d found once and equal, %d missing, %d different, %d duplicated, %d in doubt.",
		r.Matched, r.Compared, r.Missing.Count, r.Different.Count, r.Duplicated.Count, r.InDoubt.Count)
	var rows [][]string
	for _, difference := range first(r.Differences) {
		rows = append(rows, []string{code(difference.Key), code(difference.String())})
	}
	p.table("Differences", []string{"Key", "Difference"}, rows)
}

func (p *page) rejects(groups []spec.RejectGroup) {
	var rows [][]string
	for _, group := range first(groups) {
		example := group.Examples[0]
		rows = append(rows, []string{fmt.Sprint(group.Count), code(group.Code + " " + group.Field), code(example.Key + ": " + example.Text)})
	}
	p.table("Rejects", []string{"Objects", "Cause", "Example"}, rows)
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
		p.table("Sample "+code(sample.Key), []string{"Field", "Source", "Result"}, rows)
	}
}

func first[T any](all []T) []T {
	const most = 15
	return all[:min(len(all), most)]
}

func replicationPage(s spec.Status) string {
	var p page
	if p.headline(s); s.Replication == nil {
		return p.text.String()
	}
	r := s.Replication
	p.paragraph("From %s to %s", code(r.Source), code(r.Target))
	p.paragraph("%s.", r)
	for _, remark := range r.Remarks() {
		p.paragraph("%s", code(remark))
	}
	return p.text.String()
}

func wavePage(s spec.Status) string {
	var p page
	p.headline(s)
	p.paragraph("%s", s.Counts)
	var waiting, rows [][]string
	for _, m := range s.Migrations {
		standing := string(m.State)
		switch m.State {
		case spec.StateAwaitingApproval:
			waiting = append(waiting, []string{code(m.ID), fmt.Sprint(m.Counts.Pending), fmt.Sprint(m.Counts.Rejected), code(m.Plan)})
		case spec.StateDone:
			if standing = string(m.Status); m.Reconciliation != nil {
				standing += ", " + string(m.Reconciliation.Status)
			}
		}
		rows = append(rows, []string{code(m.Name), code(standing), code(strings.Join(m.DependsOn, ", ")), code(spec.Excerpt(cmp.Or(m.Error, m.Waiting)))})
	}
	p.table("Awaiting approval, each on its own page", []string{"Run", "To load", "Rejected", "Plan"}, waiting)
	p.table("Migrations", []string{"Migration", "Stands at", "After", "Note"}, rows)
	return p.text.String()
}
