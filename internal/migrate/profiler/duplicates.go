package profiler

import (
	"context"
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/alike"
	"github.com/sapmigrate/sapmigrate/internal/migrate/lookup"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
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
				member.MergedInto = survivorOf[m.shortest(member.Key)]
			}
		}
	}
	m.result.Duplicates = found
	return nil
}

// merges returns the entries of the definition's merge, by the shortest spelling of each duplicate's key.
func (m *migration) merges(ctx context.Context) (map[system.Key]system.Key, error) {
	if m.Definition.Merge == nil {
		return nil, nil
	}
	entries, err := transform.Entries(m.Definition.Merge.ValueMap(), lookup.For(ctx, m.Definition, m.Systems, nil).Env)
	if err != nil {
		return nil, fmt.Errorf("merge: %w", err)
	}
	survivorOf := map[system.Key]system.Key{}
	for _, entry := range entries {
		if duplicate, survivor := m.shortest(system.Key(entry.Source)), system.Key(entry.Target); duplicate != m.shortest(survivor) {
			survivorOf[duplicate] = survivor
		}
	}
	return survivorOf, nil
}

func (m *migration) shortest(key system.Key) system.Key {
	return key.Shortest(len(m.Model.KeyFields()))
}
