package terminal

import (
	"slices"
	"strconv"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/present/explain"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Reconciliation writes the result of step 6 of the run with an id.
func (out Printer) Reconciliation(id string, r *spec.Reconciliation) {
	out.Linef("Step 6, reconciliation: %s", r.Headline())
	out.detailf("%s", explain.Compared(*r))
	out.findings(id, r)
	var rows [][]string
	for _, table := range r.Tables {
		rows = append(rows, []string{table.Table, "rows", strconv.Itoa(table.Expected), strconv.Itoa(table.Found)})
	}
	for _, total := range r.Totals {
		// The bridges below have the totals of controls.
		if len(r.Controls) == 0 {
			rows = append(rows, []string{total.Table + "-" + total.Field, explain.Unit(total), total.Expected, total.Found})
		}
	}
	if len(rows) > 0 && r.Status != spec.NothingLoaded {
		out.table(indent, []string{"TOTAL", "UNIT", "PLAN", "FOUND"}, rows)
	}
	out.reconciledControls(id, r.Controls)
}

func (out Printer) exceptions(id string, r *spec.Reconciliation) {
	for _, exception := range explain.Exceptions(id, *r) {
		out.keys(exception.Label, exception.Keys)
		for _, line := range []string{exception.Detail, exception.Advice} {
			if line != "" {
				out.detailf(indent+"%s", line)
			}
		}
	}
}

func (out Printer) reconciledControls(id string, controls []spec.ControlResult) {
	out.controls(controls)
	if len(explain.Untied(controls)) > 0 {
		out.detailf("%s", explain.ControlAdvice(id))
	}
}

// controls draws the bridge of each control.
func (out Printer) controls(controls []spec.ControlResult) {
	for _, control := range controls {
		name := control.Name
		if control.Migration != "" {
			name += " of " + control.Migration
		}
		out.detailf("Control %s: %s", name, explain.Control(control))
		bridges := explain.Bridges(control)
		var rows [][]string
		for _, line := range bridges.Lines {
			rows = append(rows, append(append([]string{line.Group, line.Measure}, line.Figures...), listFirst(system.ShowKeys(line.Objects), line.Objects.Count)+inParentheses(line.Remark)))
		}
		if len(rows) == 0 {
			continue
		}
		objects := ""
		if control.Unexplained > 0 {
			objects = "Objects"
		}
		out.table(indent+indent, append(append([]string{"Group", "Count or real amount"}, bridges.Steps...), objects), rows)
		if more := control.Unexplained - len(control.Groups); more > 0 {
			out.detailf(indent+"and %d more that do not tie", more)
		}
	}
}

// UntiedControls repeats, where a person is asked to decide, the controls that the plan does not tie with.
func (out Printer) UntiedControls(p *spec.Preview) {
	for _, control := range explain.Untied(p.Controls) {
		out.Linef("Before you decide: the control %s %s", control.Name, explain.Control(control))
	}
}

// WaveReconciliation writes the result of step 6 for a wave. Each finding stands under its migration, whose id resolves it.
func (out Printer) WaveReconciliation(id string, sum spec.Audit, migrations []spec.Status) {
	out.Linef("Step 6, reconciliation: %s", sum.Reconciliation.Headline())
	out.detailf("%s", explain.Compared(sum.Reconciliation))
	out.reconciledControls(id, explain.OwnControls(sum.Reconciliation))
	for _, m := range migrations {
		r := m.Reconciliation
		if r == nil {
			out.Linef("%s: not reconciled, because it ended as %s before its load%s", m.ID, m.Status, inParentheses(m.Error))
			continue
		}
		out.Linef("%s: %s", m.ID, r.Headline())
		out.detailf("%s", m.Counts)
		out.findings(m.ID, r)
		untied := slices.Clone(explain.Untied(r.Controls))
		for i := range untied {
			untied[i].Migration = m.Name
		}
		out.reconciledControls(m.ID, untied)
	}
	out.Linef("Run %s: %s", id, sum.Counts)
}

func (out Printer) findings(id string, r *spec.Reconciliation) {
	out.exceptions(id, r)
	for _, difference := range r.Differences {
		out.detailf(indent+"%s: %s", system.ShowKey(difference.Key), difference)
	}
}
