package terminal

import (
	"cmp"
	"strconv"
	"time"

	"github.com/sapmigrate/sapmigrate/spec"
)

// Reconciliation writes the result of step 6.
func (c Printer) Reconciliation(r *spec.Reconciliation) {
	c.Linef("Step 6, reconciliation: %s", r.Status)
	c.detailf("%s", cmp.Or(r.Note, strconv.Itoa(r.Matched)+" of "+spec.Plural(r.Compared, "object")+" read back and found once and equal"))
	c.keys("Missing", r.Missing)
	c.keys("Different", r.Different)
	c.keys("Duplicated", r.Duplicated)
	c.keys("In doubt", r.InDoubt)
	c.keys("With a commit that was never seen to land, and still could", r.Unanswered)
	for _, difference := range r.Differences {
		c.detailf(indent+"%s: %s", difference.Key, difference)
	}
	var rows [][]string
	for _, table := range r.Tables {
		rows = append(rows, []string{table.Table, "rows", strconv.Itoa(table.Expected), strconv.Itoa(table.Found)})
	}
	for _, total := range r.Totals {
		rows = append(rows, []string{total.Table + "-" + total.Field, cmp.Or(total.Currency, "as stored"), total.Expected, total.Found})
	}
	if len(rows) > 0 {
		c.table(indent, []string{"TOTAL", "IN", "SENT", "FOUND"}, rows)
	}
}

func (c Printer) load(s spec.Status) {
	load := s.Load
	c.detailf("%d of %d batches done in %s", load.BatchesDone, load.Batches, load.EndedAt.Sub(load.StartedAt).Round(100*time.Millisecond))
	if s.Counts.Rejected > s.Preview.Counts.Rejected {
		c.rejects(s.Rejects)
	}
}

// verdict never shows a run's status without its reconciliation: each is misleading alone.
func (c Printer) verdict(s spec.Status) {
	if s.Error != "" {
		c.Linef("Error: %s", s.Error)
	}
	switch {
	case s.Reconciliation != nil:
		c.Linef("Run %s: %s, reconciliation %s", s.ID, s.Status, s.Reconciliation.Status)
	case s.Load != nil:
		c.Linef("Run %s: %s, not reconciled", s.ID, s.Status)
	default:
		c.Linef("Run %s: %s", s.ID, s.Status)
	}
	if r := s.Replication; r != nil {
		c.detailf("from %s to %s", r.Source, r.Target)
		for _, line := range append([]string{r.String()}, r.Remarks()...) {
			c.detailf("%s", line)
		}
	}
	if s.Plan != "" || s.Migrations != nil {
		c.detailf("%s", s.Counts)
	}
	if s.Migrations != nil {
		return
	}
	if s.Counts.Rejected > 0 {
		c.detailf("To work off the rejects: sapmigrate rejects %s --out rejects.xlsx", s.ID)
	}
	if s.Counts.InDoubt > 0 {
		c.detailf("To decide on the objects in doubt: sapmigrate doubts %s", s.ID)
	}
}

// Runs writes a list of runs.
func (c Printer) Runs(runs []spec.Summary) {
	rows := make([][]string, len(runs))
	for i, run := range runs {
		rows[i] = []string{
			run.ID, run.StartedAt.Local().Format(time.DateTime), string(run.State), string(run.Status), string(run.Agreement), run.Plan,
			strconv.Itoa(run.Counts.Selected), strconv.Itoa(run.Counts.Loaded), strconv.Itoa(run.Counts.Rejected), run.RunID,
		}
	}
	c.Table([]string{"ID", "STARTED", "STATE", "STATUS", "RECONCILIATION", "PLAN", "SELECTED", "LOADED", "REJECTED", "RUN"}, rows)
}
