package migrationtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/migrate/rejects"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// The fixture is a run in which A was loaded, B was corrected and loaded, and C was rejected.
var shortened = spec.Correction{Key: "B", Field: "NOTE", From: "rather long", To: "cut"}

func newFixtureLandscape(t *testing.T) *landscape {
	l := newLandscape(t, 0)
	l.defineItems(l.ecc, field("NOTE", "CHAR", 20))
	l.defineItems(l.s4, field("NOTE", "CHAR", 5))
	l.put(l.ecc, "ZITEMS", sim.Row{"ID": "A", "NOTE": "fits"}, sim.Row{"ID": "B", "NOTE": shortened.From}, sim.Row{"ID": "C", "NOTE": "far too long"})
	return l
}

func TestRecordFormat(t *testing.T) {
	folder := os.Getenv("RECORD_FORMAT")
	if folder == "" {
		t.Skip("make record-format runs this")
	}
	for _, name := range []string{"ledger.db", "store"} {
		require.NoError(t, os.RemoveAll(filepath.Join(folder, name)))
	}
	l := newFixtureLandscape(t)
	l.use(filepath.Join(folder, "ledger.db"), filepath.Join(folder, "store"))
	_, err := l.env.Storage(t.Context())
	require.NoError(t, err)
	r := l.dryRun(l.correct(l.define(itemsYAML), shortened))
	requireMatch(t, r.complete(), spec.Counts{Loaded: 2, Rejected: 1})
	require.NoError(t, os.WriteFile(filepath.Join(folder, "plan-id"), []byte(r.plan.ID), 0o644))
}

func TestALedgerAndAStoreOfFormat1OpenWhole(t *testing.T) {
	ctx, home := t.Context(), t.TempDir()
	require.NoError(t, os.CopyFS(home, os.DirFS("testdata/format1")))
	planID, err := os.ReadFile(filepath.Join(home, "plan-id"))
	require.NoError(t, err)
	l := newFixtureLandscape(t)
	l.put(l.s4, "ZITEMS", sim.Row{"ID": "A", "NOTE": "fits"}, sim.Row{"ID": "B", "NOTE": shortened.To})
	l.use(filepath.Join(home, "ledger.db"), filepath.Join(home, "store"))

	storage, err := l.env.Storage(ctx)
	require.NoError(t, err)
	label, err := os.ReadFile("testdata/format1/store/store.json")
	require.NoError(t, err)
	assert.Contains(t, string(label), storage.StoreID)
	frozen, section, err := l.env.Plan(ctx, string(planID))
	require.NoError(t, err)
	old := &run{landscape: l, plan: frozen, section: section}

	objects, err := frozen.Objects(0)
	require.NoError(t, err)
	assert.Equal(t, []system.Key{"A", "B"}, system.Keys(objects))
	assert.Equal(t, ledger.Loaded, old.entry("A").State)
	assert.Equal(t, objects[1].Rows, old.entry("B").Saved.Rows)

	var targetKeys []system.Row
	require.NoError(t, section.KeyMap(ctx, func(pair ledger.KeyPair) error {
		targetKeys = append(targetKeys, pair.Target)
		return nil
	}))
	assert.Equal(t, []system.Row{{"A"}, {"B"}}, targetKeys)

	approved, err := section.Corrections(ctx)
	require.NoError(t, err)
	assert.Equal(t, []spec.Correction{shortened}, approved)
	brought, err := plan.ReadCorrections(l.env.Store, frozen.Definition.Corrections)
	require.NoError(t, err)
	assert.Equal(t, approved, brought)
	assert.Contains(t, old.rejectsFile(rejects.CSV), "far too long")

	// The hashes of the old entries still fit the data, so a rerun finds nothing changed.
	rerun := l.dryRun(l.define(itemsYAML))
	assert.Zero(t, rerun.preview.Delta)
	requireMatch(t, rerun.complete(), spec.Counts{Skipped: 2, Rejected: 1})
}
