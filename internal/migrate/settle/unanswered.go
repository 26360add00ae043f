package settle

import (
	"context"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// All settles every entry of the section that needs it.
func (s Settler) All(ctx context.Context) error {
	entries, err := s.Section.Unsettled(ctx)
	if err != nil {
		return err
	}
	return s.Settle(ctx, entries)
}

// Settle looks for commits that got no answer, and returns once no entry is committing
// any more. That can take until a commit's deadline plus the settle time.
func (s Settler) Settle(ctx context.Context, entries []*ledger.Entry) error {
	sabotage(entries)
	var doubts map[system.Key]string
	return s.lookUntilDue(ctx, slices.DeleteFunc(slices.Clone(entries), func(e *ledger.Entry) bool { return !e.Unsettled() }), search{
		look: func(ctx context.Context, entries []*ledger.Entry) (err error) {
			doubts, err = s.Look(ctx, entries)
			return err
		},
		due: s.due,
		giveUp: func(entry *ledger.Entry) {
			entry.State = ledger.Pending
			if doubt := doubts[entry.Key]; doubt != "" && !s.Protocol.Repeatable {
				entry.State, entry.Messages = ledger.InDoubt, []spec.Message{{Code: CodeInDoubt, Text: "its commit got no answer, and " + doubt}}
			}
		},
	})
}

// Look looks once and records as loaded what it finds. For each object that is
// neither found nor clearly absent, it returns what is unclear.
func (s Settler) Look(ctx context.Context, entries []*ledger.Entry) (map[system.Key]string, error) {
	layouts, err := s.Section.Layouts(ctx)
	if err != nil {
		return nil, err
	}
	commits, err := s.readBack(ctx, layouts, entries)
	if err != nil {
		return nil, err
	}
	var targetKeys []system.Row
	for _, commit := range commits {
		for _, found := range commit.copies {
			targetKeys = append(targetKeys, found.Key)
		}
	}
	owners, err := s.Section.Owners(ctx, targetKeys)
	if err != nil {
		return nil, err
	}

	var saved []*ledger.Entry
	doubts := map[system.Key]string{}
	for _, commit := range commits {
		entry := commit.entry
		if entry.State == ledger.Loaded {
			continue
		}
		key, doubt := commit.judge(layouts, owners)
		if doubt != "" {
			doubts[entry.Key] = doubt
		}
		if key != nil {
			entry.MarkSaved(commit.versionUnder(key))
			entry.Saved.TargetKey = key
			owners.Add(key, entry.Key)
			saved = append(saved, entry)
		}
	}
	return doubts, s.Section.Save(ctx, saved...)
}

// readBack reads back every open version that is newer than the saved one, newest first.
func (s Settler) readBack(ctx context.Context, layouts ledger.Layouts, entries []*ledger.Entry) ([]*openCommit, error) {
	var commits []*openCommit
	byLayout := map[string][]*openCommit{}
	for _, entry := range entries {
		for i, version := range slices.Backward(entry.Open) {
			if entry.Saved == nil || version.Run > entry.Saved.Run {
				commits = append(commits, &openCommit{entry: entry, version: i})
				byLayout[version.Layout] = append(byLayout[version.Layout], commits[len(commits)-1])
			}
		}
	}
	for id, group := range byLayout {
		sought := make([]readback.Sought, len(group))
		for i, commit := range group {
			version := commit.entry.Open[commit.version]
			sought[i] = readback.Under(version.Rows, version.TargetKey)
		}
		copies, err := readback.Read(ctx, s.Target, layouts[id], sought)
		if err != nil {
			return nil, err
		}
		for i, commit := range group {
			commit.copies = copies[i]
		}
	}
	return commits, nil
}
