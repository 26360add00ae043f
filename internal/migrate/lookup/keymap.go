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
	if m.origins.Last(func(origin ledger.Origin) bool { return len(origin.Definition.OtherKeys) > 0 }) > 0 {
		return m.keys, m.section.EachLoaded(ctx, func(entries []*ledger.Entry) error { return m.addWithOtherKeys(ctx, entries) })
	}
	return m.keys, m.section.KeyMap(ctx, func(pair ledger.KeyPair) error {
		return m.addTargetKey(pair.Source, m.layouts[pair.Layout], pair.Target)
	})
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

// addWithOtherKeys reads from the target what each other key stands for, since the target has chosen that.
func (m keyMapper) addWithOtherKeys(ctx context.Context, entries []*ledger.Entry) error {
	var groups []References
	for _, entry := range entries {
		layout := m.layouts[entry.Saved.Layout]
		asksForOther := slices.ContainsFunc(layout.OtherKeys, func(other system.OtherKey) bool { return m.field != "" && strings.EqualFold(other.Field.Name, m.field) })
		if !asksForOther && !slices.Contains(entry.Saved.OtherKeys, entry.Key) {
			if err := m.addTargetKey(entry.Key, layout, entry.Saved.TargetKey); err != nil {
				return err
			}
		}
		for position, key := range entry.Saved.OtherKeys {
			field := layout.OtherKeys[position].Field
			switch {
			case key == "":
			case field.Name != "" && (m.field == "" || strings.EqualFold(m.field, field.Name)):
				groups = m.refer(groups, entry, key, field.Name)
			case !asksForOther:
				if err := m.addTargetKey(key, layout, entry.Saved.TargetKey); err != nil {
					return err
				}
			}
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
