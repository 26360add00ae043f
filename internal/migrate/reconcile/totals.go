package reconcile

import (
	"context"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/control"
	"github.com/sapmigrate/sapmigrate/spec"
)

// checkControls completes the result with the definition's controls, and with their totals.
func (r *reconciler) checkControls(ctx context.Context) error {
	if len(r.Plan.Definition.Controls) == 0 {
		return nil
	}
	report, err := control.Reconcile(ctx, control.Loaded{
		Plan: r.Plan, Section: r.Section, Systems: r.Systems, Target: r.Target,
		NotArrived: r.notArrived, AcceptedObjects: r.acceptedObjects, Acceptances: r.acceptances,
	})
	if err != nil {
		return err
	}
	r.result.Controls, r.result.Totals = report.Results, report.Totals
	return report.Keep(ctx, r.Section, r.number)
}

// countRows adds an object to the rows of each table, unless its rows are not known.
func (r *result) countRows(o *object) {
	for p, part := range o.layout.Parts {
		if o.rows == nil || len(part.StoredColumns()) == 0 {
			continue
		}
		at := slices.IndexFunc(r.Tables, func(rows spec.TableRows) bool { return rows.Table == part.Table })
		if at < 0 {
			at, r.Tables = len(r.Tables), append(r.Tables, spec.TableRows{Table: part.Table})
		}
		r.Tables[at].Expected += len(o.rows[p])
		for _, found := range o.copies {
			r.Tables[at].Found += len(found.Rows[p])
		}
	}
}
