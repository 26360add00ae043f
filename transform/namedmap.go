package transform

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/cell"
	"github.com/sapmigrate/sapmigrate/internal/model/valuemap"
	"github.com/sapmigrate/sapmigrate/spec"
)

// MapWatcher is told of a use of a named value map, and returns what is told of each value that is looked up there.
// Source and target have no name where other transforms stand between them and the map.
type MapWatcher func(m spec.ValueMap, source, target spec.Field) (see func(value string))

// Entries returns the entries of the value map that a configuration has or names. Those of a file
// come in the order in which env gives them, and all others in the order of their source values.
func Entries(config spec.TransformConfig, env Env) ([]spec.MapEntry, error) {
	own, err := listedEntries(config, env)
	if err != nil || config.Map == nil {
		return own, err
	}
	named, err := namedEntries(*config.Map, env)
	overridden := valuemap.NewIndex(own)
	return append(own, slices.DeleteFunc(slices.Clone(named), func(entry spec.MapEntry) bool {
		return slices.ContainsFunc(overridden.Find(entry.Source, spec.Field{}), func(at int) bool { return own[at].Source == entry.Source })
	})...), err
}

func listedEntries(config spec.TransformConfig, env Env) ([]spec.MapEntry, error) {
	stored, err := storedEntries(config.From, env)
	if err != nil {
		return nil, err
	}
	all, err := merged(stored, config.Table, config.Mapping)
	var entries []spec.MapEntry
	for _, key := range slices.Sorted(maps.Keys(all)) {
		entries = append(entries, spec.MapEntry{Source: key, Target: all[key]})
	}
	return entries, err
}

func namedEntries(m spec.ValueMap, env Env) ([]spec.MapEntry, error) {
	switch {
	case m.File == "":
		return listedEntries(spec.TransformConfig{Mapping: m.Mapping, From: m.From}, env)
	case env.MapFile == nil:
		return nil, nil
	}
	return env.MapFile(m)
}

// namedMap looks values up in the use's own entries, and then in the map that it names.
func namedMap(config spec.TransformConfig, env Env) (Converter, error) {
	m := *config.Map
	if config.From != nil || len(config.Table) > 0 {
		return nil, errors.New("map names a whole value map, and only mapping can add to it: remove from and table")
	}
	config = withMapsRule(config)
	own, err := listedEntries(config, env)
	if err != nil {
		return nil, err
	}
	named, err := namedEntries(m, env)
	if err != nil {
		return nil, fmt.Errorf("value map %s: %w", m.Name, err)
	}
	f := namedFinder{layers: []*valuemap.Index{valuemap.NewIndex(own), valuemap.NewIndex(named)}, env: env}
	if err := f.checkConflicts(); err != nil {
		return nil, fmt.Errorf("value map %s (%s): %w", m.Name, valuemap.Origin(m), err)
	}
	if config.Default != nil {
		config.Default = new(f.inTargetForm(*config.Default))
	}
	if env.WatchMap != nil {
		f.see = env.WatchMap(m, env.Source, env.Target)
	}
	return orElse(f.find, config)
}

type namedFinder struct {
	layers []*valuemap.Index
	env    Env
	see    func(string)
}

func (f namedFinder) checkConflicts() error {
	if !valuemap.IgnoresZeros(f.env.Source) {
		return nil
	}
	for _, x := range f.layers {
		for _, alike := range x.Alike() {
			if mapped := x.Mapped(alike); x.Disagree(mapped, f.inTargetForm) {
				return fmt.Errorf("%s have different target values for one source value, because leading zeros do not count in this field. Keep only one of them", x.Name(mapped))
			}
		}
	}
	return nil
}

func (f namedFinder) find(text string) (string, bool, error) {
	if f.see != nil {
		f.see(text)
	}
	for _, x := range f.layers {
		mapped := x.Mapped(x.Find(text, f.env.Source))
		if x.Disagree(mapped, f.inTargetForm) {
			return "", false, abap.Unfitf(cell.CodeAmbiguous, "%q may be any of %s in the value map, which differ only in leading zeros. Add it to the map as it is", text, x.Name(mapped))
		} else if len(mapped) > 0 {
			return f.inTargetForm(x.Entries[mapped[0]].Target), true, nil
		}
	}
	return "", false, nil
}

// inTargetForm gives a number the leading zeros that the target stores it with, or removes those that it does not show.
func (f namedFinder) inTargetForm(value string) string {
	target := f.env.Target
	if target.External && abap.HasZeros(f.env.Source) {
		return abap.WithoutZeros(value)
	}
	if width := paddedWidth(target); width > 0 && !target.External && abap.IsDigits(cell.Key(value)) {
		return abap.PadZeros(cell.Key(value), width)
	}
	return value
}

// aroundNamedMap returns the environment of a named map at a place in a list. The map's values are those of the source's
// and the target's field only if no transform between makes other values of them. Before xref they are keys of the source.
func aroundNamedMap(env Env, transforms []spec.Transform, at int) Env {
	makesOthers := func(t spec.Transform) bool {
		return !slices.Contains([]string{Cell, Uppercase, DefaultValue, Alpha, Matn1, NumcPad, StripZeros, CharPad}, t.Type)
	}
	after := transforms[at+1:]
	if slices.ContainsFunc(transforms[:at], makesOthers) {
		env.Source = spec.Field{}
	}
	if slices.ContainsFunc(after, func(t spec.Transform) bool { return t.Type == Xref }) {
		env.Target = env.Source
		env.Target.Name = ""
	} else if slices.ContainsFunc(after, makesOthers) {
		env.Target = spec.Field{}
	}
	return env
}

// withMapsRule gives a use that does not say what happens to missing values the rule of its map.
func withMapsRule(config spec.TransformConfig) spec.TransformConfig {
	if config.OnMissing == "" && config.Default == nil {
		config.OnMissing, config.Default = config.Map.OnMissing, config.Map.Default
	}
	return config
}
