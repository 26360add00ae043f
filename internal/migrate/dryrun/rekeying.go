package dryrun

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/spec"
)

// rekeying refuses a change to how the keys or legacy references of loaded objects are made.
// An object that the target no longer has is no obstacle, since it cannot be there twice. That is the way out.
type rekeying struct {
	def     spec.Definition
	layout  *system.Layout
	model   *snapshot.Model
	target  system.Finder
	section *ledger.Section
	origins ledger.Origins

	// hasNew means that the plan has a usable object whose key the ledger does not have as loaded.
	hasNew bool

	mu sync.Mutex
	// changes holds the answers of changedSince.
	changes map[change]bool
}

// change asks whether something is now made differently from how a run has made it.
type change struct {
	run  ledger.RunNumber
	what string
}

const (
	sourceKey       = "source key"
	targetKey       = "target key"
	legacyReference = "legacy reference"
)

func (r *rekeying) refusal(what, example string) error {
	return fault.Permanentf("this run changes how the %s is made, while objects of migration %s are loaded in cycle %s: %s. They could be loaded a second time. "+
		"Restore the definition. Or delete or reverse the loaded objects in the target, run again, and use `sapmigrate release` on them. For an empty target, use a new --cycle",
		what, r.def.Name, r.def.Cycle, example)
}

// changedSince compares a run's definition with this one. It is false if that definition is not known.
func (r *rekeying) changedSince(asked change, differs func(earlier spec.Definition) (bool, error)) (bool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	changed, answered := r.changes[asked]
	if origin, known := r.origins[asked.run]; known && !answered {
		var err error
		if changed, err = differs(*origin.Definition); err != nil {
			return false, err
		}
		r.changes[asked] = changed
	}
	return changed, nil
}

// checkUnselected looks at objects that the ledger has and the plan does not. They may be its new objects under their earlier keys.
func (r *rekeying) checkUnselected(ctx context.Context, entries []*ledger.Entry) error {
	if !r.hasNew {
		return nil
	}
	// A plan that has found all loaded objects has shown that its way of making keys fits them.
	confirmed := r.origins.Last(func(origin ledger.Origin) bool { return origin.SelectsAllLoaded })
	keys, sought := map[string][]system.Key{}, map[string][]readback.Sought{}
	for _, entry := range entries {
		version := entry.Saved
		if version == nil && len(entry.Open) > 0 {
			version = entry.Latest()
		}
		if version == nil {
			continue
		}
		changed, err := r.changedSince(change{max(version.Run, confirmed), sourceKey}, func(earlier spec.Definition) (bool, error) { return r.sourceKeyDiffers(ctx, earlier) })
		switch {
		case err != nil:
			return err
		case changed && entry.State == ledger.InDoubt:
			return r.refusal(sourceKey, fmt.Sprintf("object %s is in doubt and no longer selected, and other keys are new", entry.Key))
		case changed:
			keys[version.Layout], sought[version.Layout] = append(keys[version.Layout], entry.Key), append(sought[version.Layout], readback.Sent(*version, nil))
		}
	}
	layouts, err := r.section.Layouts(ctx)
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(sought)) {
		copies, err := readback.Locate(ctx, r.target, layouts[id], sought[id])
		if err != nil {
			return err
		}
		for i, key := range keys[id] {
			if slices.ContainsFunc(copies[i], func(found readback.Copy) bool { return found.MayBeOwn(layouts[id]) }) {
				return r.refusal(sourceKey, fmt.Sprintf("object %s is no longer selected, and other keys are new (see sql and key_fields)", key))
			}
		}
	}
	return nil
}

func (r *rekeying) sourceKeyDiffers(ctx context.Context, earlier spec.Definition) (bool, error) {
	then, err := r.model.KeyRecipe(ctx, earlier)
	if err != nil {
		return false, err
	}
	now, err := r.model.KeyRecipe(ctx, r.def)
	return !then.Agrees(now), err
}

