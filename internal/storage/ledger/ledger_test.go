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
	layout = &system.Layout{Parts: []system.Part{{Table: "VBAK"}}}
)

func TestMain(m *testing.M) { os.Exit(backendtest.Run(m)) }

func newLedger(t *testing.T) string { return backendtest.Ledger(t, t.TempDir()) }

func openBook(t *testing.T, file string, scope ledger.Scope) *ledger.Book {
	t.Helper()
	l, err := ledger.Open(t.Context(), file)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, l.Close()) })
	book, err := l.Book(t.Context(), scope)
	require.NoError(t, err)
	return book
}

func activate(t *testing.T, book *ledger.Book, plan string, corrections ...spec.Correction) ledger.RunNumber {
	t.Helper()
	require.NoError(t, book.Activate(t.Context(), plan, layout, ledger.Approval{Corrections: corrections}))
	run, err := book.RunOf(t.Context(), plan)
	require.NoError(t, err)
	return run
}

func claim(t *testing.T, book *ledger.Book, run ledger.RunNumber, keys ...system.Key) []*ledger.Entry {
	t.Helper()
	entries, err := book.Claim(t.Context(), run, keys)
	require.NoError(t, err)
	return entries
}

func read(t *testing.T, book *ledger.Book, keys ...system.Key) []*ledger.Entry {
	t.Helper()
	entries, err := book.Entries(t.Context(), keys)
	require.NoError(t, err)
	return entries
}

func land(entry *ledger.Entry, run ledger.RunNumber, targetKey string) {
	entry.BeginCommit(ledger.Version{Run: run, Layout: layout.ID(), TargetKey: system.Row{targetKey}})
	entry.Land(0)
	entry.Open = nil // as an empty list is read back
}

func TestEveryClaimAndWriteRaisesTheGeneration(t *testing.T) {
	book := openBook(t, newLedger(t), scope)
	run := activate(t, book, "plan")
	assert.Equal(t, &ledger.Entry{Key: "A", State: ledger.Pending}, read(t, book, "A")[0])
	require.ErrorIs(t, book.Save(t.Context(), read(t, book, "A")...), ledger.ErrOvertaken, "only a claim makes an entry")

	entry := claim(t, book, run, "A")[0]
	assert.EqualValues(t, 1, entry.Generation)
	require.NoError(t, book.Announce(t.Context(), run, entry))
	require.NoError(t, book.Save(t.Context(), entry))
	assert.EqualValues(t, 4, claim(t, book, run, "A")[0].Generation)
}

func TestAnAttemptThatIsOvertakenOnOneObjectWritesNone(t *testing.T) {
	book := openBook(t, newLedger(t), scope)
	run := activate(t, book, "plan")
	early := claim(t, book, run, "A", "B")
	late := claim(t, book, run, "B", "C")
	for _, entry := range early {
		entry.State = ledger.Sending
	}
	require.ErrorIs(t, book.Announce(t.Context(), run, early...), ledger.ErrOvertaken)
	require.ErrorIs(t, book.Save(t.Context(), early...), ledger.ErrOvertaken)
	assert.Equal(t, ledger.Pending, read(t, book, "A")[0].State)
	require.NoError(t, book.Save(t.Context(), late...))
}

