package system

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/spec"
)

// String returns the key as people write it, with a slash within a value as a slash. Two keys can
// be written alike, so it is only for showing: string(k) is what is stored, compared and hashed.
func (k Key) String() string {
	stored := string(k)
	if !strings.Contains(stored, "%") || !strings.Contains(stored, "/") {
		return stored
	}
	written := keyUnescaper.Replace(stored)
	// A text that KeyOf would not write is a single value. One that still has an escape could be taken for another stored key.
	if KeyOf(k.Values(0)) != k || keyUnescaper.Replace(written) != written {
		return stored
	}
	return written
}

// ShowKey is Key.String for a key in a document of package spec, or for the id of a row.
func ShowKey(stored string) string { return Key(stored).String() }

// ShowKeys returns examples as people write them.
func ShowKeys(keys spec.Keys) []string {
	shown := make([]string, len(keys.Examples))
	for i, key := range keys.Examples {
		shown[i] = ShowKey(key)
	}
	return shown
}

// Spellings leads from keys as people write them to the stored keys of one list. It holds only those that differ.
type Spellings map[string][]Key

// SpellingsOf returns the spellings of a list of keys.
func SpellingsOf(keys []Key) Spellings {
	s := Spellings{}
	for _, key := range keys {
		s.Add(key)
	}
	// A key of one value may look like another's spelling. It then means itself.
	for _, key := range keys {
		delete(s, string(key))
	}
	return s
}

// Add adds a key of the list.
func (s Spellings) Add(key Key) {
	if written := key.String(); written != string(key) && !slices.Contains(s[written], key) {
		s[written] = append(s[written], key)
	}
}

// Show returns a key of the list as people write it, or as it is stored if another is written alike.
func (s Spellings) Show(key Key) string {
	if written := key.String(); len(s[written]) == 1 {
		return written
	}
	return string(key)
}

// Stored returns the key that a person means. One that the list does not spell otherwise is returned as it is.
func (s Spellings) Stored(written Key) (Key, error) {
	switch keys := s[string(written)]; len(keys) {
	case 0:
		return written, nil
	case 1:
		return keys[0], nil
	default:
		return "", AmbiguousKey(string(written), keys)
	}
}

// AmbiguousKey says how to choose among keys that are written alike.
func AmbiguousKey(written string, keys []Key) error {
	stored := make([]string, len(keys))
	for i, key := range keys {
		stored[i] = string(key)
	}
	slices.Sort(stored)
	return fmt.Errorf("%s can mean %d keys, because a slash also separates a key's fields. Write a slash within a value as %%2F: %s", written, len(keys), strings.Join(stored, " or "))
}

// Readings returns the ways to split a key as people write it into so many values. A stored key has one.
func (k Key) Readings(fields int) []Row {
	if values := k.Values(fields); len(values) == fields {
		return []Row{values}
	}
	var readings []Row
	for at, char := range k {
		if char != '/' {
			continue
		}
		for _, rest := range k[at+1:].restReadings(fields - 1) {
			readings = append(readings, append(Row{keyUnescaper.Replace(string(k[:at]))}, rest...))
		}
	}
	return readings
}

func (k Key) restReadings(fields int) []Row {
	if fields == 1 {
		return []Row{{keyUnescaper.Replace(string(k))}}
	}
	return k.Readings(fields)
}
