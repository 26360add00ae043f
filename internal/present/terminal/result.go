package terminal

import (
	"strconv"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/present/explain"
	"github.com/sapmigrate/sapmigrate/spec"
)

func (out Printer) load(s spec.Status) {
	load := s.Load
	out.detailf("%d of %d batches done in %s", load.BatchesDone, load.Batches, load.EndedAt.Sub(load.StartedAt).Round(100*time.Millisecond))
	if s.Counts.Rejected > s.Preview.Counts.Rejected {
		out.rejects(s.Rejects)
	}
}

func (out Printer) verdict(s spec.Status) {
	if s.Error != "" {
		out.Linef("Error: %s", s.Error)
	}
	if c := s.Cancellation; c != nil {
		out.Linef("Cancelled by %s%s", c.By, inParentheses(c.Reason))
	}
	out.Linef("Run %s: %s", s.ID, s.Headline())
	if r := s.Replication; r != nil {
		out.detailf("from %s to %s", r.Source, r.Target)
		for _, line := range append([]string{r.String()}, r.Remarks()...) {
			out.detailf("%s", line)
		}
	}
	if s.Plan != "" || s.Migrations != nil {
		out.detailf("%s", s.CountsText())
	}
	for _, sentence := range explain.SharedObjects(s) {
		out.detailf("%s", sentence)
	}
	if r := s.Reconciliation; r != nil && r.Undone != nil && r.Undone.Released > 0 {
		out.detailf("The next run of %s sends the released objects again", s.Undoes)
	}
	if s.Counts.Rejected > 0 && s.Undoes != "" {
		out.detailf("%s", explain.UndoRejectAdvice)
	} else if s.Counts.Rejected > 0 {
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
		agreement := ""
		if run.Agreement != "" {
			agreement = run.Qualify(run.Agreement)
		}
		rows[i] = []string{
			run.ID, run.StartedAt.Local().Format(time.DateTime), string(run.State), string(run.Status), agreement, run.Plan,
			strconv.Itoa(run.Counts.Selected), strconv.Itoa(run.Counts.Loaded), strconv.Itoa(run.Counts.Rejected), run.RunID,
		}
	}
	out.Table([]string{"ID", "STARTED", "STATE", "STATUS", "RECONCILIATION", "PLAN", "SELECTED", "LOADED", "REJECTED", "RUN"}, rows)
}
