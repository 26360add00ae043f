package transform

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/spec"
)

// MissingError rejects a value that a map lacks.
type MissingError struct {
	Value string
	// Migration is set where the map is that migration's key map.
	Migration string
}

func (e *MissingError) Error() string {
	if e.Migration != "" {
		return fmt.Sprintf("refers to %s %s, which is not loaded in this cycle. Load that object first, or correct the reference", e.Migration, e.Value)
	}
	return fmt.Sprintf("%q is not in the value map. Correct the value, or add it to the map", e.Value)
}

// valueMap looks values up in a system's table, overridden by the entries in the definition.
func valueMap(config spec.TransformConfig, env Env) (Converter, error) {
	if config.Map != nil {
		return namedMap(config, env)
	}
	if len(config.Mapping)+len(config.Table) == 0 && config.From == nil {
		return nil, errors.New("needs a map: name one with map, list the values under mapping, or read them from a table with from")
	}
	if len(config.Mapping) > 0 && len(config.Table) > 0 {
		return nil, errors.New("give mapping or table, not both")
	}
	stored, err := storedEntries(config.From, env)
	if err != nil {
		return nil, err
	}
	return lookUp(stored, config, env.Source)
}

func storedEntries(from *spec.ValueTable, env Env) (map[string]string, error) {
	if from != nil && (from.System == "" || from.Table == "" || from.Key == "" || from.Value == "") {
		return nil, errors.New("from needs system, table, key and value")
	}
	if from == nil || env.ValueTable == nil {
		return nil, nil
	}
	return env.ValueTable(*from)
}

func unit(config spec.TransformConfig, env Env) (Converter, error) {
	if env.Units == nil {
		return lookUp(nil, config, env.Source)
	}
	units, err := env.Units()
	if err != nil {
		return nil, err
	}
	return lookUp(units, config, env.Source)
}

func lookUp(stored map[string]string, config spec.TransformConfig, source spec.Field) (Converter, error) {
	entries, err := merged(stored, config.Table, config.Mapping)
	if err != nil {
		return nil, err
	}
	return orElse(finder(entries, source), config)
}

// orElse deals with the values that are not found. It keeps a blank, because a blank is not a missing value.
func orElse(find func(string) (string, bool, error), config spec.TransformConfig) (Converter, error) {
	keep := config.OnMissing == "keep"
	switch config.OnMissing {
	case "":
	case "default", "keep", "reject":
		if (config.OnMissing == "default") != (config.Default != nil) {
			return nil, errors.New("default and on_missing: default belong together: give both, or remove the one that is there")
		}
	default:
		return nil, fmt.Errorf("on_missing %q is not allowed: use one of reject, keep, default", config.OnMissing)
	}
	return onText(func(text string) (string, error) {
		text = strings.TrimRight(text, " ")
		mapped, found, err := find(text)
		switch {
		case found || err != nil:
			return mapped, err
		case keep || text == "":
			return text, nil
		case config.Default != nil:
			return *config.Default, nil
		}
		return "", &MissingError{Value: text}
	}), nil
}

// merged combines maps, and a later map overrides an earlier one. Keys lose their trailing blanks, as values
// do, so that ' ' names the blank.
func merged(layers ...map[string]string) (map[string]string, error) {
	entries := map[string]string{}
	for _, layer := range layers {
		trimmed := make(map[string]string, len(layer))
		for key, value := range layer {
			key = strings.TrimRight(key, " ")
			if other, twice := trimmed[key]; twice && other != value {
				return nil, fmt.Errorf("%q is mapped twice, because blanks at the end are ignored: remove one of the entries", key)
			}
			trimmed[key] = value
		}
		maps.Copy(entries, trimmed)
	}
	return entries, nil
}

func xref(config spec.TransformConfig, env Env) (Converter, error) {
	if config.Migration == "" {
		return nil, errors.New("migration is required: the name of the migration that loaded the referenced objects")
	}
	var keys map[string]string
	if env.KeyMap != nil {
		var err error
		if keys, err = env.KeyMap(config.Migration, config.Field); err != nil {
			return nil, err
		}
	}
	find, spell := finder(keys, env.Source), speller(keys, env.Source)
	// A service gives its keys without the zeros that a function or a table needs.
	padTo := map[string]int{"ALPHA": env.Target.Length, "MATN1": abap.NumericMaterialLength}[env.Target.ConvExit]
	return onText(func(text string) (string, error) {
		text = strings.TrimRight(text, " ")
		key, found, err := find(text)
		if found && env.UseKey != nil {
			err = env.UseKey(config.Migration, spell(text))
		}
		if abap.IsDigits(key) {
			key = abap.PadZeros(key, padTo)
		}
		if found || err != nil || text == "" {
			return key, err
		}
		return "", &MissingError{Value: text, Migration: config.Migration}
	}), nil
}
