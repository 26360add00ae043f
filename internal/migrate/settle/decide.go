package settle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
)

// InDoubt returns the entries that wait for a person's decision.
func InDoubt(ctx context.Context, section *ledger.Section) ([]*ledger.Entry, error) {
	entries, err := section.Unsettled(ctx)
	return slices.DeleteFunc(entries, func(e *ledger.Entry) bool { return e.State != ledger.InDoubt }), err
}

// Decide records a person's decision on an object in doubt. If it is loaded, it is
// reconciled from then on, under targetKey or else the key that the target
// returned. If it is not loaded, the next run sends it.
func Decide(ctx context.Context, section *ledger.Section, key system.Key, ruling ledger.Ruling, targetKey system.Key) error {
	entries, err := section.Entries(ctx, []system.Key{key})
	if err != nil {
		return err
	}
	entry := entries[0]
	if entry.Generation == 0 {
		return fmt.Errorf("the ledger has no object %q. Give the key as `sapmigrate doubts` lists it, with its leading zeros", key)
	} else if entry.State != ledger.InDoubt {
		return fmt.Errorf("object %s is not in doubt: it is %s", key, entry.State)
	}
	entry.State, entry.Messages, entry.Rulings = ledger.Pending, nil, append(entry.Rulings, ruling)
	for i := range entry.Open {
		entry.Open[i].Decided = true
	}
	if ruling.Loaded {
		if entry.Latest().TargetKey, err = checkedKey(ctx, section, entry, targetKey); err != nil {
			return err
		}
		entry.MarkSaved(len(entry.Open) - 1)
	}
	return section.Save(ctx, entry)
}

func checkedKey(ctx context.Context, section *ledger.Section, entry *ledger.Entry, given system.Key) (system.Row, error) {
	layouts, err := section.Layouts(ctx)
	if err != nil {
		return nil, err
	}
	layout, key := layouts[entry.Latest().Layout], entry.Latest().TargetKey
	if given != "" {
		if key, err = fieldsOf(given, layout); err != nil {
			return nil, err
		}
	}
	if len(key) != len(layout.Key) {
		return nil, fmt.Errorf("the object's key in the target is not known. Give it with --target-key, as %s", strings.Join(layout.KeyNames(), "/"))
	}
	for i, field := range layout.Key {
		if field.Field.ConvExit == "ALPHA" && abap.IsDigits(key[i]) {
			key[i] = abap.PadZeros(key[i], field.Field.Length)
		}
		if field.Field.External && given != "" {
			if key[i], err = asShown(ctx, section, i, key[i]); err != nil {
				return nil, err
			}
		}
		if key[i], err = abap.Fit(field.Field, key[i]); err != nil {
			return nil, fmt.Errorf("key field %s: %w", field.Field.Name, err)
		}
	}
	owners, err := section.Owners(ctx, []system.Row{key})
	if owner, taken := owners.Other(key, entry.Key); taken {
		return nil, fmt.Errorf("the target key %s belongs to object %s already. Look the key up in the target again", system.KeyOf(key), owner)
	}
	return key, err
}

// fieldsOf splits a key as a person has written it. Where a value holds a slash, the fields' lengths may tell which.
func fieldsOf(given system.Key, layout *system.Layout) (system.Row, error) {
	const mostSlashes = 8
	if strings.Count(string(given), "/") > len(layout.Key)+mostSlashes {
		return nil, nil
	}
	readings := given.Readings(len(layout.Key))
	var fitting []system.Key
	for _, values := range readings {
		fits := true
		for i, field := range layout.Key {
			_, err := abap.Fit(field.Field, values[i])
			fits = fits && err == nil
		}
		if fits || len(readings) == 1 {
			fitting = append(fitting, system.KeyOf(values))
		}
	}
	switch len(fitting) {
	case 0:
		return nil, nil
	case 1:
		return fitting[0].Values(len(layout.Key)), nil
	}
	return nil, system.AmbiguousKey(string(given), fitting)
}

// asShown drops the zeros that a number has in SAP's tables, unless the loaded objects' keys show that the target keeps them.
// In another form than the target's, the key could never be found again.
func asShown(ctx context.Context, section *ledger.Section, field int, value string) (string, error) {
	shown := abap.WithoutZeros(value)
	if shown == value {
		return value, nil
	}
	err := section.KeyMap(ctx, func(pair ledger.KeyPair) error {
		if field < len(pair.Target) && pair.Target[field] != abap.WithoutZeros(pair.Target[field]) {
			shown = value
		}
		return nil
	})
	return shown, err
}