func TestOfWritersOnSeveralConnectionsOneWins(t *testing.T) {
	file := newLedger(t)
	book := openBook(t, file, scope)
	claim(t, book, activate(t, book, "plan"), "A")
	var writers sync.WaitGroup
	var won atomic.Int64
	start := make(chan struct{})
	for range 4 {
		own := openBook(t, file, scope)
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
	book := openBook(t, newLedger(t), scope)
	run := activate(t, book, "plan")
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
		if w.entries, w.overtaken = claim(t, book, run, w.keys...), i%5 == 0; w.overtaken {
			claim(t, book, run, w.keys[len(w.keys)-1])
		}
		for _, entry := range w.entries {
			entry.State = ledger.Sending
		}
		writers.Go(func() {
			<-start
			w.err = book.Announce(t.Context(), run, w.entries...)
		})
	}
	close(start)
	writers.Wait()
	for _, w := range writes {
		stored, err := book.Entries(t.Context(), w.keys)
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
	for name, end := range map[string]func(*ledger.Book){
		"retired":    func(book *ledger.Book) { require.NoError(t, book.Retire(t.Context(), "plan")) },
		"superseded": func(book *ledger.Book) { activate(t, book, "newer") },
	} {
		t.Run(name, func(t *testing.T) {
			book := openBook(t, newLedger(t), scope)
			run := activate(t, book, "plan")
			assert.Equal(t, run, activate(t, book, "plan"))
			entries := claim(t, book, run, "A")
			end(book)

			_, err := book.Claim(t.Context(), run, []system.Key{"B"})
			require.ErrorIs(t, err, ledger.ErrRetired)
			assert.True(t, fault.IsPermanent(err))
			require.ErrorIs(t, book.Announce(t.Context(), run, entries...), ledger.ErrRetired)
			require.ErrorIs(t, book.Activate(t.Context(), "plan", layout, ledger.Approval{}), ledger.ErrRetired)
			require.NoError(t, book.Save(t.Context(), entries...))
		})
	}
}

func TestAnActivationThatArrivesAfterItsRetirementChangesNothing(t *testing.T) {
	book := openBook(t, newLedger(t), scope)
	current := activate(t, book, "current")
	_, err := book.RunOf(t.Context(), "cancelled")
	require.ErrorIs(t, err, ledger.ErrNotApproved)
	require.NoError(t, book.Retire(t.Context(), "cancelled"))
	require.ErrorIs(t, book.Activate(t.Context(), "cancelled", layout, ledger.Approval{}), ledger.ErrRetired)
	assert.Len(t, claim(t, book, current, "A"), 1)
}

func TestScopesShareNeitherObjectsNorRuns(t *testing.T) {
	file := newLedger(t)
	book := openBook(t, file, scope)
	run := activate(t, book, "plan")
	claim(t, book, run, "A")
	for _, other := range []ledger.Scope{
		{SystemID: "PRD", Client: "100", Cycle: "mock1", Migration: "orders"}, {SystemID: "S4H", Client: "200", Cycle: "mock1", Migration: "orders"},
		{SystemID: "S4H", Client: "100", Cycle: "mock2", Migration: "orders"}, {SystemID: "S4H", Client: "100", Cycle: "mock1", Migration: "rates"},
	} {
		otherBook := openBook(t, file, other)
		activate(t, otherBook, fmt.Sprint(other))
		empty, err := otherBook.IsEmpty(t.Context())
		require.NoError(t, err)
		assert.True(t, empty)
		_, err = otherBook.Claim(t.Context(), run, []system.Key{"A"})
		require.ErrorIs(t, err, ledger.ErrRetired)
	}
	assert.EqualValues(t, 2, claim(t, book, run, "A")[0].Generation)
}

func TestReopeningKeepsEverything(t *testing.T) {
	file := newLedger(t)
	book := openBook(t, file, scope)
	corrections := []spec.Correction{{Key: "A", Field: "F", From: "1", To: "2"}, {Key: "A", Field: "F", From: "2", To: "3"}}
	activate(t, book, "first", corrections[0])
	run := activate(t, book, "second", corrections[1])
	keys := []system.Key{"", "007", "7", `"<钢>\`, "a\x00b", `a\0b`}
	entries, at := claim(t, book, run, keys...), time.Date(2024, time.March, 15, 12, 0, 0, 1, time.UTC)
	land(entries[0], run, "007")
	land(entries[1], run, `"<钢>\`)
	entries[2].State, entries[2].Messages = ledger.Rejected, []spec.Message{{Code: "V1 042", Text: "Locked"}}
	entries[3].BeginCommit(ledger.Version{Run: run, Hash: "hash", Rows: [][]system.Row{{{"0.10", ""}}}, Deadline: at})
	entries[3].NoteReturnedKey(system.Row{"9"})
	entries[3].Rulings = []ledger.Ruling{{By: "the test", At: at}}
	require.NoError(t, book.Save(t.Context(), entries...))
	require.NoError(t, book.Close())

	book = openBook(t, file, scope)
	assert.Equal(t, entries, read(t, book, keys...))
	unsettled, err := book.Unsettled(t.Context())
	require.NoError(t, err)
	assert.Equal(t, entries[3:4], unsettled)
	owners, err := book.Owners(t.Context(), []system.Row{{"7"}, {"9"}, {"007"}, {`"<钢>\`}})
	require.NoError(t, err)
	assert.Equal(t, ledger.Owners{"007": {""}, `"<钢>\`: {"007"}}, owners)
	kept, err := book.Corrections(t.Context())
	require.NoError(t, err)
	assert.Equal(t, corrections, kept)
	layouts, err := book.Layouts(t.Context())
	require.NoError(t, err)
	assert.Equal(t, ledger.Layouts{layout.ID(): layout}, layouts)
	assert.Len(t, claim(t, book, run, "B"), 1)
}

func TestTheKeyMapHasEachLandedObjectOnceAcrossItsPages(t *testing.T) {
	book := openBook(t, newLedger(t), scope)
	run := activate(t, book, "plan")
	keys := []system.Key{""}
	for i := range 1001 {
		keys = append(keys, system.Key(fmt.Sprintf("%05d", i)))
	}
	entries := claim(t, book, run, keys...)
	for _, entry := range entries {
		land(entry, run, "new"+string(entry.Key))
	}
	require.NoError(t, book.Save(t.Context(), entries...))
	claim(t, book, run, "not loaded")

	var mapped []system.Key
	require.NoError(t, book.KeyMap(t.Context(), func(pair ledger.KeyPair) error {
		mapped = append(mapped, pair.Source)
		return nil
	}))
	assert.Equal(t, keys, mapped)
}

func TestANewerFormatIsRefused(t *testing.T) {
	file := newLedger(t)
	location := openBook(t, file, scope).Location()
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
	first, second := openBook(t, location, scope), openBook(t, location, scope)
	assert.Equal(t, first.ID(), second.ID())
	assert.NotEqual(t, first.ID(), openBook(t, newLedger(t), scope).ID())
	take := func(book *ledger.Book, name string) func() {
		unlock, err := book.TryLock(t.Context(), name)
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
	books := make([]*ledger.Book, 6)
	var approvals sync.WaitGroup
	for i := range books {
		books[i] = openBook(t, location, scope)
	}
	for i, book := range books {
		approvals.Go(func() {
			assert.NoError(t, book.Activate(t.Context(), fmt.Sprint("plan", i), layout, ledger.Approval{}))
		})
	}
	approvals.Wait()

	loading := 0
	for i, book := range books {
		run, err := book.RunOf(t.Context(), fmt.Sprint("plan", i))
		require.NoError(t, err)
		if _, err := book.Claim(t.Context(), run, []system.Key{"A"}); err == nil {
			loading++
		} else {
			require.ErrorIs(t, err, ledger.ErrRetired)
		}
	}
	assert.Equal(t, 1, loading)
}
