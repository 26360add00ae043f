package plan_test

import (
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
	"github.com/sapmigrate/sapmigrate/spec"
)

var itemsLayout = &system.Layout{Parts: []system.Part{{Table: "ZITEMS", Columns: []system.Column{{Input: "ROWS-TEXT", Stored: "TEXT"}}}}}

func newManifest(def spec.Definition) plan.Manifest {
	return plan.Manifest{Definition: def, Target: spec.Identity{SystemID: "S4H", Client: "100"}, Layout: itemsLayout}
}

func itemsDefinition() spec.Definition {
	return spec.Definition{Name: "items", Cycle: "default", BatchSize: 2, Sessions: 1}
}

// freeze writes a plan that sends an object for each key. Its text is the key.
func freeze(t *testing.T, manifest plan.Manifest, keys []string, held ...plan.Held) *plan.Plan {
	t.Helper()
	files, err := store.New(t.TempDir())
	require.NoError(t, err)
	writer := plan.NewWriter(files, "run", manifest)
	for _, key := range keys {
		writer.Send(system.Object{Key: system.Key(key), Rows: [][]system.Row{{{key}}}}, system.SourceObject{Key: system.Key(key)})
	}
	for _, object := range held {
		require.NoError(t, writer.Hold(object))
	}
	written, err := writer.Close()
	require.NoError(t, err)
	return written
}

func numbers(count int) []string {
	keys := make([]string, count)
	for i := range keys {
		keys[i] = strconv.Itoa(i)
	}
	return keys
}

func TestEveryObjectIsInOneBatchBesideItsSource(t *testing.T) {
	for name, c := range map[string]struct {
		takesBatches bool
		sizes        []int
	}{
		"table form": {true, []int{20, 20, 20, 7}},
		// The last batches are smaller, so that all sessions end together.
		"object form": {false, []int{20, 20, 13, 7, 5, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			def := itemsDefinition()
			def.BatchSize, def.Sessions = 20, 2
			manifest := newManifest(def)
			manifest.Protocol.TakesBatches = c.takesBatches
			frozen := freeze(t, manifest, numbers(67))
			var sizes []int
			var keys []string
			for batch := range frozen.Batches {
				objects, err := frozen.Objects(batch)
				require.NoError(t, err)
				sources, err := frozen.SourceObjects(batch)
				require.NoError(t, err)
				sizes = append(sizes, len(objects))
				for i, object := range objects {
					assert.Equal(t, object.Key, sources[i].Key)
					keys = append(keys, string(object.Key))
				}
			}
			assert.Equal(t, c.sizes, sizes)
			assert.Equal(t, numbers(67), keys)
			_, err := frozen.Objects(len(sizes))
			assert.True(t, fault.IsPermanent(err))
		})
	}
}

func TestTheDigestCoversAllThatIsApproved(t *testing.T) {
	digest := func(change func(*plan.Manifest), keys []string, held ...plan.Held) string {
		manifest := newManifest(itemsDefinition())
		change(&manifest)
		return freeze(t, manifest, keys, held...).Digest
	}
	unchanged := func(*plan.Manifest) {}
	approved := digest(unchanged, numbers(3))
	assert.Equal(t, approved, digest(func(m *plan.Manifest) { m.Definition.DryRun = true }, numbers(3)))
	for name, other := range map[string]string{
		"objects":    digest(unchanged, numbers(4)),
		"rejects":    digest(unchanged, numbers(3), plan.Held{Key: "X"}),
		"definition": digest(func(m *plan.Manifest) { m.Definition.Cycle = "mock2" }, numbers(3)),
		"system":     digest(func(m *plan.Manifest) { m.Target.SystemID = "PRD" }, numbers(3)),
		"client":     digest(func(m *plan.Manifest) { m.Target.Client = "200" }, numbers(3)),
		"layout":     digest(func(m *plan.Manifest) { m.Layout = &system.Layout{Parts: []system.Part{{Table: "ZOTHER"}}} }, numbers(3)),
	} {
		assert.NotEqual(t, approved, other, name)
	}
}

