package runpage

import (
	"fmt"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/present/explain"
	"github.com/sapmigrate/sapmigrate/spec"
)

func (p *page) reconciliation(id string, r *spec.Reconciliation) {
	p.paragraph("Reconciliation: %s.", explain.Compared(*r))
	p.exceptions("Exceptions", id, r)
	p.controls(r.Controls)
	var rows [][]string
	for _, difference := range first(r.Differences) {
		rows = append(rows, []string{code(system.ShowKey(difference.Key)), code(difference.String())})
	}
	p.table("Differences", []string{"Key", "Difference"}, rows)
}

func (p *page) exceptions(title, id string, r *spec.Reconciliation) {
	var rows [][]string
	for _, e := range explain.Exceptions(id, *r) {
		rows = append(rows, []string{strings.TrimSuffix(e.Label+": "+e.Detail, ": "), fmt.Sprint(e.Count), code(strings.Join(first(system.ShowKeys(e.Keys)), ", ")), code(e.Advice)})
	}
	for _, control := range explain.Untied(r.Controls) {
		rows = append(rows, []string{"Control " + code(control.Name) + " does not tie", fmt.Sprint(control.Unexplained), "", code(explain.ControlAdvice(id))})
	}
	p.table(title, []string{"Kind", "Count", "Examples", "What to do"}, rows)
}

// controls draws the bridge of each control.
func (p *page) controls(controls []spec.ControlResult) {
	for _, control := range controls {
		p.paragraph("**Control** %s: %s", code(control.Name), code(explain.Control(control)))
		bridges := explain.Bridges(control)
		var rows [][]string
		for _, line := range first(bridges.Lines) {
			row := []string{code(line.Group) + " " + line.Remark, code(line.Measure)}
			for _, figure := range line.Figures {
				row = append(row, code(figure))
			}
			rows = append(rows, row)
		}
		title := "Bridge"
		if all := len(control.Totals) + control.Unexplained; len(rows) < all {
			title = fmt.Sprintf("Bridge, the first %d of %d lines", len(rows), all)
		}
		p.table(title, append([]string{"Group", "Count or real amount"}, bridges.Steps...), rows)
	}
}

// plannedControls draws the preview's bridges, but for those that are already next to the request for approval.
func (p *page) plannedControls(s spec.Status) {
	if len(s.Preview.Controls) == 0 {
		p.paragraph("Completeness is not checked, because the definition has no controls.")
	}
	for _, control := range s.Preview.Controls {
		if control.Status == spec.Match || s.State != spec.StateAwaitingApproval {
			p.controls([]spec.ControlResult{control})
		}
	}
}
