package profiler

import (
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/migrate/mapping"
	"github.com/sapmigrate/sapmigrate/internal/model/profile"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/spec"
)

// masks is what the migrations of a file hide. They share it, since one may read a table whose fields another masks.
type masks struct {
	// names holds the masked columns, and the fields that SQL makes them from.
	names []string
	// hidesUnmapped is set if a definition has a mask. It can name only mapped fields, and others may hold the same data.
	hidesUnmapped bool
}

// add takes in a definition's mask, and follows it and the names of the option back to the tables.
func (k *masks) add(m *migration, option []string) {
	k.hidesUnmapped = k.hidesUnmapped || len(m.Definition.Mask) > 0
	names := slices.Concat(m.Definition.Mask, option)
	for _, field := range m.mappedFields() {
		// All that a masked entry's expression reads is part of the masked value.
		if slices.Contains(m.Definition.Mask, field.Source.Name) {
			names = append(names, expressionWords(field)...)
		}
	}
	for _, name := range names {
		k.names = append(k.names, name)
		for _, origins := range m.origins {
			for _, origin := range origins[name] {
				k.names = append(k.names, origin.Field)
			}
		}
	}
}

// addUndescribed takes in the mask of a definition that could not be described.
func (k *masks) addUndescribed(def spec.Definition) {
	k.hidesUnmapped, k.names = k.hidesUnmapped || len(def.Mask) > 0, append(k.names, snapshot.MayBeMasked(def)...)
}

func expressionWords(field mapping.Field) (words []string) {
	for _, transform := range field.Transforms {
		words = append(words, snapshot.Mentioned(transform.Config.SQL)...)
	}
	return words
}

func (k *masks) has(name string) bool {
	return slices.ContainsFunc(k.names, func(masked string) bool { return strings.EqualFold(masked, name) })
}

func (k *masks) hide(err error) error { return maskError(err, k.names) }

// apply marks the fields of a migration's tables whose values are not shown.
func (k *masks) apply(m *migration) {
	for _, s := range m.subjects {
		for i, field := range s.Fields {
			isUnmapped := field.Use == profile.Unused || field.Use == profile.InCondition
			s.Fields[i].Masked = k.has(field.Name) || (k.hidesUnmapped && isUnmapped && !s.holdsCodes(field.Name))
		}
	}
}

// columns returns the masked columns of a migration's parts: those that are named, and those that are made from a masked field.
func (k *masks) columns(m *migration) []string {
	names := slices.Clone(k.names)
	for _, origins := range m.origins {
		for column, fields := range origins {
			if slices.ContainsFunc(fields, func(o snapshot.Origin) bool { return k.has(o.Field) }) {
				names = append(names, column)
			}
		}
	}
	// An entry's value goes by the name of its source field, which is empty for an expression alone.
	var entries []string
	for _, field := range m.mappedFields() {
		if slices.ContainsFunc(expressionWords(field), func(word string) bool { return slices.Contains(names, word) }) {
			entries = append(entries, field.Source.Name)
		}
	}
	return append(names, entries...)
}
