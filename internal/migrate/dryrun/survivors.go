package dryrun

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/valuemap"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/spec"
)

// The codes for which a duplicate is rejected in place of being merged.
const (
	codeCircularMerge     = "circular_merge"
	codeNoSurvivor        = "survivor_not_selected"
	codeMergeConflict     = "merge_conflict"
	codeMergeDropsAmount  = "merge_drops_amount"
	codeLoadedByItself    = "loaded_by_itself"
	codeMergedIntoAnother = "already_merged"
	codeNotMergedFirst    = "not_merged_first"
)

// mergeMap is a merge's value map, with its keys spelt as the source spells them.
type mergeMap struct {
	into map[system.Key]system.Key
	// selected holds the objects that the map names. A key has several if the source has it twice.
	selected map[system.Key][]system.SourceObject
	fields   valuemap.KeyFields
	// selectsAll means that no filter and no SQL can hide an object of the source.
	selectsAll bool
	// alike lists the selected keys that differ from one of the map's at most in leading zeros, and unselected the map's other keys.
	alike, unselected map[system.Key][]system.Key
}

// readMergeMap finds the objects that a map's entries name.
func readMergeMap(ctx context.Context, def spec.Definition, entries []spec.MapEntry, shaper *snapshot.Shaper, fields valuemap.KeyFields) (mergeMap, error) {
	entries = slices.DeleteFunc(entries, func(entry spec.MapEntry) bool { return strings.TrimSpace(entry.Target) == "" })
	m := mergeMap{
		into: map[system.Key]system.Key{}, selected: map[system.Key][]system.SourceObject{},
		fields: fields, selectsAll: len(def.SourceFilters) == 0 && def.SQL == "",
		alike: map[system.Key][]system.Key{}, unselected: map[system.Key][]system.Key{},
	}
	if len(entries) == 0 {
		return m, nil
	}
	for _, entry := range entries {
		m.alike[fields.Alike(system.Key(entry.Source))], m.alike[fields.Alike(system.Key(entry.Target))] = nil, nil
	}
	objects, err := shaper.Pick(ctx, func(key system.Key) bool { _, named := m.alike[fields.Alike(key)]; return named })
	if err != nil {
		return m, err
	}
	for _, object := range objects {
		m.selected[object.Key] = append(m.selected[object.Key], object)
		if alike := fields.Alike(object.Key); len(m.selected[object.Key]) == 1 {
			m.alike[alike] = append(m.alike[alike], object.Key)
		}
	}
	for _, entry := range entries {
		duplicate, err := m.resolve(system.Key(entry.Source), entry.Number)
		if err != nil {
			return m, err
		}
		survivor, err := m.resolve(system.Key(entry.Target), entry.TargetNumber)
		if err != nil {
			return m, err
		}
		if other, twice := m.into[duplicate]; twice && other != survivor {
			return m, fault.Permanentf("merge: %s is merged into both %s and %s. Keep only one of these entries", duplicate, other, survivor)
		}
		m.into[duplicate] = survivor
	}
	maps.DeleteFunc(m.into, func(duplicate, survivor system.Key) bool { return duplicate == survivor })
	return m, nil
}

// resolve spells a key of the map as the source does. asNumber means that a spreadsheet may have saved it as a number.
func (m mergeMap) resolve(written system.Key, asNumber bool) (system.Key, error) {
	alike := m.fields.Alike(written)
	namedAmong := func(keys []system.Key) []system.Key {
		return slices.DeleteFunc(slices.Clone(keys), func(key system.Key) bool { return !m.fields.Names(written, key) })
	}
	named := namedAmong(m.alike[alike])
	if other := m.otherMeaning(written, named); asNumber && other != "" {
		return "", fault.Permanentf("merge: the map's file has %s, which may also stand for the key %q, because a spreadsheet drops the leading zeros of a number and they count in %s. "+
			"Type the key into a workbook's cell that is formatted as text, or list the entry under merge.mapping", written, other, m.fields[0].Name)
	}
	switch {
	case m.selected[written] != nil:
		return written, nil
	case len(named) > 1:
		return "", fault.Permanentf("merge: %q may be any of the keys %q. Write it exactly like one of these", written, named)
	case len(named) == 1:
		return named[0], nil
	}
	// A chain may lead through a key that is not selected. Its first spelling then stands for all.
	if known := namedAmong(m.unselected[alike]); len(known) > 0 {
		return known[0], nil
	}
	m.unselected[alike] = append(m.unselected[alike], written)
	return written, nil
}

// otherMeaning returns a key that a spreadsheet would save as the same number, and that is another object's or could be a hidden one's.
// named holds the selected keys that the written one names.
func (m mergeMap) otherMeaning(written system.Key, named []system.Key) system.Key {
	alike, padded, field := m.alike[m.fields.Alike(written)], "0"+written, m.fields[0]
	switch {
	case len(alike) == 0 || !m.fields.MayHaveLostZeros(written):
	case len(alike) > min(len(named), 1):
		return alike[slices.IndexFunc(alike, func(key system.Key) bool { return key != written })]
	case !m.selectsAll && !m.fields.Names(written, padded) && (field.Length == 0 || len(padded) <= field.Length):
		return padded
	}
	return ""
}

// nearMisses returns a further sentence for each of some unselected keys that looks like a selected one.
func (m mergeMap) nearMisses(unselected ...string) (sentences string) {
	for _, text := range unselected {
		key := system.Key(text)
		if alike := m.alike[m.fields.Alike(key)]; len(alike) > 0 {
			sentences += fmt.Sprintf(". The map's %s is not the selected %s, because leading zeros count in %s", key, alike[0], m.fields.ToldApartBy(key, alike[0]))
		}
	}
	return sentences
}

// survivorOf follows a chain of merges to its end. It returns a refusal if no one object stands there.
func (m mergeMap) survivorOf(duplicate system.Key) (system.Key, []spec.Message) {
	survivor, seen := duplicate, map[system.Key]bool{}
	for ; m.into[survivor] != ""; survivor = m.into[survivor] {
		if seen[survivor] {
			return "", refusalf(codeCircularMerge, "its merges, beginning with that into %s, lead in a circle, so no object survives. Remove the survivor's entry from the map", m.into[duplicate])
		}
		seen[survivor] = true
	}
	if m.selected[survivor] == nil {
		return "", refusalf(codeNoSurvivor, "it is to be merged into %s, which this run does not select. Check that key and the filters, or choose another survivor%s", survivor, m.nearMisses(string(survivor)))
	}
	return survivor, nil
}

func refusalf(code, format string, args ...any) []spec.Message {
	return []spec.Message{{Code: code, Text: fmt.Sprintf(format, args...)}}
}
