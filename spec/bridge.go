package spec

// ControlResult says whether one of a definition's controls ties.
type ControlResult struct {
	Name string `json:"name"`
	// Migration is set in a wave's reconciliation, for a control of one of its migrations.
	Migration string `json:"migration,omitempty"`
	// Status is Match if no group has an unexplained difference, and else Mismatch.
	Status Agreement `json:"status"`
	// Scope is the control's declared scope, if it has one.
	Scope string `json:"scope,omitempty"`
	// Note says what could not be checked.
	Note string `json:"note,omitempty"`
	// Totals holds a bridge over all groups, for the count and for each sum in each currency or unit.
	Totals []Bridge `json:"totals,omitempty"`
	// Unexplained counts the bridges of groups that do not tie, and Groups holds the first of them. The ledger has all groups.
	Unexplained int      `json:"unexplained"`
	Groups      []Bridge `json:"groups,omitempty"`
	// Accepted counts the bridges of groups whose difference a person has accepted.
	Accepted int `json:"accepted,omitempty"`
}

// MeasureCount is the Measure of a bridge that counts rows.
const MeasureCount = "count"

// Bridge leads from the source's total of one group to the target's. Its numbers are exact decimals, and its amounts are real ones:
//
//	Source − OutOfScope − Merged − Rejected − InDoubt − Pending + Corrected − Accepted − Unexplained = Target
type Bridge struct {
	Control string `json:"control"`
	// Group is like "BUKRS=1000 HKONT=0000400000". It is empty for a total.
	Group string `json:"group,omitempty"`
	// Measure is MeasureCount, or the name of the column that is summed.
	Measure string `json:"measure"`
	// Unit is the currency or the unit of measure of a sum, if it has one.
	Unit string `json:"unit,omitempty"`

	Source      string `json:"source"`
	OutOfScope  string `json:"out_of_scope"`
	Rejected    string `json:"rejected"`
	InDoubt     string `json:"in_doubt"`
	Pending     string `json:"pending"`
	Corrected   string `json:"corrected"`
	Accepted    string `json:"accepted"`
	Unexplained string `json:"unexplained"`
	Target      string `json:"target"`

	// Merged is what duplicates have, and their survivors do not take over. It is empty if that is zero.
	Merged string `json:"merged,omitempty"`

	// Objects names the source keys behind an unexplained difference, where the control knows them.
	Objects Keys `json:"objects,omitzero"`
}
