package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
)

// Records returns the records of a migration in one cycle, whatever their ids and targets, oldest first.
func (l *Ledger) Records(ctx context.Context, migration, cycle string) ([]Record, error) {
	records, err := collect(ctx, l.db, scanJSON[Record], `SELECT record FROM records WHERE name = $1 ORDER BY started, run_id`, migration)
	return slices.DeleteFunc(records, func(r Record) bool { return r.Status.Cycle != cycle || len(r.Status.Migrations) > 0 }), l.explain(err)
}

// ApprovedPlan is a plan that has begun to load. Its corrections are not masked.
type ApprovedPlan struct {
	Plan string
	Approval
}

// ApprovedPlans returns the section's, oldest first.
func (s *Section) ApprovedPlans(ctx context.Context) ([]ApprovedPlan, error) {
	plans, err := collect(ctx, s.db, func(rows *sql.Rows) (ApprovedPlan, error) {
		var plan ApprovedPlan
		var approval []byte
		if err := rows.Scan(&plan.Plan, &approval); err != nil {
			return plan, err
		}
		err := json.Unmarshal(approval, &plan.Approval)
		return plan, err
	}, `SELECT plan, approval FROM runs WHERE book = $1 ORDER BY number`, s.id)
	return slices.DeleteFunc(plans, func(plan ApprovedPlan) bool { return plan.WorkflowID == "" }), s.explain(err)
}

// Decided returns the entries that have a person's decision on a doubt.
func (s *Section) Decided(ctx context.Context) ([]*Entry, error) {
	entries, err := readEntries(ctx, s.db, selectEntries+`objects WHERE book = $1 AND entry LIKE '%"rulings":%' ORDER BY key`, s.id)
	return entries, s.explain(err)
}
