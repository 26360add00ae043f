package terminal

import (
	"cmp"
	"strconv"
	"time"

	"github.com/sapmigrate/sapmigrate/spec"
)

// Reconciliation writes the result of step 6.
func (out Printer) Reconciliation(r *spec.Reconciliation) {
	out.Linef("Step 6, reconciliation: %s", r.Status)
	out.detailf("%s", cmp.Or(r.Note, strconv.Itoa(r.Matched)+" of "+spec.Plural(r.Compared, "object")+" found in the target exactly once, and equal to the plan"))
	out.keys("Missing", r.Missing)
	out.keys("Different", r.Different)
	out.keys("Duplicated", r.Duplicated)
	out.keys("Stale", r.Stale.Keys)
	out.keys("Orphaned", r.Orphaned)
	out.keys("Accepted", r.Accepted)
	out.keys("In doubt", r.InDoubt)
	out.keys("Commit got no answer, and the target may still save it", r.Unanswered)
	for _, difference := range r.Differences {
		out.detailf(indent+"%s: %s", difference.Key, difference)
	}
	var rows [][]string
	for _, table := range r.Tables {
		rows = append(rows, []string{table.Table, "rows", strconv.Itoa(table.Expected), strconv.Itoa(table.Found)})
	}
	for _, total := range r.Totals {
		rows = append(rows, []string{total.Table + "-" + total.Field, cmp.Or(total.Currency, "as stored"), total.Expected, total.Found})
	}
	if len(rows) > 0 {
		out.table(indent, []string{"TOTAL", "UNIT", "SENT", "FOUND"}, rows)
	}
}

func (out Printer) load(s spec.Status) {
	load := s.Load
	out.detailf("%d of %d batches done in %s", load.BatchesDone, load.Batches, load.EndedAt.Sub(load.StartedAt).Round(100*time.Millisecond))
	if s.Counts.Rejected > s.Preview.Counts.Rejected {
		out.rejects(s.Rejects)
	}
}

// verdict never shows a run's status without its reconciliation: each is misleading alone.
func (out Printer) verdict(s spec.Status) {
	if s.Error != "" {
		out.Linef("Error: %s", s.Error)
	}
	switch {
	case s.Reconciliation != nil:
		out.Linef("Run %s: %s, reconciliation %s", s.ID, s.Status, s.Reconciliation.Status)
	case s.Load != nil:
		out.Linef("Run %s: %s, not reconciled", s.ID, s.Status)
	default:
		out.Linef("Run %s: %s", s.ID, s.Status)
	}
	if r := s.Replication; r != nil {
		out.detailf("from %s to %s", r.Source, r.Target)
		for _, line := range append([]string{r.String()}, r.Remarks()...) {
			out.detailf("%s", line)
		}
	}
	if s.Plan != "" || s.Migrations != nil {
		out.detailf("%s", s.Counts)
	}
	if s.Migrations != nil {
		return
	}
	if s.Counts.Rejected > 0 {
		out.detailf("To correct the rejects: sapmigrate rejects %s --out rejects.xlsx", s.ID)
	}
	if s.Counts.InDoubt > 0 {
		out.detailf("To decide on the objects in doubt: sapmigrate doubts %s", s.ID)
	}
}

// Runs writes a list of runs.
func (out Printer) Runs(runs []spec.Summary) {
	rows := make([][]string, len(runs))
	for i, run := range runs {
		rows[i] = []string{
			run.ID, run.StartedAt.Local().Format(time.DateTime), string(run.State), string(run.Status), string(run.Agreement), run.Plan,
			strconv.Itoa(run.Counts.Selected), strconv.Itoa(run.Counts.Loaded), strconv.Itoa(run.Counts.Rejected), run.RunID,
		}
	}
	out.Table([]string{"ID", "STARTED", "STATE", "STATUS", "RECONCILIATION", "PLAN", "SELECTED", "LOADED", "REJECTED", "RUN"}, rows)
}