// checkSelected compares the target keys and legacy references of loaded objects with those that this plan gives them.
func (r *rekeying) checkSelected(ctx context.Context, candidates []*candidate) error {
	loaded := only(candidates, func(c *candidate) bool { return c.entry.Saved != nil && !c.lost && c.converted })
	if len(loaded) == 0 {
		return nil
	}
	layouts, err := r.section.Layouts(ctx)
	if err != nil {
		return err
	}
	for _, c := range loaded {
		saved, root := c.entry.Saved, c.Object.Root()
		earlier := layouts[saved.Layout]
		if then, now := earlier.Parts[0].Table, r.layout.Parts[0].Table; then != now {
			return r.refusal(targetKey, fmt.Sprintf("object %s was loaded into %s, and target_table is now %s", c.Object.Key, then, now))
		}
		if len(earlier.Reference) > 0 {
			then, now := fieldValues{earlier.ReferenceNames(), saved.Reference}, fieldValues{r.layout.ReferenceNames(), root.Pick(r.layout.Reference)}
			if err := r.compare(ctx, c, legacyReference, then, now); err != nil {
				return err
			}
		}
		if !r.layout.AssignsKey() {
			then, now := fieldValues{earlier.KeyNames(), saved.TargetKey}, fieldValues{r.layout.KeyNames(), r.layout.TargetKey(root, nil)}
			if err := r.compare(ctx, c, targetKey, then, now); err != nil {
				return err
			}
		}
	}
	return nil
}

// fieldValues is a key or a legacy reference.
type fieldValues struct {
	fields []string
	values system.Row
}

// compare lets a value pass that has changed only because the source has.
func (r *rekeying) compare(ctx context.Context, c *candidate, what string, then, now fieldValues) error {
	if !slices.Equal(then.fields, now.fields) {
		return r.refusal(what, fmt.Sprintf("object %s has it in the fields (%s), and the definition now names (%s)", c.Object.Key, strings.Join(then.fields, ", "), strings.Join(now.fields, ", ")))
	}
	if slices.Equal(then.values, now.values) {
		return nil
	}
	changed, err := r.changedSince(change{c.entry.Saved.Run, what}, func(earlier spec.Definition) (bool, error) { return r.mappingDiffers(ctx, earlier, now.fields) })
	switch {
	case err != nil || (!changed && c.entry.Saved.Source != c.source.Hash()):
		return err
	case len(r.def.Mask) > 0:
		return r.refusal(what, fmt.Sprintf("object %s would get another value in %s", c.Object.Key, strings.Join(now.fields, ", ")))
	}
	return r.refusal(what, fmt.Sprintf("object %s was loaded with %q, and would now get %q", c.Object.Key, strings.Join(then.values, " "), strings.Join(now.values, " ")))
}

// mappingDiffers reports whether an earlier definition has made some fields of the target in another way.
func (r *rekeying) mappingDiffers(ctx context.Context, earlier spec.Definition, fields []string) (bool, error) {
	var sources []string
	for _, field := range fields {
		then, now := entryFor(earlier, field), entryFor(r.def, field)
		if !reflect.DeepEqual(then, now) {
			return true, nil
		}
		sources = append(sources, now.SourceField)
	}
	then, err := snapshot.RecipeOf(ctx, earlier.SQL, sources)
	if err != nil {
		return false, err
	}
	now, err := snapshot.RecipeOf(ctx, r.def.SQL, sources)
	return !then.Agrees(now), err
}

// entryFor returns the parts of a definition's entry that make a target field's value. Without an entry, fields are paired by name.
func entryFor(def spec.Definition, field string) spec.FieldMapping {
	for _, entry := range def.FieldMapping {
		if entry.TargetField == field || (entry.IsPairedByName() && entry.SourceField == field) {
			return spec.FieldMapping{SourceField: entry.SourceField, Value: entry.Value, Transform: entry.Transform}
		}
	}
	return spec.FieldMapping{SourceField: field}
}
