package dryrun

import (
	"context"
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

func only(candidates []*candidate, keep func(*candidate) bool) []*candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return !keep(c) })
}

func isPending(c *candidate) bool { return c.outcome == ledger.OutcomePending }

func objectsOf(candidates []*candidate) []system.Object {
	objects := make([]system.Object, len(candidates))
	for i, c := range candidates {
		objects[i] = c.Object
	}
	return objects
}

// consultLedger gives each candidate its outcome. An object that an earlier
// run has loaded stays loaded, even if its source would be rejected now.
func (d *dryRun) consultLedger(ctx context.Context, candidates []*candidate) error {
	entries, err := d.section.Entries(ctx, system.Keys(objectsOf(candidates)))
	if err != nil {
		return err
	}
	for i, c := range candidates {
		hash := ""
		if len(c.Messages) == 0 && (entries[i].Saved != nil || entries[i].State != ledger.Pending) {
			hash = d.layout.Hash(c.Object.Rows)
		}
		c.entry = entries[i]
		c.outcome = c.entry.Outcome(ledger.NextRun, hash, d.traits.Repeatable)
		switch shared := d.keys.sharedSourceKey(c); {
		case len(shared) > 0:
			c.reject(shared...)
		case c.outcome == ledger.OutcomeSkipped && c.entry.Saved.Hash != hash:
			c.changed = true
		case !isPending(c):
		case len(c.Messages) > 0:
			c.reject()
		default:
			if clashes := d.keys.clashes(c); len(clashes) > 0 {
				c.reject(clashes...)
			}
		}
	}
	return nil
}

// checkOwners keeps a repeatable load from overwriting another object of this
// migration, and from leaving an object behind under its old key.
func (d *dryRun) checkOwners(ctx context.Context, candidates []*candidate) error {
	if d.layout.AssignsKey() {
		return nil
	}
	pending := only(candidates, isPending)
	keys := make([]system.Row, len(pending))
	for i, c := range pending {
		keys[i] = d.layout.TargetKey(c.Object.Root(), nil)
	}
	owners, err := d.section.Owners(ctx, keys)
	for i, c := range pending {
		if owner, taken := owners.Other(keys[i], c.Object.Key); taken {
			c.reject(spec.Message{Code: codeSameTargetKey, Field: d.keys.keyOrigin(),
				Text: fmt.Sprintf("object %s has already been loaded under the target key %s, and this one would overwrite it", owner, system.KeyOf(keys[i]))})
		} else if saved := c.entry.Saved; saved != nil && !slices.Equal(saved.TargetKey, keys[i]) {
			c.reject(spec.Message{Code: "target_key_changed", Field: d.keys.keyOrigin(), Text: fmt.Sprintf(
				"it has been loaded as %s, and sending it as %s would create a second object", system.KeyOf(saved.TargetKey), system.KeyOf(keys[i]))})
		}
	}
	return err
}

func (d *dryRun) lookInTarget(ctx context.Context, candidates []*candidate) error {
	unknown := only(candidates, func(c *candidate) bool { return isPending(c) && c.entry.Saved == nil })
	present, err := readback.Present(ctx, d.target, d.layout, objectsOf(unknown))
	for _, c := range unknown {
		if message, found := present[c.Object.Key]; found && d.traits.Repeatable {
			c.existing = true
		} else if found {
			c.reject(message)
		}
	}
	return err
}

// checkLoaded notices a target that has been refreshed since the ledger was written.
func (d *dryRun) checkLoaded(ctx context.Context, candidates []*candidate) error {
	byLayout := map[string][]*candidate{}
	for _, c := range candidates {
		if saved := c.entry.Saved; saved != nil {
			byLayout[saved.Layout] = append(byLayout[saved.Layout], c)
		}
	}
	if len(byLayout) == 0 {
		return nil
	}
	layouts, err := d.section.Layouts(ctx)
	if err != nil {
		return err
	}
	layouts.UseReversedRule(d.layout)
	for id, loaded := range byLayout {
		sought := make([]readback.Sought, len(loaded))
		for i, c := range loaded {
			sought[i] = readback.Sent(*c.entry.Saved, nil)
		}
		copies, err := readback.Locate(ctx, d.target, layouts[id], sought)
		if err != nil {
			return err
		}
		for i, c := range loaded {
			c.lost = !slices.ContainsFunc(copies[i], func(found readback.Copy) bool { return found.MayBeOwn(layouts[id]) })
		}
	}
	return nil
}
