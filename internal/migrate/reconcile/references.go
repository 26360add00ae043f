package reconcile

import (
	"context"

	"github.com/sapmigrate/sapmigrate/internal/migrate/lookup"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// checkReferences finds the keys in the plan that no longer mean what xref has found. The target
// may hold exactly what the plan says, and still have another partner in an order.
func (r *reconciler) checkReferences(ctx context.Context) error {
	if r.result.Compared == 0 {
		return nil
	}
	return r.Plan.EachLostReference(ctx, r.Section.Ledger, r.Systems, func(migration string, lost []lookup.Lost) error {
		findings := make([]spec.Finding, len(lost))
		for i, object := range lost {
			key := migration + ":" + string(object.Key)
			finding := spec.Finding{Kind: spec.FindingReference, Key: key, Fingerprint: system.ShortHash(string(spec.FindingReference), key, object.State)}
			finding.Differences = []spec.Difference{{Key: key, Table: migration, Expected: "the object that the plan refers to", Found: object.Text}}
			finding.Accepted = r.acceptances[finding.Fingerprint]
			if finding.Accepted {
				r.result.AcceptedReferences++
			} else {
				r.result.LostReferences.Add(key, r.result.examples)
			}
			findings[i] = finding
		}
		return r.Section.KeepFindings(ctx, r.number, findings)
	})
}
