package dryrun

import (
	"crypto/sha256"
	"fmt"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	codeSameSourceKey = "duplicate_source_key"
	codeSameTargetKey = "duplicate_target_key"
	codeSameReference = "duplicate_legacy_reference"
)

// tally counts keys by their hashes, which keeps millions of them small.
type tally map[[16]byte]int32

func hashOf(key system.Key) [16]byte {
	sum := sha256.Sum256([]byte(key))
	return [16]byte(sum[:16])
}

func (t tally) add(key system.Key)      { t[hashOf(key)]++ }
func (t tally) of(key system.Key) int32 { return t[hashOf(key)] }

// census counts how many objects have each source key, target key and legacy reference.
type census struct {
	layout                       *system.Layout
	sources, targets, references tally
}

func newCensus(layout *system.Layout) *census {
	return &census{layout: layout, sources: tally{}, targets: tally{}, references: tally{}}
}

func (c *census) add(object *candidate) {
	if c.sources.add(object.Object.Key); len(object.Messages) > 0 {
		return
	}
	if !c.layout.AssignsKey() {
		c.targets.add(c.targetKey(object))
	}
	if len(c.layout.Reference) > 0 {
		c.references.add(c.reference(object))
	}
}

func (c *census) targetKey(object *candidate) system.Key {
	return system.KeyOf(c.layout.TargetKey(object.Object.Root(), nil))
}

func (c *census) reference(object *candidate) system.Key {
	return system.KeyOf(object.Object.Root().Pick(c.layout.Reference))
}

func (c *census) selected(key system.Key) bool { return c.sources.of(key) > 0 }

func (c *census) sharedSourceKey(object *candidate) []spec.Message {
	if count := c.sources.of(object.Object.Key); count > 1 {
		return []spec.Message{{Code: codeSameSourceKey, Text: fmt.Sprintf("%d source rows have this key: check key_fields, and the joins in sql", count)}}
	}
	return nil
}

// clashes returns a message for each of the object's identities in the target that another object shares.
func (c *census) clashes(object *candidate) []spec.Message {
	var messages []spec.Message
	if key := c.targetKey(object); c.targets.of(key) > 1 {
		messages = append(messages, spec.Message{Code: codeSameTargetKey, Field: c.keyOrigin(),
			Text: fmt.Sprintf("%d objects end with the target key %s", c.targets.of(key), key)})
	}
	if reference := c.reference(object); c.references.of(reference) > 1 {
		messages = append(messages, spec.Message{Code: codeSameReference,
			Field: c.layout.Parts[0].Columns[c.layout.Reference[len(c.layout.Reference)-1]].Origin,
			Text:  fmt.Sprintf("%d objects end with the legacy reference %s", c.references.of(reference), reference)})
	}
	return messages
}

// keyOrigin names the source field behind the target key, where that is one field.
func (c *census) keyOrigin() string {
	if len(c.layout.Key) != 1 {
		return ""
	}
	return c.layout.Parts[0].Columns[c.layout.Key[0].Column].Origin
}
