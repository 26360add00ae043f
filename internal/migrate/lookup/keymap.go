package lookup

import (
	"context"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// keyMapper gathers what another migration of the same cycle has loaded into the same client.
type keyMapper struct {
	*migration
	systems system.Directory
	// field is the one that xref asks for, or empty.
	field string
	keys  map[string]string
}

func keyMap(ctx context.Context, def spec.Definition, systems system.Directory, own *ledger.Section, name, field string) (map[string]string, error) {
	other, err := openMigration(ctx, def, own, name)
	if err != nil {
		return nil, err
	}
	m := keyMapper{migration: other, systems: systems, field: field, keys: map[string]string{}}
	if err := m.addMerged(ctx); err != nil {
		return nil, err
	}
	if m.origins.Last(func(origin ledger.Origin) bool { return len(origin.Definition.OtherKeys) > 0 }) > 0 {
		return m.keys, m.section.EachLoaded(ctx, func(entries []*ledger.Entry) error { return m.addWithOtherKeys(ctx, entries) })
	}
	return m.keys, m.section.KeyMap(ctx, func(pair ledger.KeyPair) error {
		return m.addTargetKey(pair.Source, m.layouts[pair.Layout], pair.Target)
	})
}

// addMerged gives the keys of each duplicate what they would stand for if its survivor had them.
func (m keyMapper) addMerged(ctx context.Context) error {
	const pageSize = 1000
	pairs, err := m.section.Merges(ctx)
	var standIns []*ledger.Entry
	for _, pair := range pairs {
		if saved, keys := pair.Survivor.Saved, pair.Duplicate.Merge.OtherKeys; saved != nil {
			standIn := &ledger.Entry{Key: pair.Duplicate.Key, Saved: new(*saved)}
			// The survivor may have been loaded before the definition got further other keys.
			standIn.Saved.OtherKeys = keys[:min(len(keys), len(m.layouts[saved.Layout].OtherKeys))]
			standIns = append(standIns, standIn)
		}
	}
	for page := range slices.Chunk(standIns, pageSize) {
		if err == nil {
			err = m.addWithOtherKeys(ctx, page)
		}
	}
	return err
}

func (m keyMapper) add(source system.Key, field spec.Field, value string) {
	if m.referring.ServiceForm() && abap.HasZeros(field) {
		value = abap.WithoutZeros(value)
	}
	m.keys[string(source)] = value
}

func (m keyMapper) addTargetKey(source system.Key, layout *system.Layout, target system.Row) error {
	names := layout.KeyNames()
	at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, m.field) || (m.field == "" && len(names) == 1) })
	if at < 0 {
		return fault.Permanentf("the target key of migration %s has the fields %s. Set field in the xref transform to one of these", m.name, strings.Join(names, ", "))
	}
	m.add(source, layout.Key[at].Field, target[at])
	return nil
}

// addObject adds each of an object's source keys that stands for its target key. It calls addOther for each that stands for another field.
func (m keyMapper) addObject(own system.Key, layout *system.Layout, target system.Row, otherKeys []system.Key, addOther func(system.Key, spec.Field)) error {
	asksForOther := slices.ContainsFunc(layout.OtherKeys, func(other system.OtherKey) bool { return m.field != "" && strings.EqualFold(other.Field.Name, m.field) })
	if !asksForOther && !slices.Contains(otherKeys, own) {
		if err := m.addTargetKey(own, layout, target); err != nil {
			return err
		}
	}
	for position, key := range otherKeys {
		field := layout.OtherKeys[position].Field
		switch {
		case key == "":
		case field.Name != "" && (m.field == "" || strings.EqualFold(m.field, field.Name)):
			addOther(key, field)
		case !asksForOther:
			if err := m.addTargetKey(key, layout, target); err != nil {
				return err
			}
		}
	}
	return nil
}

// addWithOtherKeys reads from the target what each other key stands for, since the target has chosen that.
func (m keyMapper) addWithOtherKeys(ctx context.Context, entries []*ledger.Entry) error {
	var groups []References
	for _, entry := range entries {
		saved := entry.Saved
		err := m.addObject(entry.Key, m.layouts[saved.Layout], saved.TargetKey, saved.OtherKeys, func(key system.Key, field spec.Field) {
			groups = m.refer(groups, entry, key, field.Name)
		})
		if err != nil {
			return err
		}
	}
	for _, group := range groups {
		layout := m.layouts[group.Layout]
		values, err := group.values(ctx, m.referring, m.systems, layout)
		if err != nil {
			return err
		}
		for i, object := range group.Objects {
			// An object that the target has lost is in the map too. The check of references then says what has happened to it.
			at := slices.IndexFunc(layout.OtherKeys, func(other system.OtherKey) bool { return other.Field.Name == object.Field })
			m.add(object.Key, layout.OtherKeys[at].Field, values[i])
		}
	}
	return nil
}

// PlannedKeys gathers the key map that a migration will have once it has loaded some objects.
type PlannedKeys struct{ mapper keyMapper }

// NewPlannedKeys begins the map that an xref of the referring definition asks for.
func NewPlannedKeys(referring spec.Definition, name, field string) PlannedKeys {
	return PlannedKeys{keyMapper{migration: &migration{name: name, referring: referring}, field: field, keys: map[string]string{}}}
}

// Add adds an object. standIn gives a value for a field that the target will choose.
func (p PlannedKeys) Add(layout *system.Layout, object system.Object, standIn func(spec.Field) string) error {
	assigned := map[string]string{}
	for _, key := range layout.Key {
		assigned[key.Field.Name] = standIn(key.Field)
	}
	return p.mapper.addObject(object.Key, layout, layout.TargetKey(object.Root(), assigned), layout.OtherKeysOf(object.Root()), func(key system.Key, field spec.Field) {
		p.mapper.add(key, field, standIn(field))
	})
}

// Map returns the map, by source key.
func (p PlannedKeys) Map() map[string]string { return p.mapper.keys }
