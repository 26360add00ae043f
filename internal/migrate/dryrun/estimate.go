package dryrun

import (
	"context"
	"time"

	"github.com/sapmigrate/sapmigrate/spec"
)

// estimate gives the shortest time that the load can take, and says so: nothing that a dry run may call takes as long as an update.
func (d *dryRun) estimate(ctx context.Context, batches int) (spec.Estimate, error) {
	units := d.preview.totals.Counts.Pending
	if d.traits.TakesBatches {
		units = batches
	}
	var perUnit time.Duration
	basis := "based on the test runs; it takes longer if saving is slow"
	if tested := d.tester.accepted.Load(); tested > 0 {
		perUnit = time.Duration(d.tester.took.Load() / tested)
	} else {
		const callAndCommit = 2
		began := time.Now()
		if _, err := d.target.Identity(ctx); err != nil {
			return spec.Estimate{}, err
		}
		perUnit, basis = callAndCommit*time.Since(began), "based only on the response time of the network, so expect it to take longer"
	}
	total := perUnit * time.Duration(units) / time.Duration(max(1, min(d.def.Sessions, batches)))
	return spec.Estimate{Duration: spec.Duration((total + time.Second - 1).Truncate(time.Second)), Basis: basis}, nil
}
