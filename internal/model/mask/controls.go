package mask

import (
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/spec"
)

// Hidden stands for a masked value.
const Hidden = hidden

// HidesColumn reports whether a column of a control may show a masked field. If the control's
// SQL reads one, that holds for every column that is not named like a target field without a mask.
func (m Mask) HidesColumn(control spec.ControlTotal, column string) bool {
	// A control has all names in capitals, and a service has not.
	among := func(names []string, name string) bool {
		return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
	}
	isMasked := func(name string) bool { return among(m.sources, name) || among(m.targets, name) }
	words := identifier.FindAllString(strings.ToUpper(control.Source.SQL+" "+control.Target.SQL), -1)
	return isMasked(column) || (slices.ContainsFunc(words, isMasked) && !among(m.shown, column))
}
