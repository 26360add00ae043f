package terminal

import (
	"strings"

	"github.com/sapmigrate/sapmigrate/spec"
)

// leftOut points out the rows of a table that may be lost by mistake.
func (out Printer) leftOut(table spec.TableCount) {
	if table.NotCounted != "" {
		out.detailf("  Left-out rows are not counted: %s", table.NotCounted)
	}
	if table.Dropped > 0 {
		var keys []string
		for _, row := range table.Examples[:min(table.Dropped, len(table.Examples))] {
			keys = append(keys, row.Key)
		}
		out.detailf("  %d dropped by the SQL, such as %s. `sapmigrate left-out` lists all", table.Dropped, strings.Join(keys, ", "))
	}
	if table.NotSelected > 0 {
		out.detailf("  %d whose object is not selected", table.NotSelected)
	}
}
