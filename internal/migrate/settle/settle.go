// Package settle finds out what became of commits that got no answer. It looks
// in the target and writes to the ledger; it never sends.
package settle

import (
	"context"
	"slices"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/wait"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// CodeUnclear is the message code of an object in doubt.
const CodeUnclear = "in_doubt"

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 5 * time.Second
)

// Settler settles the entries of one section.
type Settler struct {
	Section    *ledger.Section
	Target     system.Finder
	Definition spec.Definition
}

// All settles every entry of the section that needs it.
func (s Settler) All(ctx context.Context) error {
	entries, err := s.Section.Unsettled(ctx)
	if err != nil {
		return err
	}
	return s.Settle(ctx, entries)
}

// Settle returns once no entry is committing any more. That can take until a
// commit's deadline plus timeouts.settle.
func (s Settler) Settle(ctx context.Context, entries []*ledger.Entry) error {
	sabotage(entries)
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *ledger.Entry) bool { return !e.Unsettled() })
	for pause := firstPause; len(entries) > 0; pause = min(2*pause, longestPause) {
		// Only a look that began after the wait had ended proves an absence.
		began := time.Now()
		doubts, err := s.Look(ctx, entries)
		if err != nil {
			return err
		}
		var waiting, decided []*ledger.Entry
		next := began.Add(pause)
		for _, entry := range entries {
			if entry.State != ledger.Committing {
				continue
			}
			if due := s.Due(*entry.Latest()); began.Before(due) {
				waiting, next = append(waiting, entry), earlier(next, due)
				continue
			}
			entry.State, decided = ledger.Pending, append(decided, entry)
			if doubt := doubts[entry.Key]; doubt != "" && !s.Definition.Repeatable() {
				entry.State, entry.Messages = ledger.InDoubt, []spec.Message{{Code: CodeUnclear, Text: "its commit got no answer, and " + doubt}}
			}
		}
		if err := s.Section.Save(ctx, decided...); err != nil {
			return err
		}
		if entries = waiting; len(entries) > 0 {
			if err := wait.For(ctx, time.Until(next)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Due is the time by which a commit has saved, if it lands in time at all.
func (s Settler) Due(version ledger.Version) time.Time {
	return version.Deadline.Add(s.Definition.Timeouts.Settle.Std())
}

// Await returns once all open commits of the entries are due. An object can be
// loaded and still have one: a late commit may land while its repeat is on its way.
func (s Settler) Await(ctx context.Context, entries []*ledger.Entry) error {
	for _, entry := range entries {
		for _, version := range entry.Open {
			if err := wait.For(ctx, time.Until(s.Due(version))); err != nil {
				return err
			}
		}
	}
	return nil
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Look looks once and records as loaded what it finds. For each object that is
// neither found nor clearly absent, it returns what is unclear.
func (s Settler) Look(ctx context.Context, entries []*ledger.Entry) (map[system.Key]string, error) {
	layouts, err := s.Section.Layouts(ctx)
	if err != nil {
		return nil, err
	}
	searches, err := s.search(ctx, layouts, entries)
	if err != nil {
		return nil, err
	}
	var targetKeys []system.Row
	for _, search := range searches {
		for _, found := range search.copies {
			targetKeys = append(targetKeys, found.Key)
		}
	}
	owners, err := s.Section.Owners(ctx, targetKeys)
	if err != nil {
		return nil, err
	}

	var saved []*ledger.Entry
	doubts := map[system.Key]string{}
	for _, search := range searches {
		entry := search.entry
		if entry.State == ledger.Loaded {
			continue
		}
		key, doubt := search.judge(layouts, owners)
		if doubt != "" {
			doubts[entry.Key] = doubt
		}
		if key != nil {
			entry.MarkSaved(search.versionUnder(key))
			entry.Saved.TargetKey = key
			owners.Add(key, entry.Key)
			saved = append(saved, entry)
		}
	}
	return doubts, s.Section.Save(ctx, saved...)
}

// search reads back every open version that is newer than what has saved, newest first.
func (s Settler) search(ctx context.Context, layouts ledger.Layouts, entries []*ledger.Entry) ([]*search, error) {
	var searches []*search
	byLayout := map[string][]*search{}
	for _, entry := range entries {
		for i, version := range slices.Backward(entry.Open) {
			if entry.Saved == nil || version.Run > entry.Saved.Run {
				searches = append(searches, &search{entry: entry, version: i})
				byLayout[version.Layout] = append(byLayout[version.Layout], searches[len(searches)-1])
			}
		}
	}
	for id, group := range byLayout {
		sought := make([]readback.Sought, len(group))
		for i, search := range group {
			version := search.entry.Open[search.version]
			sought[i] = readback.Under(version.Rows, version.TargetKey)
		}
		copies, err := readback.Read(ctx, s.Target, layouts[id], sought)
		if err != nil {
			return nil, err
		}
		for i, search := range group {
			search.copies = copies[i]
		}
	}
	return searches, nil
}
