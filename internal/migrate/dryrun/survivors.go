package dryrun

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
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
)

// mergeMap is a merge's value map, with its keys spelt as the source spells them.
type mergeMap struct {
	into map[system.Key]system.Key
	// selected holds the objects that the map names. A key has several if the source has it twice.
	selected map[system.Key][]system.SourceObject
}

// readMergeMap finds the objects that a map's entries name. A spreadsheet drops leading zeros, so 100000 names 0000100000.
func readMergeMap(ctx context.Context, entries []spec.MapEntry, shaper *snapshot.Shaper, keyFields int) (mergeMap, error) {
	shortest := func(key system.Key) system.Key { return key.Shortest(keyFields) }
	entries = slices.DeleteFunc(entries, func(entry spec.MapEntry) bool { return strings.TrimSpace(entry.Target) == "" })
	m := mergeMap{into: map[system.Key]system.Key{}, selected: map[system.Key][]system.SourceObject{}}
	if len(entries) == 0 {
		return m, nil
	}
	spellings := map[system.Key][]system.Key{}
	for _, entry := range entries {
		spellings[shortest(system.Key(entry.Source))], spellings[shortest(system.Key(entry.Target))] = nil, nil
	}
	objects, err := shaper.Pick(ctx, func(key system.Key) bool { _, named := spellings[shortest(key)]; return named })
	if err != nil {
		return m, err
	}
	for _, object := range objects {
		m.selected[object.Key] = append(m.selected[object.Key], object)
		if len(m.selected[object.Key]) == 1 {
			spellings[shortest(object.Key)] = append(spellings[shortest(object.Key)], object.Key)
		}
	}
	for _, entry := range entries {
		pair := []system.Key{system.Key(entry.Source), system.Key(entry.Target)}
		for i, key := range pair {
			switch known := spellings[shortest(key)]; {
			case m.selected[key] != nil:
			case len(known) > 1:
				return m, fault.Permanentf("merge: %q may be any of the keys %q. Write it exactly like one of these", key, known)
			case len(known) == 1:
				pair[i] = known[0]
			default:
				// A chain may lead through a key that is not selected. Its first spelling then stands for all.
				spellings[shortest(key)] = []system.Key{key}
			}
		}
		if other, twice := m.into[pair[0]]; twice && other != pair[1] {
			return m, fault.Permanentf("merge: %s is merged into both %s and %s. Keep only one of these entries", pair[0], other, pair[1])
		}
		m.into[pair[0]] = pair[1]
	}
	maps.DeleteFunc(m.into, func(duplicate, survivor system.Key) bool { return duplicate == survivor })
	return m, nil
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
		return "", refusalf(codeNoSurvivor, "it is to be merged into %s, which this run does not select. Check that key and the filters, or choose another survivor", survivor)
	}
	return survivor, nil
}

func refusalf(code, format string, args ...any) []spec.Message {
	return []spec.Message{{Code: code, Text: fmt.Sprintf(format, args...)}}
}