func TestEverySelectedObjectIsCountedOnceAsTheLedgerHasIt(t *testing.T) {
	ctx := t.Context()
	tooLong := []spec.Message{{Code: "too_long", Field: "TEXT", Text: "It is too long"}}
	frozen := freeze(t, newManifest(itemsDefinition()), []string{"loaded", "refused", "unanswered", "sending", "untouched"},
		plan.Held{Key: "earlier"}, plan.Held{Key: "unfit", Messages: tooLong, Source: &system.SourceObject{Key: "unfit"}})
	opened, err := ledger.Open(ctx, filepath.Join(t.TempDir(), "ledger.db"))
	require.NoError(t, err)
	defer opened.Close()
	section, err := frozen.Section(ctx, opened)
	require.NoError(t, err)
	var run ledger.RunNumber
	begin := func(planID string) {
		require.NoError(t, section.Activate(ctx, planID, frozen.Layout, ledger.Approval{}))
		run, err = section.RunOf(ctx, planID)
		require.NoError(t, err)
	}
	record := func(key system.Key, state ledger.State, messages ...spec.Message) {
		entries, err := section.Claim(ctx, run, []system.Key{key})
		require.NoError(t, err)
		entry := entries[0]
		if state == ledger.Loaded || state == ledger.Committing {
			entry.BeginCommit(ledger.Version{Run: run, Layout: frozen.Layout.ID, TargetKey: system.Row{string(key)}})
		}
		if state == ledger.Loaded {
			entry.MarkSaved(0)
		}
		entry.State, entry.Run, entry.Messages = state, run, messages
		require.NoError(t, section.Save(ctx, entry))
	}
	begin("an earlier plan")
	record("earlier", ledger.Loaded)
	begin(frozen.ID)
	record("loaded", ledger.Loaded)
	record("refused", ledger.Rejected, spec.Message{Code: "ZZ 001", Text: "Not allowed"})
	record("unanswered", ledger.Committing)
	record("sending", ledger.Sending)

	var totals plan.Totals
	var withSource []system.Key
	require.NoError(t, frozen.Account(ctx, section, run, func(items []plan.Item) error {
		for _, item := range items {
			totals.Add(item.Entry.Key, item.Outcome, item.Messages)
			if item.Source != nil {
				withSource = append(withSource, item.Source.Key)
			}
		}
		return nil
	}))

	assert.Equal(t, spec.Counts{Selected: 7, Loaded: 1, Skipped: 1, Rejected: 2, InDoubt: 1, Pending: 2}, totals.Counts)
	assert.Equal(t, []system.Key{"unfit", "refused"}, withSource, "a rejects file needs the source of every reject")
	assert.Equal(t, []spec.RejectGroup{
		{Code: "too_long", Field: "TEXT", Count: 1, Examples: []spec.Example{{Key: "unfit", Text: "It is too long"}}},
		{Code: "ZZ 001", Text: "Not allowed", Count: 1, Examples: []spec.Example{{Key: "refused", Text: "Not allowed"}}},
	}, totals.Rejects())
}

func TestARejectCountsOnceForEachOfItsCauses(t *testing.T) {
	name, city := spec.Message{Code: "too_long", Field: "NAME1"}, spec.Message{Code: "too_long", Field: "ORT01"}
	var totals plan.Totals
	totals.Add("both", ledger.OutcomeRejected, []spec.Message{name, city, name})
	for _, key := range numbers(4) {
		totals.Add(system.Key(key), ledger.OutcomeRejected, []spec.Message{city})
	}
	assert.Equal(t, spec.Counts{Selected: 5, Rejected: 5}, totals.Counts)
	assert.Equal(t, []spec.RejectGroup{
		{Code: "too_long", Field: "ORT01", Count: 5, Examples: []spec.Example{{Key: "both"}, {Key: "0"}, {Key: "1"}}},
		{Code: "too_long", Field: "NAME1", Count: 1, Examples: []spec.Example{{Key: "both"}}},
	}, totals.Rejects())
}
