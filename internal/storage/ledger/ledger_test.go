package ledger_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
	"github.com/sapmigrate/sapmigrate/spec"
)

var (
	scope  = ledger.Scope{SystemID: "S4H", Client: "100", Cycle: "mock1", Migration: "orders"}
	layout = &system.Layout{ID: "layout", Parts: []system.Part{{Table: "VBAK"}}}
)

func TestMain(m *testing.M) { os.Exit(backendtest.Run(m)) }

func newLedger(t *testing.T) string { return backendtest.Ledger(t, t.TempDir()) }

func openSection(t *testing.T, file string, scope ledger.Scope) *ledger.Section {
	t.Helper()
	l, err := ledger.Open(t.Context(), file)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, l.Close()) })
	section, err := l.Section(t.Context(), scope)
	require.NoError(t, err)
	return section
}

func activate(t *testing.T, section *ledger.Section, plan string, corrections ...spec.Correction) ledger.RunNumber {
	t.Helper()
	require.NoError(t, section.Activate(t.Context(), plan, layout, ledger.Approval{Corrections: corrections}))
	run, err := section.RunOf(t.Context(), plan)
	require.NoError(t, err)
	return run
}

func claim(t *testing.T, section *ledger.Section, run ledger.RunNumber, keys ...system.Key) []*ledger.Entry {
	t.Helper()
	entries, err := section.Claim(t.Context(), run, keys)
	require.NoError(t, err)
	return entries
}

func read(t *testing.T, section *ledger.Section, keys ...system.Key) []*ledger.Entry {
	t.Helper()
	entries, err := section.Entries(t.Context(), keys)
	require.NoError(t, err)
	return entries
}

func markSaved(entry *ledger.Entry, run ledger.RunNumber, targetKey string) {
	entry.BeginCommit(ledger.Version{Run: run, Layout: layout.ID, TargetKey: system.Row{targetKey}})
	entry.MarkSaved(0)
	entry.Open = nil // as an empty list is read back
}

func TestEveryClaimAndWriteRaisesTheGeneration(t *testing.T) {
	section := openSection(t, newLedger(t), scope)
	run := activate(t, section, "plan")
	assert.Equal(t, &ledger.Entry{Key: "A", State: ledger.Pending}, read(t, section, "A")[0])
	require.ErrorIs(t, section.Save(t.Context(), read(t, section, "A")...), ledger.ErrOvertaken, "only a claim makes an entry")

	entry := claim(t, section, run, "A")[0]
	assert.EqualValues(t, 1, entry.Generation)
	require.NoError(t, section.Announce(t.Context(), run, entry))
	require.NoError(t, section.Save(t.Context(), entry))
	assert.EqualValues(t, 4, claim(t, section, run, "A")[0].Generation)
}

func TestAnAttemptThatIsOvertakenOnOneObjectWritesNone(t *testing.T) {
	section := openSection(t, newLedger(t), scope)
	run := activate(t, section, "plan")
	early := claim(t, section, run, "A", "B")
	late := claim(t, section, run, "B", "C")
	for _, entry := range early {
		entry.State = ledger.Sending
	}
	require.ErrorIs(t, section.Announce(t.Context(), run, early...), ledger.ErrOvertaken)
	require.ErrorIs(t, section.Save(t.Context(), early...), ledger.ErrOvertaken)
	assert.Equal(t, ledger.Pending, read(t, section, "A")[0].State)
	require.NoError(t, section.Save(t.Context(), late...))
}

func TestOfWritersOnSeveralConnectionsOneWins(t *testing.T) {
	file := newLedger(t)
	section := openSection(t, file, scope)
	claim(t, section, activate(t, section, "plan"), "A")
	var writers sync.WaitGroup
	var won atomic.Int64
	start := make(chan struct{})
	for range 4 {
		own := openSection(t, file, scope)
		entries := read(t, own, "A")
		writers.Go(func() {
			<-start
			if err := own.Save(t.Context(), entries...); err == nil {
				won.Add(1)
			} else {
				assert.ErrorIs(t, err, ledger.ErrOvertaken)
			}
		})
	}
	close(start)
	writers.Wait()
	assert.EqualValues(t, 1, won.Load())
}

