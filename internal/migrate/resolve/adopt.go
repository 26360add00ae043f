package resolve

import (
	"context"
	"errors"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/cause"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Adopt records objects as loaded that the target has once, under their key or legacy reference, and equal to the plan.
// The plan's run must have ended, because the plan can no longer load afterwards.
func Adopt(ctx context.Context, frozen *plan.Plan, section *ledger.Section, target system.Finder, request Request) (*Result, error) {
	if err := frozen.RefuseForecast(); err != nil {
		return nil, err
	}
	run, err := section.RunOf(ctx, frozen.ID)
	if errors.Is(err, ledger.ErrNotApproved) {
		// This gives a dry run's plan a number.
		if err = section.Retire(ctx, frozen.ID); err == nil {
			run, err = section.RunOf(ctx, frozen.ID)
		}
	}
	if err != nil {
		return nil, err
	}
	a := adopter{Result: newResult(request), frozen: frozen, section: section, target: target, run: run, taken: map[system.Key]system.Key{}}
	known := system.Spellings{}
	if len(request.Keys) > 0 {
		if known, err = frozen.Spellings(); err != nil {
			return nil, err
		}
	}
	keys, unseen := a.storedKeys(request, known), map[system.Key]bool{}
	for _, key := range keys {
		unseen[key] = true
	}
	err = frozen.Account(ctx, section, run, func(items []plan.Item) error {
		return a.adopt(ctx, slices.DeleteFunc(items, func(item plan.Item) bool {
			named := unseen[item.Entry.Key]
			delete(unseen, item.Entry.Key)
			inTarget := item.Outcome == ledger.OutcomeRejected && len(item.Messages) > 0 && item.Messages[0].Code == request.Kind
			return !named && !inTarget
		}))
	})
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if unseen[key] {
			a.refusef(key, "this run has not selected it. Give the key with its leading zeros")
		}
	}
	if len(a.adopted) > 0 {
		// This comes first, so that no adopted object is ever without its source.
		if err := section.KeepOrigin(ctx, frozen.ID, frozen.FullOrigin()); err != nil {
			return nil, err
		}
	}
	return a.Result, section.Resolve(ctx, a.Resolution, frozen.Layout, a.adopted)
}

type adopter struct {
	*Result
	frozen  *plan.Plan
	section *ledger.Section
	target  system.Finder
	run     ledger.RunNumber
	adopted []*ledger.Entry
	// taken holds the source key of each object that has been adopted, by its target key.
	taken map[system.Key]system.Key
}

func (a *adopter) adopt(ctx context.Context, items []plan.Item) error {
	var objects []system.Object
	items = slices.DeleteFunc(items, func(item plan.Item) bool {
		switch entry := item.Entry; {
		case entry.Saved != nil:
			a.refusef(entry.Key, "the ledger has it as loaded already")
		case item.Outcome == ledger.OutcomeInDoubt:
			a.refusef(entry.Key, "it is in doubt. Use `sapmigrate decide`")
		case item.Object.Rows == nil:
			a.refusef(entry.Key, "the plan does not have its values. Correct it if it is rejected for another cause, and run again")
		case item.Outcome == ledger.OutcomeRejected && len(item.Messages) > 0 && item.Messages[0].Code != KindInTarget:
			a.refusef(entry.Key, "it is rejected for another cause: %s. Correct that, and run again", a.firstCause(item))
		default:
			objects = append(objects, item.Object)
			return false
		}
		return true
	})
	copies, err := readback.Read(ctx, a.target, a.frozen.Layout, readback.Unsent(a.frozen.Layout, objects))
	if err != nil {
		return err
	}
	owners, err := readback.OwnersOf(ctx, a.section, system.Keys(objects), copies)
	if err != nil {
		return err
	}
	for i, item := range items {
		if len(copies[i]) != 1 {
			a.refusef(item.Entry.Key, "the target has %s under its key or legacy reference, and adopting needs exactly one", spec.Plural(len(copies[i]), "object"))
		} else {
			a.adoptCopy(item, copies[i][0], owners)
		}
	}
	return nil
}

func (a *adopter) adoptCopy(item plan.Item, found readback.Copy, owners readback.Owners) {
	entry, targetKey := item.Entry, system.KeyOf(found.Key)
	other, isOther := owners.Other(found, entry.Key, 0)
	if adopted, isTaken := a.taken[targetKey]; isTaken {
		other, isOther = adopted, true
	}
	switch {
	case isOther:
		a.refusef(entry.Key, "the target's %s is loaded as object %s", targetKey, other)
	case len(found.Differences) > 0:
		shown := mask.For(a.frozen.Definition, a.frozen.Layout).Differences(found.Differences)[0]
		a.refusef(entry.Key, "the target's %s differs from the plan (%s). Change it in the target, or delete or reverse it there and run again", targetKey, spec.Excerpt(shown.String()))
	default:
		version := a.frozen.Version(a.run, 0, item.Object)
		version.Batch, version.TargetKey = 0, found.Key
		entry.AddSlice(a.frozen.Slice())
		entry.BeginCommit(version)
		entry.MarkSaved(len(entry.Open) - 1)
		a.adopted, a.taken[targetKey] = append(a.adopted, entry), entry.Key
		a.Findings = append(a.Findings, spec.Finding{Key: string(entry.Key), TargetKey: string(targetKey)})
	}
}

func (a *adopter) firstCause(item plan.Item) string {
	var groups cause.Groups
	groups.Add(item.Entry.Key, item.Messages[:1], 0)
	return cause.Line(mask.For(a.frozen.Definition, a.frozen.Layout).Rejects(groups.LargestFirst())[0])
}
