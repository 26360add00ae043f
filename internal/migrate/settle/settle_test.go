package settle_test

import (
	"context"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/migrate/settle"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// partners is a target with one table, whose keys it assigns. A row has the fields PARTNER, BPEXT and NAME.
type partners []system.Row

func (p partners) Find(_ context.Context, query system.Query, tuples []system.Row) ([]system.Row, error) {
	var positions []int
	for _, name := range query.Fields {
		positions = append(positions, slices.Index([]string{"PARTNER", "BPEXT", "NAME"}, name))
	}
	var found []system.Row
	for _, row := range p {
		picked := row.Pick(positions)
		if slices.ContainsFunc(tuples, func(tuple system.Row) bool { return slices.Equal(tuple, picked[:len(tuple)]) }) {
			found = append(found, picked)
		}
	}
	return found, nil
}

// lostCommit is the commit of the object OLD, with the name Meyer, that got no answer.
type lostCommit struct {
	// returnedKey is the key that the target named before the commit, if it named one.
	returnedKey             system.Row
	noReference, repeatable bool
	// settleTime is added to the commit's deadline, which has passed.
	settleTime time.Duration
}

// open writes the commit to a new ledger, and returns a settler that looks for it in the target.
func (c lostCommit) open(t *testing.T, target system.Finder) settle.Settler {
	t.Helper()
	ctx := t.Context()
	text := func(name string) spec.Field { return spec.Field{Name: name, Type: spec.Char, Length: 10} }
	layout := &system.Layout{
		ID:    "layout",
		Parts: []system.Part{{Table: "BUT000", Columns: []system.Column{{Stored: "BPEXT", Type: text("BPEXT")}, {Stored: "NAME", Type: text("NAME")}}}},
		Key:   []system.KeyField{{Field: text("PARTNER"), Column: system.Assigned}},
	}
	if !c.noReference {
		layout.Reference = []int{0}
	}
	opened, err := ledger.Open(ctx, filepath.Join(t.TempDir(), "ledger.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, opened.Close()) })
	section, err := opened.Section(ctx, ledger.Scope{SystemID: "S4H", Client: "100", Cycle: "default", Migration: "partners"})
	require.NoError(t, err)
	require.NoError(t, section.Activate(ctx, "plan", layout, ledger.Approval{}))
	run, err := section.RunOf(ctx, "plan")
	require.NoError(t, err)
	entries, err := section.Claim(ctx, run, []system.Key{"OLD"})
	require.NoError(t, err)
	rows := [][]system.Row{{{"OLD", "Meyer"}}}
	entries[0].BeginCommit(ledger.Version{
		Run: run, Hash: "hash", Layout: layout.ID, Imprint: layout.Imprint(rows), TargetKey: c.returnedKey, Deadline: time.Now(),
	})
	require.NoError(t, section.Announce(ctx, run, entries...))
	return settle.Settler{Section: section, Target: target, Protocol: system.Protocol{Repeatable: c.repeatable}, SettleTime: c.settleTime,
		Sent: func(context.Context, system.Key, ledger.Version) ([][]system.Row, error) { return rows, nil }}
}

func entryOf(t *testing.T, s settle.Settler) *ledger.Entry {
	t.Helper()
	entries, err := s.Section.Entries(t.Context(), []system.Key{"OLD"})
	require.NoError(t, err)
	return entries[0]
}

func TestWhatTheTargetHasDecidesALostCommit(t *testing.T) {
	seven := system.Row{"7"}
	for name, c := range map[string]struct {
		commit lostCommit
		target partners
		state  ledger.State
		// loadedAs is the key in the target, and reason a part of the message of an object in doubt.
		loadedAs system.Row
		reason   string
	}{
		"nothing is there":                    {commit: lostCommit{returnedKey: seven}, state: ledger.Pending},
		"equal under its key":                 {commit: lostCommit{returnedKey: seven}, target: partners{{"7", "OLD", "Meyer"}}, state: ledger.Loaded, loadedAs: seven},
		"equal under its reference only":      {target: partners{{"8", "OLD", "Meyer"}}, state: ledger.Loaded, loadedAs: system.Row{"8"}},
		"an equal one beside a different one": {target: partners{{"8", "OLD", "Maier"}, {"9", "OLD", "Meyer"}}, state: ledger.Loaded, loadedAs: system.Row{"9"}},
		"different":                           {commit: lostCommit{returnedKey: seven}, target: partners{{"7", "OLD", "Maier"}}, state: ledger.InDoubt, reason: "Maier"},
		"different, and safe to send again":   {commit: lostCommit{returnedKey: seven, repeatable: true}, target: partners{{"7", "OLD", "Maier"}}, state: ledger.Pending},
		"different only in its reference":     {commit: lostCommit{returnedKey: seven}, target: partners{{"7", "old", "Meyer"}}, state: ledger.InDoubt, reason: "BPEXT"},
		"another document has its key":        {commit: lostCommit{returnedKey: seven}, target: partners{{"7", "OTHER", "Schulz"}}, state: ledger.InDoubt, reason: "OTHER"},
		"the same, without a reference":       {commit: lostCommit{returnedKey: seven, noReference: true}, target: partners{{"7", "OTHER", "Schulz"}}, state: ledger.InDoubt, reason: "OTHER"},
		"no key and no reference":             {commit: lostCommit{noReference: true}, target: partners{{"7", "OLD", "Meyer"}}, state: ledger.InDoubt, reason: "legacy reference"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			settler := c.commit.open(t, c.target)
			require.NoError(t, settler.All(t.Context()))
			entry := entryOf(t, settler)
			require.Equal(t, c.state, entry.State)
			if c.state == ledger.Loaded {
				assert.Equal(t, c.loadedAs, entry.Saved.TargetKey)
				assert.Empty(t, entry.Open)
				return
			}
			assert.Len(t, entry.Open, 1, "the commit must stay open, so that later runs look for it again")
			if c.state == ledger.InDoubt {
				assert.Contains(t, entry.Messages[0].Text, c.reason)
			}
		})
	}
}

// failingTarget cannot be read.
type failingTarget struct{}

func (failingTarget) Find(context.Context, system.Query, []system.Row) ([]system.Row, error) {
	return nil, assert.AnError
}

func TestATargetThatCannotBeReadDecidesNothing(t *testing.T) {
	settler := lostCommit{}.open(t, failingTarget{})
	require.ErrorIs(t, settler.All(t.Context()), assert.AnError)
	assert.Equal(t, ledger.Committing, entryOf(t, settler).State)
}

// slowTarget has its rows only after it has been searched a few times.
type slowTarget struct {
	partners
	searches atomic.Int64
}

func (s *slowTarget) Find(ctx context.Context, query system.Query, tuples []system.Row) ([]system.Row, error) {
	if s.searches.Add(1) <= 2 {
		return nil, nil
	}
	return s.partners.Find(ctx, query, tuples)
}

func TestAnAbsenceWithinTheSettleTimeDecidesNothing(t *testing.T) {
	settler := lostCommit{settleTime: time.Hour}.open(t, &slowTarget{partners: partners{{"7", "OLD", "Meyer"}}})
	require.NoError(t, settler.All(t.Context()))
	assert.Equal(t, ledger.Loaded, entryOf(t, settler).State)
}