func TestOfWritesAtOneTimeOnlyThoseOvertakenFail(t *testing.T) {
	section := openSection(t, newLedger(t), scope)
	run := activate(t, section, "plan")
	type write struct {
		keys      []system.Key
		entries   []*ledger.Entry
		overtaken bool
		err       error
	}
	writes := make([]write, 40)
	var writers sync.WaitGroup
	start := make(chan struct{})
	for i := range writes {
		w := &writes[i]
		w.keys = []system.Key{system.Key(fmt.Sprint(i, "a")), system.Key(fmt.Sprint(i, "b"))}[:1+i%2]
		w.entries, w.overtaken = claim(t, section, run, w.keys...), i%5 == 0
		if w.overtaken {
			claim(t, section, run, w.keys[len(w.keys)-1])
		}
		for _, entry := range w.entries {
			entry.State = ledger.Sending
		}
		writers.Go(func() {
			<-start
			w.err = section.Announce(t.Context(), run, w.entries...)
		})
	}
	close(start)
	writers.Wait()
	for _, w := range writes {
		stored, err := section.Entries(t.Context(), w.keys)
		require.NoError(t, err)
		if w.overtaken {
			require.ErrorIs(t, w.err, ledger.ErrOvertaken)
			assert.Equal(t, ledger.Pending, stored[0].State)
		} else {
			require.NoError(t, w.err)
			assert.Equal(t, w.entries, stored)
		}
	}
}

func TestAPlanThatMayNoLongerLoadCanOnlyRecordAnswers(t *testing.T) {
	for name, end := range map[string]func(*ledger.Section){
		"retired":    func(section *ledger.Section) { require.NoError(t, section.Retire(t.Context(), "plan")) },
		"superseded": func(section *ledger.Section) { activate(t, section, "newer") },
	} {
		t.Run(name, func(t *testing.T) {
			section := openSection(t, newLedger(t), scope)
			run := activate(t, section, "plan")
			assert.Equal(t, run, activate(t, section, "plan"))
			entries := claim(t, section, run, "A")
			end(section)

			_, err := section.Claim(t.Context(), run, []system.Key{"B"})
			require.ErrorIs(t, err, ledger.ErrRetired)
			assert.True(t, fault.IsPermanent(err))
			require.ErrorIs(t, section.Announce(t.Context(), run, entries...), ledger.ErrRetired)
			require.ErrorIs(t, section.Activate(t.Context(), "plan", layout, ledger.Approval{}), ledger.ErrRetired)
			require.NoError(t, section.Save(t.Context(), entries...))
		})
	}
}

func TestAnActivationThatArrivesAfterItsRetirementChangesNothing(t *testing.T) {
	section := openSection(t, newLedger(t), scope)
	current := activate(t, section, "current")
	_, err := section.RunOf(t.Context(), "cancelled")
	require.ErrorIs(t, err, ledger.ErrNotApproved)
	require.NoError(t, section.Retire(t.Context(), "cancelled"))
	require.ErrorIs(t, section.Activate(t.Context(), "cancelled", layout, ledger.Approval{}), ledger.ErrRetired)
	assert.Len(t, claim(t, section, current, "A"), 1)
}

func TestScopesShareNeitherObjectsNorRuns(t *testing.T) {
	file := newLedger(t)
	section := openSection(t, file, scope)
	run := activate(t, section, "plan")
	claim(t, section, run, "A")
	for _, other := range []ledger.Scope{
		{SystemID: "PRD", Client: "100", Cycle: "mock1", Migration: "orders"}, {SystemID: "S4H", Client: "200", Cycle: "mock1", Migration: "orders"},
		{SystemID: "S4H", Client: "100", Cycle: "mock2", Migration: "orders"}, {SystemID: "S4H", Client: "100", Cycle: "mock1", Migration: "rates"},
	} {
		otherBook := openSection(t, file, other)
		activate(t, otherBook, fmt.Sprint(other))
		empty, err := otherBook.IsEmpty(t.Context())
		require.NoError(t, err)
		assert.True(t, empty)
		_, err = otherBook.Claim(t.Context(), run, []system.Key{"A"})
		require.ErrorIs(t, err, ledger.ErrRetired)
	}
	assert.EqualValues(t, 2, claim(t, section, run, "A")[0].Generation)
}

