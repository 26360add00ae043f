package profiler

import (
	"context"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/alike"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/profile"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
)

// mostDuplicates bounds the groups of likely duplicates that are listed.
const mostDuplicates = 10_000

// selectForDuplicates adds to the objects the fields that tell duplicates, mapped or not.
func (m *migration) selectForDuplicates() {
	for p, schema := range m.Model.Schemas {
		m.Selections[p].Fields = slices.Concat(m.Selections[p].Fields, alike.Fields(schema.Fields))
	}
	for t, table := range m.Model.Tables {
		m.Model.Tables[t].Query.Fields = system.Names(table.Query.Schema.Fields)
	}
	m.Model.Narrow(m.Selections)
}

func (m *migration) findDuplicates(ctx context.Context, shaper *snapshot.Shaper) error {
	objects := alike.Objects{Key: m.Model.KeyFields(), Mask: m.masks.columns(m)}
	hidesKey := slices.ContainsFunc(objects.Key, func(name string) bool { return slices.Contains(objects.Mask, name) })
	mapped := m.Mapping.Report().Parts
	for p, kept := range shaper.Kept {
		part := alike.Part{Fields: kept.Fields}
		if part.Rows, objects.Number = shaper.Rows(p); part.Rows != "" {
			objects.Parts = append(objects.Parts, part)
		}
		if m.masks.hidesUnmapped {
			objects.Mask = append(objects.Mask, mapped[p].UnmappedSource...)
		}
	}
	found, err := alike.Find(ctx, shaper.Engine, objects, mostDuplicates)
	duplicates := profile.Duplicates{Compared: found.Compared, Count: found.Count, Objects: found.Records}
	for _, group := range found.Groups {
		duplicate := profile.Duplicate{Reason: group.Reason}
		for _, member := range group.Members {
			if hidesKey {
				member.Key = mask.Hidden
			}
			duplicate.Members = append(duplicate.Members, profile.Member(member))
		}
		duplicates.Groups = append(duplicates.Groups, duplicate)
	}
	for _, value := range found.Ignored {
		duplicates.Ignored = append(duplicates.Ignored, profile.Placeholder(value))
	}
	m.result.Duplicates = duplicates
	return err
}
