package migrationtest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/load"
	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestTheDigestFollowsDataDefinitionAndTargetAlone(t *testing.T) {
	l := newLandscape(t, 6)
	digest := func(def spec.Definition) string { return l.dryRun(def).plan.Digest() }
	first, preview := digest(l.materials()), l.materials()
	preview.DryRun = true
	assert.Equal(t, first, digest(preview), "the classic reader returns rows in a new order each time")

	otherCycle := l.materials()
	otherCycle.Cycle = "mock2"
	assert.NotEqual(t, first, digest(otherCycle))

	l.replaceTarget(sim.Options{Kind: "s4", SystemID: "PRD"})
	onOtherTarget := digest(l.materials())
	assert.NotEqual(t, first, onOtherTarget)

	l.update(l.ecc, "MAKT", sim.Row{"MATNR": secondMaterial, "SPRAS": "D"}, sim.Row{"MAKTX": "Anders"})
	assert.NotEqual(t, onOtherTarget, digest(l.materials()))
}

func TestASourceChangeAfterTheDryRunIsNotLoaded(t *testing.T) {
	l := newLandscape(t, 3)
	approved := l.ecc.Rows("ZRATES")
	r := l.dryRun(l.rates())
	l.update(l.ecc, "ZRATES", nil, sim.Row{"AMOUNT": "1.00"})
	l.put(l.ecc, "ZRATES", sim.Row{"RATE_ID": "99"})
	requireMatch(t, r.complete(), spec.Counts{Loaded: 3})
	assert.Equal(t, approved, l.s4.Rows("ZRATES"))
}

func TestATamperedPlanLoadsNothing(t *testing.T) {
	l := newLandscape(t, 3)
	r := l.dryRun(l.rates()).approve()
	tamper := func(hash, from, to string) {
		runID, _, _ := strings.Cut(r.plan.ID, ".")
		file := "plans/" + runID + "/" + hash + ".json"
		content, err := l.env.Store.Read(file)
		require.NoError(t, err)
		require.Contains(t, string(content), from)
		require.NoError(t, l.env.Store.Write(file, []byte(strings.Replace(string(content), from, to, 1))))
	}

	tamper(string(r.plan.Batches[0].Objects), "EUR", "USD")
	err := r.attempt()
	require.ErrorContains(t, err, "has changed since it was frozen")
	assert.True(t, fault.IsPermanent(err))
	assert.Zero(t, l.s4.Calls("Z_LOAD_ZRATES"))

	_, manifest, _ := strings.Cut(r.plan.ID, ".")
	tamper(manifest, "S4H", "PRD")
	_, err = plan.Open(l.env.Store, r.plan.ID)
	require.ErrorContains(t, err, "has changed since it was frozen")
}

func TestAPlanRefusesATargetThatHasChangedSinceTheDryRun(t *testing.T) {
	l := newLandscape(t, 0)
	l.items(field("TEXT", "CHAR", 20))
	r := l.dryRun(l.define(itemsYAML))

	l.defineItems(l.s4, field("TEXT", "CHAR", 10))
	target, err := r.plan.Connect(t.Context(), l.env.Systems())
	require.NoError(t, err)
	_, err = load.Prepare(t.Context(), r.plan, target)
	require.ErrorContains(t, err, "ROWS-TEXT of Z_LOAD_ZITEMS was CHAR 20 at the dry run and is CHAR 10 now")

	l.replaceTarget(sim.Options{Kind: "s4", SystemID: "PRD"})
	_, err = r.plan.Connect(t.Context(), l.env.Systems())
	require.ErrorContains(t, err, "the plan was made for s4 (S4H client 100), but this worker has s4 (PRD client 100)")
}