func TestReopeningKeepsEverything(t *testing.T) {
	file := newLedger(t)
	section := openSection(t, file, scope)
	corrections := []spec.Correction{{Key: "A", Field: "F", From: "1", To: "2"}, {Key: "A", Field: "F", From: "2", To: "3"}}
	activate(t, section, "first", corrections[0])
	run := activate(t, section, "second", corrections[1])
	keys := []system.Key{"", "007", "7", `"<钢>\`, "a\x00b", `a\0b`}
	entries, at := claim(t, section, run, keys...), time.Date(2024, time.March, 15, 12, 0, 0, 1, time.UTC)
	markSaved(entries[0], run, "007")
	markSaved(entries[1], run, `"<钢>\`)
	entries[2].State, entries[2].Messages = ledger.Rejected, []spec.Message{{Code: "V1 042", Text: "Locked"}}
	entries[3].BeginCommit(ledger.Version{Run: run, Hash: "hash", Rows: [][]system.Row{{{"0.10", ""}}}, Deadline: at})
	entries[3].NoteReturnedKey(system.Row{"9"})
	entries[3].Rulings = []ledger.Ruling{{By: "the test", At: at}}
	require.NoError(t, section.Save(t.Context(), entries...))
	require.NoError(t, section.Close())

	section = openSection(t, file, scope)
	assert.Equal(t, entries, read(t, section, keys...))
	unsettled, err := section.Unsettled(t.Context())
	require.NoError(t, err)
	assert.Equal(t, entries[3:4], unsettled)
	owners, err := section.Owners(t.Context(), []system.Row{{"7"}, {"9"}, {"007"}, {`"<钢>\`}})
	require.NoError(t, err)
	assert.Equal(t, ledger.Owners{"007": {""}, `"<钢>\`: {"007"}}, owners)
	kept, err := section.CorrectionsByPlan(t.Context())
	require.NoError(t, err)
	assert.Equal(t, [][]spec.Correction{corrections[:1], corrections[1:]}, kept)
	layouts, err := section.Layouts(t.Context())
	require.NoError(t, err)
	assert.Equal(t, ledger.Layouts{layout.ID: layout}, layouts)
	assert.Len(t, claim(t, section, run, "B"), 1)
}

func TestTheKeyMapHasEachLandedObjectOnceAcrossItsPages(t *testing.T) {
	section := openSection(t, newLedger(t), scope)
	run := activate(t, section, "plan")
	keys := []system.Key{""}
	for i := range 1001 {
		keys = append(keys, system.Key(fmt.Sprintf("%05d", i)))
	}
	entries := claim(t, section, run, keys...)
	for _, entry := range entries {
		markSaved(entry, run, "new"+string(entry.Key))
	}
	require.NoError(t, section.Save(t.Context(), entries...))
	claim(t, section, run, "not loaded")

	var mapped []system.Key
	require.NoError(t, section.KeyMap(t.Context(), func(pair ledger.KeyPair) error {
		mapped = append(mapped, pair.Source)
		return nil
	}))
	assert.Equal(t, keys, mapped)
}

func TestANewerFormatIsRefused(t *testing.T) {
	file := newLedger(t)
	location := openSection(t, file, scope).Location()
	driver, statement := "sqlite", "PRAGMA user_version = 99"
	if ledger.IsURL(file) {
		driver, statement = "pgx", "INSERT INTO formats VALUES (99)"
	}
	db, err := sql.Open(driver, file)
	require.NoError(t, err)
	_, err = db.ExecContext(t.Context(), statement)
	require.NoError(t, err)
	require.NoError(t, db.Close())

	_, err = ledger.Open(t.Context(), file)
	require.ErrorContains(t, err, location+": it has format 99")
	assert.NotContains(t, err.Error(), backendtest.PostgresPassword)
	assert.True(t, fault.IsPermanent(err))
}

func TestAFileThatIsNoLedgerIsRefusedForGoodAndLeftAsItIs(t *testing.T) {
	const content = "name: a definition, named as the ledger by mistake"
	file := filepath.Join(t.TempDir(), "ledger.db")
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	for _, wrong := range []string{file, filepath.Dir(file)} {
		_, err := ledger.Open(t.Context(), wrong)
		require.ErrorContains(t, err, wrong)
		assert.True(t, fault.IsPermanent(err), err)
	}
	kept, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, content, string(kept))
}

func TestALedgerKeepsItsIDAndGrantsEachLockToOneUser(t *testing.T) {
	location := newLedger(t)
	first, second := openSection(t, location, scope), openSection(t, location, scope)
	assert.Equal(t, first.ID(), second.ID())
	assert.NotEqual(t, first.ID(), openSection(t, newLedger(t), scope).ID())
	take := func(section *ledger.Section, name string) func() {
		unlock, err := section.TryLock(t.Context(), name)
		require.NoError(t, err)
		return unlock
	}

	unlock := take(first, "a/1")
	require.NotNil(t, unlock)
	assert.Nil(t, take(second, "a/1"))
	assert.NotNil(t, take(second, "a/2"))
	unlock()
	assert.NotNil(t, take(second, "a/1"))
}

func TestOfPlansApprovedAtOnceOnlyOneMayLoad(t *testing.T) {
	location := newLedger(t)
	sections := make([]*ledger.Section, 6)
	var approvals sync.WaitGroup
	for i := range sections {
		sections[i] = openSection(t, location, scope)
	}
	for i, section := range sections {
		approvals.Go(func() {
			assert.NoError(t, section.Activate(t.Context(), fmt.Sprint("plan", i), layout, ledger.Approval{}))
		})
	}
	approvals.Wait()

	loading := 0
	for i, section := range sections {
		run, err := section.RunOf(t.Context(), fmt.Sprint("plan", i))
		require.NoError(t, err)
		if _, err := section.Claim(t.Context(), run, []system.Key{"A"}); err == nil {
			loading++
		} else {
			require.ErrorIs(t, err, ledger.ErrRetired)
		}
	}
	assert.Equal(t, 1, loading)
}
