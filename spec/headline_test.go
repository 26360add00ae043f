package spec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sapmigrate/sapmigrate/spec"
)

func reconciled(outcome spec.Outcome, r spec.Reconciliation) spec.Status {
	return spec.Status{Name: "orders", Cycle: "mock1", Status: outcome, Load: &spec.Load{}, Reconciliation: &r}
}

var tied = []spec.ControlResult{{Name: "open items", Status: spec.Match}}

func TestAHeadlineClaimsNoMoreThanWasChecked(t *testing.T) {
	for expected, status := range map[string]spec.Status{
		"completed, reconciliation match":                            reconciled(spec.Completed, spec.Reconciliation{Status: spec.Match, Controls: tied}),
		"completed, reconciliation match (completeness not checked)": reconciled(spec.Completed, spec.Reconciliation{Status: spec.Match}),
		"completed, reconciliation match (3 exceptions accepted; staged, not loaded)": reconciled(spec.Completed, spec.Reconciliation{
			Status: spec.Match, Controls: tied, Staged: true, Accepted: spec.Keys{Count: 2}, AcceptedOrphans: spec.Keys{Count: 1},
		}),
		"completed, reconciliation match (4 exceptions accepted; 1 object not in the target; 5 objects of other slices not compared)": reconciled(spec.Completed, spec.Reconciliation{
			Status: spec.Match, Controls: tied, Accepted: spec.Keys{Count: 1}, AcceptedMissing: 1, AcceptedReferences: 2, OtherSlices: spec.OtherSlices{NotCompared: 5, Accepted: 1},
		}),
		"completed, reconciliation match (functions must follow)": reconciled(spec.Completed, spec.Reconciliation{Status: spec.Match, Controls: tied, FollowedBy: "functions"}),
		"cancelled, nothing loaded":                               reconciled(spec.Cancelled, spec.Reconciliation{Status: spec.NothingLoaded}),
		"completed, not reconciled":                               {Cycle: "mock1", Status: spec.Completed},
		"declined":                                                {Cycle: "mock1", Status: spec.Declined},
		"completed":                                               {Status: spec.Completed, Replication: &spec.Replicated{}},
	} {
		assert.Equal(t, expected, status.Headline())
		assert.Equal(t, expected, status.Abridged().Headline())
	}
}

func TestAWaveMatchesOnlyIfEachMigrationDoes(t *testing.T) {
	checked := reconciled(spec.Completed, spec.Reconciliation{Status: spec.Match, Compared: 2, Matched: 2, Controls: tied})
	staged := reconciled(spec.Completed, spec.Reconciliation{Status: spec.Match, Compared: 1, Accepted: spec.Keys{Count: 1}, Staged: true})
	stale := reconciled(spec.Completed, spec.Reconciliation{
		Status: spec.Mismatch, Compared: 1, Stale: spec.Stale{Keys: spec.Keys{Count: 1}, SourceChanged: 1}, Orphaned: spec.Keys{Count: 2}, Controls: tied,
	})
	empty, held := reconciled(spec.Cancelled, spec.Reconciliation{Status: spec.NothingLoaded}), spec.Status{Status: spec.Held}
	followedBy := func(name string) spec.Status {
		return reconciled(spec.Completed, spec.Reconciliation{Status: spec.Match, Controls: tied, FollowedBy: name})
	}

	for expected, migrations := range map[string][]spec.Status{
		"match":                         {checked, followedBy(checked.Name)},
		"match (functions must follow)": {checked, followedBy("functions")},
		"match (1 exception accepted; staged, not loaded; completeness not checked)": {checked, staged},
		"partial":                            {checked, stale},
		"partial (completeness not checked)": {checked, held},
		"mismatch":                           {stale},
		"nothing loaded":                     {empty, held},
	} {
		assert.Equal(t, expected, spec.WaveReconciliation(migrations).Headline())
	}
	assert.Nil(t, spec.WaveReconciliation([]spec.Status{held}))
	sum := spec.WaveReconciliation([]spec.Status{stale, stale})
	assert.Equal(t, []int{2, 2, 4}, []int{sum.Stale.Count, sum.Stale.SourceChanged, sum.Orphaned.Count})
}
