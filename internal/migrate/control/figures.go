package control

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/cockroachdb/apd/v3"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// line identifies one bridge of a control.
type line struct {
	// Group joins the values of the columns to group by.
	Group system.Key `json:"g,omitempty"`
	// Measure is zero for the count of rows. The sums count from one.
	Measure int    `json:"m,omitempty"`
	Unit    string `json:"u,omitempty"`
}

func (l line) compare(other line) int {
	return cmp.Or(cmp.Compare(l.Group, other.Group), cmp.Compare(l.Measure, other.Measure), cmp.Compare(l.Unit, other.Unit))
}

// figures holds counts and sums. A line that it does not have is zero.
type figures map[line]*apd.Decimal

func addTo(total, value *apd.Decimal) {
	// The base context never rounds, and no number of a table reaches its limits.
	_, _ = apd.BaseContext.Add(total, total, value)
}

func (f figures) add(at line, value *apd.Decimal) {
	if f[at] == nil {
		f[at] = new(apd.Decimal)
	}
	addTo(f[at], value)
}

func (f figures) addAll(other figures) {
	for at, value := range other {
		f.add(at, value)
	}
}

// rows is the count over all groups.
func (f figures) rows() *apd.Decimal {
	count := new(apd.Decimal)
	for at, value := range f {
		if at.Measure == 0 {
			addTo(count, value)
		}
	}
	return count
}

// minus returns the lines in which f differs from other.
func (f figures) minus(other figures) figures {
	difference := figures{}
	difference.addAll(f)
	for at, value := range other {
		difference.add(at, new(apd.Decimal).Neg(value))
	}
	maps.DeleteFunc(difference, func(_ line, value *apd.Decimal) bool { return value.IsZero() })
	return difference
}

// frozenLine is a figure in a plan's file.
type frozenLine struct {
	line
	Value *apd.Decimal `json:"v"`
}

// MarshalJSON sorts the lines, so that the same data gives the same digest.
func (f figures) MarshalJSON() ([]byte, error) {
	lines := make([]frozenLine, 0, len(f))
	for _, at := range slices.SortedFunc(maps.Keys(f), line.compare) {
		lines = append(lines, frozenLine{line: at, Value: f[at]})
	}
	return json.Marshal(lines)
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (f *figures) UnmarshalJSON(encoded []byte) error {
	var lines []frozenLine
	err := json.Unmarshal(encoded, &lines)
	*f = make(figures, len(lines))
	for _, frozen := range lines {
		(*f)[frozen.line] = frozen.Value
	}
	return err
}

// exact writes a number in the same way whatever its scale.
func exact(value *apd.Decimal) string {
	var reduced apd.Decimal
	reduced.Reduce(value)
	return reduced.Text('f')
}
