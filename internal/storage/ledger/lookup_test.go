package ledger_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// The tests of those who make these queries use SQLite. Here they meet PostgreSQL too.

func TestEarlierRunsAreFoundByTheirStart(t *testing.T) {
	ctx, l := t.Context(), openSection(t, newLedger(t), scope).Ledger
	start := time.Date(2026, 3, 7, 8, 0, 0, 0, time.UTC)
	for hour, status := range []spec.Status{
		{RunID: "first", ID: "mock1-orders", Name: "orders", PlanID: "first.1"},
		{RunID: "without-plan", ID: "mock2-orders", Name: "orders"},
		{RunID: "other", ID: "mock1-partners", Name: "partners", PlanID: "other.1"},
		{RunID: "last", ID: "mock1-orders", Name: "orders", PlanID: "last.1"},
	} {
		status.StartedAt = start.Add(time.Duration(hour) * time.Hour)
		require.NoError(t, l.Keep(ctx, ledger.Record{Status: status}))
	}
	lastStart := start.Add(3 * time.Hour)

	runs, err := l.RunsBefore(ctx, "orders", lastStart)
	require.NoError(t, err)
	assert.Equal(t, []string{"first"}, runs)
	for _, id := range []string{"mock1-orders", "first"} {
		record, err := l.RecordBefore(ctx, id, lastStart)
		require.NoError(t, err)
		assert.Equal(t, "first", record.Status.RunID)
	}
	_, err = l.RecordBefore(ctx, "mock1-orders", start)
	require.ErrorIs(t, err, ledger.ErrNoRecord)
}

func TestARunThatHasBegunToLoadIsUnrecordedUntilItsRecordIsKept(t *testing.T) {
	ctx, section := t.Context(), openSection(t, newLedger(t), scope)
	approval := ledger.Approval{WorkflowID: "mock1-orders"}
	require.NoError(t, section.Activate(ctx, "run.1", layout, approval))
	open, err := section.Unrecorded(ctx, "mock1-orders")
	require.NoError(t, err)
	assert.Equal(t, []ledger.Unrecorded{{RunID: "run", Approval: approval}}, open)

	require.NoError(t, section.Keep(ctx, ledger.Record{Status: spec.Status{RunID: "run", ID: "mock1-orders", PlanID: "run.1"}}))
	open, err = section.Unrecorded(ctx, "mock1-orders")
	require.NoError(t, err)
	assert.Empty(t, open)
}

func TestLoadedObjectsAreFoundByTheirOpenCommits(t *testing.T) {
	section := openSection(t, newLedger(t), scope)
	run := activate(t, section, "plan")
	entries := claim(t, section, run, "loaded", "late", "committing")
	markSaved(entries[0], run, "1")
	entries[1].BeginCommit(ledger.Version{Run: run, Layout: layout.ID})
	entries[1].BeginCommit(ledger.Version{Run: run, Layout: layout.ID})
	entries[1].MarkSaved(1)
	entries[2].BeginCommit(ledger.Version{Run: run, Layout: layout.ID})
	require.NoError(t, section.Save(t.Context(), entries...))

	found, err := section.LoadedWithOpenCommits(t.Context())
	require.NoError(t, err)
	require.Len(t, found, 1)
	assert.EqualValues(t, "late", found[0].Key)
}

func TestOnlySectionsWithObjectsAreThoseOfAMigration(t *testing.T) {
	file, otherClient := newLedger(t), scope
	otherClient.Client = "200"
	openSection(t, file, otherClient)
	section := openSection(t, file, scope)
	claim(t, section, activate(t, section, "plan"), "1")

	sections, err := section.SectionsOf(t.Context(), scope.Migration, scope.Cycle)
	require.NoError(t, err)
	require.Len(t, sections, 1)
	assert.Equal(t, scope, sections[0].Scope)
}

func TestAKeyIsShownAsWrittenUnlessTheSectionHasAnotherThatIsWrittenAlike(t *testing.T) {
	section := openSection(t, newLedger(t), scope)
	alone, alike := system.KeyOf(system.Row{"1000", "A/1"}), system.KeyOf(system.Row{"1000", "B/1"})
	claim(t, section, activate(t, section, "plan"), alone, alike, system.KeyOf(system.Row{"1000/B", "1"}))

	spellings, err := section.Spellings(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "1000/A/1", spellings.Show(alone))
	assert.Equal(t, "1000/B%2F1", spellings.Show(alike))
}
