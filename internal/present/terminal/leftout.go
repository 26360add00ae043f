package terminal

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// tablesRead accounts for the rows of each table, and gives each reason for not counting only once.
func (out Printer) tablesRead(tables []spec.TableCount) {
	notCounted := map[string][]string{}
	for _, table := range tables {
		leftOut := ""
		if table.LeftOut != nil && *table.LeftOut > 0 {
			leftOut = fmt.Sprintf(", of which %d are left out by the SQL or the join", *table.LeftOut)
		}
		out.detailf("Read from %s: %s%s", table.Table, spec.Plural(table.Read, "row"), leftOut)
		out.leftOut(table)
		if table.NotCounted != "" {
			notCounted[table.NotCounted] = append(notCounted[table.NotCounted], table.Table)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(notCounted)) {
		out.detailf("Left-out rows are not counted for %s: %s", strings.Join(notCounted[reason], ", "), reason)
	}
}

// leftOut points out the rows of a table that may be lost by mistake.
func (out Printer) leftOut(table spec.TableCount) {
	if table.ReadBy != "" {
		out.detailf("  Read by %s. Other rows are not counted", table.ReadBy)
	}
	if dropped := table.Dropped; dropped != nil {
		out.detailf("  %d dropped by the SQL, such as %s. `sapmigrate left-out` lists all", dropped.Count, strings.Join(system.ShowKeys(*dropped), ", "))
	}
	if table.Added > 0 {
		out.detailf("  and %d added by corrections", table.Added)
	}
	if table.NotSelected > 0 {
		out.detailf("  %d whose object is not selected", table.NotSelected)
	}
}
