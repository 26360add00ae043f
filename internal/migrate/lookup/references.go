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
	// TargetObject, TargetService and Layout say where the target keeps them.
	TargetObject  string       `json:"target_object,omitempty"`
	TargetService string       `json:"target_service,omitempty"`
	Layout        string       `json:"layout"`
	Objects       []Referenced `json:"objects"`
}

// Referenced is an object that another one refers to.
type Referenced struct {
	// Key is the one by which it is referred to.
	Key       system.Key `json:"key"`
	TargetKey system.Row `json:"target_key"`
	Reference system.Row `json:"reference,omitempty"`
	// Field is what Key stands for, if that is not the target key. Value is what the field held when it was first checked.
	Field string `json:"field,omitempty"`
	Value string `json:"value,omitempty"`
}

// Lost is a referenced object that is no longer under its key in the target.
type Lost struct {
	Key system.Key
	// Text names the object, and says what the target has in its place.
	Text string
	// State is Text with the keys as they are stored. An acceptance holds while it stays the same.
	State string
}

func (r References) target(referring spec.Definition, systems system.Directory) (system.Target, error) {
	referring.TargetObject, referring.TargetService = r.TargetObject, r.TargetService
	return systems.Target(referring)
}

// values reads each object's Field from the target. It is blank for an object that has none, or that is not there.
func (r References) values(ctx context.Context, referring spec.Definition, systems system.Directory, layout *system.Layout) ([]string, error) {
	values, fields := make([]string, len(r.Objects)), layout.KeyNames()
	var keys []system.Row
	for _, object := range r.Objects {
		if object.Field == "" {
			continue
		}
		keys = append(keys, object.TargetKey)
		if !slices.Contains(fields, object.Field) {
			fields = append(fields, object.Field)
		}
	}
	target, err := r.target(referring, systems)
	if err != nil || len(keys) == 0 {
		return values, err
	}
	rows, err := target.Find(ctx, system.Query{Schema: system.Schema{Table: layout.Parts[0].Table}, Fields: fields}, keys)
	byKey := make(map[system.Key]system.Row, len(rows))
	for _, row := range rows {
		byKey[system.KeyOf(row[:len(layout.Key)])] = row
	}
	for i, object := range r.Objects {
		if row := byKey[system.KeyOf(object.TargetKey)]; row != nil && object.Field != "" {
			values[i] = row[slices.Index(fields, object.Field)]
		}
	}
	return values, err
}

// Lost looks the objects up in the target of a definition that refers to them. It fills in each Value that is not known yet.
func (r References) Lost(ctx context.Context, referring spec.Definition, systems system.Directory, layout *system.Layout) ([]Lost, error) {
	target, err := r.target(referring, systems)
	if err != nil {
		return nil, err
	}
	sought := make([]readback.Sought, len(r.Objects))
	for i, object := range r.Objects {
		sought[i].Keys = []system.Row{object.TargetKey}
	}
	copies, err := readback.Locate(ctx, target, layout, sought)
	var values []string
	if err == nil {
		values, err = r.values(ctx, referring, systems, layout)
	}
	if err != nil {
		return nil, fmt.Errorf("checking the keys of migration %s: %w", r.Migration, err)
	}
	var lost []Lost
	for i, object := range r.Objects {
		if truth := object.whyLost(layout, copies[i], values[i]); truth != "" {
			const format = "%s %s, which was loaded as %s %s, but %s"
			table, targetKey := layout.Parts[0].Table, system.KeyOf(object.TargetKey)
			lost = append(lost, Lost{
				Key: object.Key, Text: fmt.Sprintf(format, r.Migration, object.Key, table, targetKey, truth),
				State: fmt.Sprintf(format, r.Migration, string(object.Key), table, string(targetKey), truth),
			})
		} else {
			r.Objects[i].Value = values[i]
		}
	}
	return lost, nil
}

func (r Referenced) whyLost(layout *system.Layout, copies []readback.Copy, value string) string {
	isOwn := func(found readback.Copy) bool {
		found.SameReference = slices.Equal(found.Reference, r.Reference)
		return found.MayBeOwn(layout)
	}
	switch {
	case len(copies) == 0:
		return "the target no longer has it"
	case !slices.ContainsFunc(copies, isOwn):
		return "that now has another legacy reference, so it may be another object"
	case r.Field != "" && value == "":
		return "that has no " + r.Field
	case r.Value != "" && value != r.Value:
		return fmt.Sprintf("its %s is now %s and not %s", r.Field, value, r.Value)
	}
	return ""
}

// migration is another migration of the same cycle and client.
type migration struct {
	name      string
	referring spec.Definition
	section   *ledger.Section
	origins   ledger.Origins
	layouts   ledger.Layouts
}

func openMigration(ctx context.Context, referring spec.Definition, own *ledger.Section, name string) (m *migration, err error) {
	m = &migration{name: name, referring: referring}
	scope := own.Scope
	scope.Migration = name
	if m.section, err = own.Section(ctx, scope); err != nil {
		return nil, err
	}
	if m.origins, err = m.section.Origins(ctx); err != nil {
		return nil, err
	}
	m.layouts, err = m.section.Layouts(ctx)
	return m, err
}

// refer adds a loaded object to the group of those that the target keeps in the same way.
func (m *migration) refer(groups []References, entry *ledger.Entry, key system.Key, field string) []References {
	saved := entry.Saved
	// Only the first release has left no origin, and it had no services.
	place := References{Migration: m.name, TargetObject: m.referring.TargetObject, Layout: saved.Layout}
	if origin, known := m.origins[saved.Run]; known {
		place.TargetObject, place.TargetService = origin.Definition.TargetObject, origin.Definition.TargetService
	}
	at := slices.IndexFunc(groups, func(r References) bool {
		return r.Layout == place.Layout && r.TargetObject == place.TargetObject && r.TargetService == place.TargetService
	})
	if at < 0 {
		at, groups = len(groups), append(groups, place)
	}
	groups[at].Objects = append(groups[at].Objects, Referenced{Key: key, TargetKey: saved.TargetKey, Reference: saved.Reference, Field: field})
	return groups
}

// EachReferences calls visit with what the ledger has of some loaded objects of another migration, a page at a time.
func EachReferences(ctx context.Context, referring spec.Definition, own *ledger.Section, name string, keys []system.Key, visit func(References) error) error {
	const pageSize = 1000
	m, err := openMigration(ctx, referring, own, name)
	if err != nil {
		return err
	}
	otherKeys, err := m.section.OtherKeys(ctx)
	if err != nil {
		return err
	}
	for page := range slices.Chunk(keys, pageSize) {
		groups, err := m.references(ctx, page, otherKeys)
		if err != nil {
			return err
		}
		for _, group := range groups {
			if err := visit(group); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *migration) references(ctx context.Context, keys []system.Key, otherKeys map[system.Key]ledger.OtherKey) (groups []References, err error) {
	owners := slices.Clone(keys)
	for i, key := range keys {
		if other, isOther := otherKeys[key]; isOther {
			owners[i] = other.Owner
		}
	}
	entries, err := m.section.Entries(ctx, owners)
	if err != nil {
		return nil, err
	}
	for i, entry := range entries {
		if entry.Saved == nil {
			return nil, fmt.Errorf("object %s of migration %s was released during the dry run", entry.Key, m.name)
		}
		field := ""
		known := m.layouts[entry.Saved.Layout].OtherKeys
		if other, isOther := otherKeys[keys[i]]; isOther && other.Position >= 0 && other.Position < len(known) {
			field = known[other.Position].Field.Name
		}
		groups = m.refer(groups, entry, keys[i], field)
	}
	return groups, nil
}
