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

// otherKeysOf returns an object's further source keys, each once, without its own key.
func otherKeysOf(layout *system.Layout, object system.Object) []system.Key {
	keys := slices.DeleteFunc(layout.OtherKeysOf(object.Root()), func(key system.Key) bool { return key == "" || key == object.Key })
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

// isUndecided is false for a commit that was given up. Nothing could free its keys again, and settling has just looked for it.
func isUndecided(entry *ledger.Entry) bool {
	return entry.State == ledger.InDoubt || entry.State == ledger.Committing
}

// takenOtherKeys returns the further source keys of the objects that are loaded, or may be.
func takenOtherKeys(ctx context.Context, section *ledger.Section) (map[system.Key]ledger.OtherKey, error) {
	taken, err := section.OtherKeys(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := section.Unsettled(ctx)
	for _, entry := range entries {
		for _, version := range entry.Open {
			for position, key := range version.OtherKeys {
				if key != "" && isUndecided(entry) {
					taken[key] = ledger.OtherKey{Owner: entry.Key, Position: position}
				}
			}
		}
	}
	return taken, err
}

const takenKeyRemedy = "Correct the source, or remove that object from the target and use `sapmigrate release` on it"

func keyIsTaken(key system.Key, by ledger.OtherKey) spec.Message {
	if by.Duplicate != "" {
		return spec.Message{Code: codeMergedIntoAnother, Text: fmt.Sprintf("an earlier run has merged %s into %s, and other objects may refer to that in its place. "+
			"Restore its entry in the map of merge, or use `sapmigrate release` on %s to end the merge", key, by.Owner, by.Duplicate)}
	}
	return spec.Message{Code: codeSameSourceKey, Text: fmt.Sprintf("its key %s has been sent as part of object %s. %s", key, by.Owner, takenKeyRemedy)}
}

// checkOtherKeys rejects an object that has a key of another, in this plan or as that was loaded. What the key stands for would exist twice.
func (d *dryRun) checkOtherKeys(ctx context.Context, candidates []*candidate) error {
	if len(d.layout.OtherKeys)+len(d.otherKeys) == 0 {
		return nil
	}
	pending := only(candidates, isPending)
	var keys []system.Key
	for _, c := range pending {
		keys = append(keys, otherKeysOf(d.layout, c.Object)...)
	}
	entries, err := d.section.Entries(ctx, keys)
	if err != nil {
		return err
	}
	sentAlone := map[system.Key]bool{}
	for _, entry := range entries {
		sentAlone[entry.Key] = entry.MayBeInTarget()
	}
	for _, c := range pending {
		for _, key := range append(otherKeysOf(d.layout, c.Object), c.Object.Key) {
			loaded, isLoaded := d.otherKeys[key]
			switch shared := d.keys.sources.of(key) + d.keys.others.of(key); {
			case shared > 1:
				c.reject(spec.Message{Code: codeSameSourceKey, Text: fmt.Sprintf("%d objects have the key %s, as their own or in other_keys, and only one may. Check the source and the sql", shared, key)})
			case sentAlone[key] && key != c.Object.Key:
				c.reject(spec.Message{Code: codeSameSourceKey, Text: fmt.Sprintf("its key %s has been sent as an object of its own. %s", key, takenKeyRemedy)})
			case isLoaded && loaded.Owner != c.Object.Key:
				c.reject(keyIsTaken(key, loaded))
			}
		}
	}
	return nil
}

// lookForOtherKeys does for the target what checkOtherKeys does for the ledger, which knows nothing of other cycles and may have been lost.
// It needs a legacy reference that holds an object's source key as it is.
func (d *dryRun) lookForOtherKeys(ctx context.Context, candidates []*candidate) error {
	if len(d.layout.OtherKeys) == 0 || len(d.layout.Reference) != 1 {
		return nil
	}
	reference := d.layout.Reference[0]
	field := d.layout.Parts[0].Columns[reference].Type
	var sought []readback.Sought
	var seekers []*candidate
	for _, c := range only(candidates, isPending) {
		for _, key := range otherKeysOf(d.layout, c.Object) {
			if c.Object.Root()[reference] == string(c.Object.Key) && field.Type == spec.Char && len(key) <= field.Length {
				sought, seekers = append(sought, readback.Sought{Reference: system.Row{string(key)}}), append(seekers, c)
			}
		}
	}
	copies, err := readback.Locate(ctx, d.target, d.layout, sought)
	for i, found := range copies {
		if len(found) > 0 {
			seekers[i].reject(spec.Message{Code: codeSameSourceKey, Text: fmt.Sprintf("the target has its key %s as the legacy reference of another object, %s. Correct the source, or remove that object from the target",
				sought[i].Reference[0], system.KeyOf(found[0].Key))})
		}
	}
	return err
}
