package dryrun

import (
	"context"
	"time"

	"github.com/sapmigrate/sapmigrate/spec"
)

// estimate is a floor, and says so: nothing that a dry run may call takes as long as an update.
func (d *dryRun) estimate(ctx context.Context, batches int) (spec.Estimate, error) {
	units := d.preview.totals.Counts.Pending
	if d.traits.TakesBatches {
		units = batches
	}
	var perUnit time.Duration
	basis := "going by the test runs, and more where saving is slow"
	if tested := d.tester.accepted.Load(); tested > 0 {
		perUnit = time.Duration(d.tester.took.Load() / tested)
	} else {
		const callAndCommit = 2
		began := time.Now()
		if _, err := d.target.Identity(ctx); err != nil {
			return spec.Estimate{}, err
		}
		perUnit, basis = callAndCommit*time.Since(began), "going by the network's round trip alone, so expect more"
	}
	total := perUnit * time.Duration(units) / time.Duration(max(1, min(d.def.Sessions, batches)))
	return spec.Estimate{Duration: spec.Duration((total + time.Second - 1).Truncate(time.Second)), Basis: basis}, nil
}
