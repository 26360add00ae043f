package report_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/present/report"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

func TestAnIDMeansItsLatestRunUnlessOneIsNamed(t *testing.T) {
	a := newTestLedger(t)
	first, second := a.run("orders", "mock1"), a.run("orders", "mock1")
	other := a.run("orders", "mock2")

	assert.Equal(t, second.RunID, a.read(report.Request{ID: "orders.mock1"}).RunID)
	assert.Equal(t, first.RunID, a.read(report.Request{ID: "orders.mock1", RunID: first.RunID}).RunID)
	assert.Contains(t, a.refusal(report.Request{ID: "orders.mock1", RunID: other.RunID}), "no record of run")
	assert.Contains(t, a.refusal(report.Request{ID: "orders.mock3"}), "If it was terminated, run it again")
}

func TestARecordIsNeverRewritten(t *testing.T) {
	a := newTestLedger(t)
	record := a.loaded("orders", "mock1", 1)
	a.save(record, reject("A\x00\\0", "V1 042"))
	record.Status.Status = spec.Completed
	a.save(record, reject("A\x00\\0", "V1 043"))

	r := a.read(report.Request{ID: "orders.mock1"})

	assert.Equal(t, "partial, reconciliation match (completeness not checked)", r.Result())
	assert.Equal(t, []ledger.Reject{reject("A\x00\\0", "V1 042")}, r.RejectedObjects)
}

func TestAnEarlierMatchDoesNotPassForALoadWithoutARecord(t *testing.T) {
	a := newTestLedger(t)
	first := a.run("orders", "mock1")
	section, err := a.ledger.Section(t.Context(), ledger.Scope{Migration: "orders"})
	require.NoError(t, err)
	approval := ledger.Approval{WorkflowID: first.ID, Verdict: spec.Verdict{At: first.EndedAt.Add(time.Minute)}}
	require.NoError(t, section.Activate(t.Context(), "terminated.hash", &system.Layout{}, approval))

	assert.Contains(t, a.refusal(report.Request{ID: first.ID}), "--run "+first.RunID)
	assert.Contains(t, pageOf(t, a.read(report.Request{ID: first.ID, RunID: first.RunID})), "A later run, terminated, has begun to load")

	a.run("orders", "mock1")
	assert.Empty(t, a.read(report.Request{ID: first.ID}).Notices)
}

func TestABatchKeepsItsFirstStartAndItsFirstResult(t *testing.T) {
	a := newTestLedger(t)
	record := a.loaded("orders", "mock1", 0)
	record.Run = 7
	a.save(record)
	finished := batches(1, evening.Add(time.Minute))[0]
	stopped := ledger.Batch{BatchResult: spec.BatchResult{Batch: 1}, StartedAt: evening, EndedAt: evening}
	for _, attempt := range []ledger.Batch{stopped, {StartedAt: evening, EndedAt: evening}, finished, {StartedAt: a.now, EndedAt: a.now}} {
		require.NoError(t, a.ledger.NoteBatch(t.Context(), record.Run, attempt))
	}
	require.NoError(t, a.ledger.NoteBatch(t.Context(), record.Run+1, batches(3, evening)[2]))

	r := a.read(report.Request{ID: "orders.mock1"})

	finished.StartedAt = evening
	assert.Equal(t, []ledger.Batch{finished, stopped}, r.Batches)
	assert.Contains(t, pageOf(t, r), ">did not finish<")
}

func TestAnObjectCountsOnceForEachOfItsCauses(t *testing.T) {
	a := newTestLedger(t)
	a.run("orders", "mock1", reject("A", "rare", "common", "common"), reject("B", "common"))

	groups := a.read(report.Request{ID: "orders.mock1"}).Rejects

	require.Len(t, groups, 2)
	assert.Equal(t, []string{"common", "rare"}, []string{groups[0].Code, groups[1].Code})
	assert.Equal(t, []int{2, 1}, []int{groups[0].Count, groups[1].Count})
}

func TestAWaveShowsHeldAndUnrecordedMigrationsForWhatTheyAre(t *testing.T) {
	a := newTestLedger(t)
	a.wave("mock1", a.run("material", "mock1", reject("A", "x")), a.loaded("partner", "mock1", 0).Status, after(held("orders", "mock1"), "material", "partner"))

	r := a.read(report.Request{ID: "wave.mock1"})

	require.Len(t, r.Migrations, 3)
	assert.Len(t, r.Migrations[0].RejectedObjects, 1)
	require.Len(t, r.Migrations[1].Notices, 1)
	assert.Contains(t, r.Migrations[1].Notices[0], "no record of its own")
	assert.Equal(t, "held, not reconciled", r.Migrations[2].Result())
	assert.Empty(t, r.Migrations[2].Notices)
}
