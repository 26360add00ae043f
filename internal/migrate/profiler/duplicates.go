package profiler

import (
	"context"
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/alike"
	"github.com/sapmigrate/sapmigrate/internal/migrate/lookup"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/valuemap"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

// mostDuplicates bounds the groups of likely duplicates that are listed.
const mostDuplicates = 10_000

func (m *migration) findDuplicates(ctx context.Context, shaper *snapshot.Shaper) error {
	objects := alike.InShaper(m.Model, shaper)
	objects.Mask = m.masks.columns(m)
	hidesKey := slices.ContainsFunc(objects.Key, func(name string) bool { return slices.Contains(objects.Mask, name) })
	for _, part := range m.Mapping.Report().Parts {
		if m.masks.hidesUnmapped {
			objects.Mask = append(objects.Mask, part.UnmappedSource...)
		}
	}
	found, err := alike.Find(ctx, shaper.Engine, objects, mostDuplicates)
	if err != nil {
		return err
	}
	survivorOf, err := m.merges(ctx)
	if err != nil {
		return err
	}
	for _, group := range found.Groups {
		for i := range group.Members {
			member := &group.Members[i]
			if hidesKey {
				member.Key = mask.Hidden
			} else {
				member.MergedInto = survivorOf(member.Key)
			}
		}
	}
	m.result.Duplicates = found
	return nil
}

// merges returns what gives the survivor that the definition's merge names for an object.
func (m *migration) merges(ctx context.Context) (survivorOf func(system.Key) system.Key, err error) {
	var entries []spec.MapEntry
	if merge := m.Definition.Merge; merge != nil {
		if entries, err = transform.Entries(merge.ValueMap(), lookup.For(ctx, m.Definition, m.Systems, nil).Env); err != nil {
			return nil, fmt.Errorf("merge: %w", err)
		}
	}
	fields, byKey := valuemap.KeyFieldsOf(m.Model.Schemas[0], m.Model.KeyFields()), map[system.Key][]spec.MapEntry{}
	for _, entry := range entries {
		key := fields.Alike(system.Key(entry.Source))
		byKey[key] = append(byKey[key], entry)
	}
	return func(key system.Key) system.Key {
		for _, entry := range byKey[fields.Alike(key)] {
			if survivor := system.Key(entry.Target); survivor != "" && fields.Names(system.Key(entry.Source), key) && !fields.Names(survivor, key) {
				return survivor
			}
		}
		return ""
	}, nil
}
