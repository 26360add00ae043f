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
	isMasked := func(name string) bool { return slices.Contains(m.sources, name) || slices.Contains(m.targets, name) }
	words := identifier.FindAllString(strings.ToUpper(control.Source.SQL+" "+control.Target.SQL), -1)
	return isMasked(column) || (slices.ContainsFunc(words, isMasked) && !slices.Contains(m.shown, column))
}
