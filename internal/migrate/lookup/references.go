package lookup

import (
	"context"
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// References holds some objects of another migration that xref has looked up, as the ledger had them.
type References struct {
	Migration string `json:"migration"`
	// TargetObject and Layout say where the target keeps them.
	TargetObject string       `json:"target_object,omitempty"`
	Layout       string       `json:"layout"`
	Objects      []Referenced `json:"objects"`
}

// Referenced is an object that another one refers to.
type Referenced struct {
	Key       system.Key `json:"key"`
	TargetKey system.Row `json:"target_key"`
	Reference system.Row `json:"reference,omitempty"`
}

// Lost is a referenced object that is no longer under its key in the target.
type Lost struct {
	Key system.Key
	// Text names the object, and says what the target has in its place.
	Text string
}

// Lost looks the objects up in the target of a definition that refers to them.
func (r References) Lost(ctx context.Context, def spec.Definition, systems system.Directory, layout *system.Layout) ([]Lost, error) {
	def.TargetObject = r.TargetObject
	target, err := systems.Target(def)
	if err != nil {
		return nil, err
	}
	sought := make([]readback.Sought, len(r.Objects))
	for i, object := range r.Objects {
		sought[i].Keys = []system.Row{object.TargetKey}
	}
	copies, err := readback.Locate(ctx, target, layout, sought)
	if err != nil {
		return nil, fmt.Errorf("checking the keys of migration %s: %w", r.Migration, err)
	}
	var lost []Lost
	for i, object := range r.Objects {
		if slices.ContainsFunc(copies[i], func(found readback.Copy) bool {
			found.SameReference = slices.Equal(found.Reference, object.Reference)
			return found.MayBeOwn(layout)
		}) {
			continue
		}
		truth := "the target no longer has it"
		if len(copies[i]) > 0 {
			truth = "that now has another legacy reference, so it may be another object"
		}
		lost = append(lost, Lost{Key: object.Key, Text: fmt.Sprintf("%s %s, which was loaded as %s %s, but %s",
			r.Migration, object.Key, layout.Parts[0].Table, system.KeyOf(object.TargetKey), truth)})
	}
	return lost, nil
}

// EachReferences calls visit with what the ledger has of some loaded objects of another migration, a page at a time.
func EachReferences(ctx context.Context, def spec.Definition, own *ledger.Section, migration string, keys []system.Key, visit func(References) error) error {
	const pageSize = 1000
	section, err := sectionOf(ctx, own, migration)
	if err != nil {
		return err
	}
	origins, err := section.Origins(ctx)
	if err != nil {
		return err
	}
	for page := range slices.Chunk(keys, pageSize) {
		entries, err := section.Entries(ctx, page)
		if err != nil {
			return err
		}
		var groups []References
		for _, entry := range entries {
			if entry.Saved == nil {
				return fmt.Errorf("object %s of migration %s was released during the dry run", entry.Key, migration)
			}
			object := def.TargetObject
			if origin, known := origins[entry.Saved.Run]; known {
				object = origin.Definition.TargetObject
			}
			at := slices.IndexFunc(groups, func(r References) bool { return r.Layout == entry.Saved.Layout && r.TargetObject == object })
			if at < 0 {
				at, groups = len(groups), append(groups, References{Migration: migration, TargetObject: object, Layout: entry.Saved.Layout})
			}
			groups[at].Objects = append(groups[at].Objects, Referenced{Key: entry.Key, TargetKey: entry.Saved.TargetKey, Reference: entry.Saved.Reference})
		}
		for _, group := range groups {
			if err := visit(group); err != nil {
				return err
			}
		}
	}
	return nil
}

// sectionOf returns the section of another migration of the same cycle and client.
func sectionOf(ctx context.Context, own *ledger.Section, migration string) (*ledger.Section, error) {
	scope := own.Scope
	scope.Migration = migration
	return own.Section(ctx, scope)
}
