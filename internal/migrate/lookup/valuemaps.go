package lookup

import (
	"context"
	"reflect"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/valuemap"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

func mapFile(systems system.Directory, m spec.ValueMap) ([]spec.MapEntry, error) {
	if m.Contents == "" {
		return nil, fault.Permanentf("its entries are in %s, and a worker reads no files. Start the run from the command line, or read the map from a table with from", valuemap.Origin(m))
	}
	return systems.MapEntries(m.Contents)
}

// WithMapFiles returns look-ups that know some maps, by name, as their files have them: with descriptions and open entries.
func WithMapFiles(ctx context.Context, def spec.Definition, systems system.Directory, read map[string][]spec.MapEntry) transform.Env {
	env := For(ctx, def, systems, nil).Env
	stored := env.MapFile
	env.MapFile = func(m spec.ValueMap) ([]spec.MapEntry, error) {
		if entries, wasRead := read[m.Name]; wasRead {
			return entries, nil
		}
		return stored(m)
	}
	return env
}

// EntriesOf returns the entries of a named map.
func EntriesOf(m spec.ValueMap, env transform.Env) ([]spec.MapEntry, error) {
	return transform.Entries(spec.TransformConfig{Map: &m}, env)
}

// ValueMaps returns the value maps of some uses with their entries, each map once, in the order of their first uses.
// Entries that a use adds to a named map count as a map without a name.
func ValueMaps(uses []spec.MapUse, env transform.Env) ([]spec.MapContents, error) {
	var configs []spec.TransformConfig
	var all []spec.MapContents
	add := func(use spec.MapUse, config spec.TransformConfig, described spec.MapContents) {
		at := slices.IndexFunc(configs, func(other spec.TransformConfig) bool { return reflect.DeepEqual(other, config) })
		if at < 0 {
			at, configs, all = len(all), append(configs, config), append(all, described)
		}
		all[at].Masked = all[at].Masked || use.Masked
		if !slices.Contains(all[at].UsedFor, use.Place) {
			all[at].UsedFor = append(all[at].UsedFor, use.Place)
		}
	}
	for _, use := range uses {
		c := use.Config
		if listed := len(c.Mapping) + len(c.Table); listed > 0 || c.From != nil {
			add(use, spec.TransformConfig{Mapping: c.Mapping, Table: c.Table, From: c.From}, spec.MapContents{Origin: valuemap.OriginOf(listed, c.From)})
		}
		if c.Map != nil {
			add(use, spec.TransformConfig{Map: c.Map}, spec.MapContents{Name: c.Map.Name, Origin: valuemap.Origin(*c.Map)})
		}
	}
	for i, config := range configs {
		entries, err := transform.Entries(config, env)
		if err != nil {
			return nil, err
		}
		var pairs []string
		for _, entry := range valuemap.Essence(entries) {
			if !entry.Open {
				pairs = append(pairs, entry.Source, entry.Target)
			}
		}
		all[i].Mapped, all[i].Checksum = len(pairs)/2, system.ShortHash(pairs...)
		if !all[i].Masked {
			all[i].Entries = entries
		}
	}
	return all, nil
}

// NamedMaps is ValueMaps for the maps that have a name.
func NamedMaps(uses []spec.MapUse, env transform.Env) ([]spec.MapContents, error) {
	var named []spec.MapUse
	for _, use := range uses {
		if use.Config.Map != nil {
			use.Config = spec.TransformConfig{Map: use.Config.Map}
			named = append(named, use)
		}
	}
	return ValueMaps(named, env)
}
