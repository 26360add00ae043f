package dryrun

import (
	"context"

	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

const codeMissingRow = "missing_row"

// checkRequiredRows sees each object with the rows that corrections have added and that it takes over from duplicates.
// An object that is rejected already gets this cause too, so that one round can correct both.
func (d *dryRun) checkRequiredRows(_ context.Context, candidates []*candidate) error {
	for _, c := range candidates {
		if (!isPending(c) && c.outcome != ledger.OutcomeRejected) || d.merges.duplicates[c.Object.Key] != nil {
			continue
		}
		for i, child := range d.def.Children {
			if child.Required && len(c.source.Rows[i+1]) == 0 {
				c.reject(spec.Message{Code: codeMissingRow, Field: child.Name, Text: "it has no row in " + child.Name +
					", and needs at least one. Add it in the source, or add a line to the rejects file with the object's key, the part " + child.Name + " and the row new"})
			}
		}
	}
	return nil
}
