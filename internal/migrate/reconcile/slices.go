package reconcile

import (
	"context"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// recallOtherSlices takes over what is known to be wrong with the objects that this plan cannot compare, so that
// a run with other filters does not turn the cycle green. The reconciliation before this one has done the same.
func (r *reconciler) recallOtherSlices(ctx context.Context) error {
	earlier := map[system.Key]spec.Finding{}
	if r.before != nil && len(r.Plan.OtherSlices) > 0 {
		findings, err := r.Section.Findings(ctx, r.before.Number)
		if err != nil {
			return err
		}
		for _, finding := range findings {
			if finding.Kind != spec.FindingControl && finding.Kind != spec.FindingReference {
				earlier[system.Key(finding.Key)] = finding
			}
		}
	}
	others := &r.result.OtherSlices
	return r.Plan.EachOfOtherSlices(func(keys []system.Key) error {
		entries, err := r.Section.Entries(ctx, keys)
		if err != nil {
			return err
		}
		var findings []spec.Finding
		for _, entry := range entries {
			if entry.State == ledger.InDoubt {
				r.result.InDoubt.Add(string(entry.Key), r.result.examples)
			}
			if entry.Saved == nil {
				continue
			}
			others.NotCompared++
			finding, found := earlier[entry.Key]
			if !found || entry.Saved.Run > r.before.Run {
				continue
			}
			finding.OtherSlice, finding.Accepted = true, r.acceptances[finding.Fingerprint]
			if finding.Accepted {
				others.Accepted++
			} else {
				others.Open.Add(finding.Key, r.result.examples)
			}
			findings = append(findings, finding)
		}
		return r.Section.KeepFindings(ctx, r.number, findings)
	})
}
