package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestAcceptReleaseAndAdoptLeadFromRedToGreen(t *testing.T) {
	const id = "business-partner-central.default"
	s := newSandbox(t, 2, sim.Options{})
	s.defineBarePartners()
	d := s.dev()
	s.requireClean(d.migrate("business-partner-central.yaml"), spec.Counts{Selected: 4, Loaded: 4})
	signed := func(args ...string) []string { return append(args, "--by", "the test", "--reason", "a test") }
	s.change(s.ecc, "KNA1", sim.Row{"KUNNR": "0000100001"}, sim.Row{"NAME2": "changed"})
	_, err := s.s4.Delete("BUT000", sim.Row{"BPEXT": "C0000100002"})
	require.NoError(t, err)
	require.False(t, d.migrate("business-partner-central.yaml").Clean())

	assert.Contains(t, s.exits(exitUsage, "accept", id, "C0000100001").stderr.String(), "--by and --reason")
	assert.Contains(t, s.exits(exitUsage, signed("release", id, "--all", "control")...).stderr.String(), "missing, different, stale, orphaned")
	assert.Contains(t, s.exits(exitNotClean, signed("release", id, "C0000100001")...).stdout.String(), "Not released: C0000100001: the target still has it")
	// Excel saves a column like this.
	s.write("keys.txt", "\ufeffC0000100001 \r\n\r\n")
	accepted := document[resolveResult](s.succeed(signed("accept", id, "--keys", "keys.txt", "--json")...))
	assert.Equal(t, []string{"C0000100001"}, accepted.Reconciliation.Accepted.Examples)
	assert.Contains(t, s.succeed(signed("release", id, "--all", "missing")...).stdout.String(), "Released by the test: 1")
	s.exits(exitNotClean, "reconcile", id)

	s.requireClean(d.migrate("business-partner-central.yaml"), spec.Counts{Selected: 4, Loaded: 1, Skipped: 3})
	s.requirePartnersOnce(4)

	s.exits(exitNotClean, "run", "business-partner-central.yaml", "--cycle", "other", "--dry-run")
	adopted := document[resolveResult](s.exits(exitNotClean, signed("adopt", "business-partner-central.other", "--all", "already_in_target", "--json")...))
	assert.Equal(t, spec.Counts{Selected: 4, Skipped: 3, Rejected: 1}, adopted.Counts)
	require.Len(t, adopted.Refused, 1)
	assert.Contains(t, adopted.Refused[0].Text, "NAME_ORG2")
}
