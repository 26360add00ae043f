package dryrun

import (
	"context"
	"fmt"
	"slices"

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
		sentAlone[entry.Key] = entry.Saved != nil || isUndecided(entry)
	}
	const remedy = "Correct the source, or remove that object from the target and use `sapmigrate release` on it"
	for _, c := range pending {
		for _, key := range append(otherKeysOf(d.layout, c.Object), c.Object.Key) {
			loaded, isLoaded := d.otherKeys[key]
			switch shared := d.keys.sources.of(key) + d.keys.others.of(key); {
			case shared > 1:
				c.reject(spec.Message{Code: codeSameSourceKey, Text: fmt.Sprintf("%d objects have the key %s, as their own or in other_keys, and only one may. Check the source and the sql", shared, key)})
			case sentAlone[key] && key != c.Object.Key:
				c.reject(spec.Message{Code: codeSameSourceKey, Text: fmt.Sprintf("its key %s has been sent as an object of its own. %s", key, remedy)})
			case isLoaded && loaded.Owner != c.Object.Key:
				c.reject(spec.Message{Code: codeSameSourceKey, Text: fmt.Sprintf("its key %s has been sent as part of object %s. %s", key, loaded.Owner, remedy)})
			}
		}
	}
	return nil
}
