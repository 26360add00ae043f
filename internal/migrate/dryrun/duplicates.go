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

// hashCounts counts keys by their hashes, which keeps millions of them small.
type hashCounts map[[16]byte]int32

func hashOf(key system.Key) [16]byte {
	sum := sha256.Sum256([]byte(key))
	return [16]byte(sum[:16])
}

func (t hashCounts) add(key system.Key)      { t[hashOf(key)]++ }
func (t hashCounts) of(key system.Key) int32 { return t[hashOf(key)] }

// keyCounts counts how many objects have each source key, other key, target key and legacy reference.
type keyCounts struct {
	layout                               *system.Layout
	sources, others, targets, references hashCounts
}

func newKeyCounts(layout *system.Layout) *keyCounts {
	return &keyCounts{layout: layout, sources: hashCounts{}, others: hashCounts{}, targets: hashCounts{}, references: hashCounts{}}
}

// add counts an object. One that is to be merged is never sent, so it takes no key in the target.
func (c *keyCounts) add(object *candidate, isMerged bool) {
	c.sources.add(object.Object.Key)
	for _, key := range otherKeysOf(c.layout, object.Object) {
		c.others.add(key)
	}
	if len(object.Messages) > 0 || isMerged {
		return
	}
	if !c.layout.AssignsKey() {
		c.targets.add(c.targetKey(object))
	}
	if len(c.layout.Reference) > 0 {
		c.references.add(c.reference(object))
	}
}

func (c *keyCounts) targetKey(object *candidate) system.Key {
	return system.KeyOf(c.layout.TargetKey(object.Object.Root(), nil))
}

func (c *keyCounts) reference(object *candidate) system.Key {
	return system.KeyOf(object.Object.Root().Pick(c.layout.Reference))
}

func (c *keyCounts) selected(key system.Key) bool { return c.sources.of(key) > 0 }

func (c *keyCounts) sharedSourceKey(object *candidate) []spec.Message {
	if count := c.sources.of(object.Object.Key); count > 1 {
		return []spec.Message{{Code: codeSameSourceKey, Text: fmt.Sprintf("%d source rows have this key, and each object needs its own. Check key_fields, and the joins in sql", count)}}
	}
	return nil
}

// clashes returns a message for each of the object's identities in the target that another object shares.
func (c *keyCounts) clashes(object *candidate) []spec.Message {
	var messages []spec.Message
	if key := c.targetKey(object); c.targets.of(key) > 1 {
		messages = append(messages, spec.Message{Code: codeSameTargetKey, Field: c.keyOrigin(),
			Text: fmt.Sprintf("%d objects would get the same key %s in the target. Check how the key is mapped. If they are one object, name them in merge", c.targets.of(key), key)})
	}
	if reference := c.reference(object); c.references.of(reference) > 1 {
		messages = append(messages, spec.Message{Code: codeSameReference,
			Field: c.layout.Parts[0].Columns[c.layout.Reference[len(c.layout.Reference)-1]].Origin,
			Text:  fmt.Sprintf("%d objects would get the same legacy reference %s, and each needs its own. Check how it is mapped", c.references.of(reference), reference)})
	}
	return messages
}

// keyOrigin names the source field behind the target key, where that is one field.
func (c *keyCounts) keyOrigin() string {
	if len(c.layout.Key) != 1 {
		return ""
	}
	return c.layout.Parts[0].Columns[c.layout.Key[0].Column].Origin
}
