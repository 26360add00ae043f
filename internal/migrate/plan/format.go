package plan

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// format is the version of the files that a new plan gets. Every older one still opens.
const format = 2

// readManifest reads a manifest of any format up to today's.
func readManifest(stored json.RawMessage) (Manifest, error) {
	// A newer format may not fit today's types, so the version is read by itself.
	var head struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(stored, &head); err != nil {
		return Manifest{}, err
	}
	if head.Format > format {
		return Manifest{}, fmt.Errorf("it has format %d, and this sapmigrate knows formats up to %d. Use the newer sapmigrate that made it", head.Format, format)
	}
	var manifest Manifest
	if err := json.Unmarshal(stored, &manifest); err != nil || head.Format == format {
		return manifest, err
	}
	return manifest, manifest.completeFormat1(stored)
}

// identify gives a new plan its digest, and its layout an id.
func (m *Manifest) identify() error {
	layout := *m.Layout
	layout.ID, m.Layout = "", &layout
	def := m.Definition
	rules, err := json.Marshal(spec.Definition{SQL: def.SQL, Sources: def.Sources, Spreadsheet: def.Spreadsheet, RejectIf: def.RejectIf, FieldMapping: def.FieldMapping, Children: def.Children})
	if err != nil {
		return err
	}
	m.Rules = system.ShortHash(string(rules))
	encoded, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return m.identifyBy(encoded)
}

// identifyBy hashes the JSON as it was written. Today's Go types may have more
// fields than those that wrote it, and would give other bytes for the same plan.
func (m *Manifest) identifyBy(encoded json.RawMessage) error {
	const layoutIDBytes, digestBytes = 16, 6
	var written struct {
		Definition json.RawMessage `json:"definition"`
		Layout     json.RawMessage `json:"layout"`
		Batches    []struct {
			Objects string `json:"objects"`
			Sources string `json:"sources"`
		} `json:"batches"`
	}
	if err := json.Unmarshal(encoded, &written); err != nil {
		return err
	}
	m.Layout.ID = checksum(written.Layout, layoutIDBytes)
	// Inside a JSON string each quotation mark is escaped, so this can only match the key itself.
	definition := bytes.Replace(written.Definition, []byte(`,"dry_run":true`), nil, 1)
	definition = bytes.Replace(definition, []byte(`,"new_source":true`), nil, 1)
	covered := fmt.Append(nil, checksum(definition, sha256.Size), m.Target.SystemID, m.Target.Client, m.Layout.ID, written.Batches, m.Held)
	if len(m.Orphans) > 0 {
		covered = fmt.Append(covered, m.Orphans)
	}
	if len(m.Controls) > 0 {
		covered = fmt.Append(covered, m.Controls)
	}
	if m.ValueMaps != "" {
		covered = fmt.Append(covered, m.ValueMaps)
	}
	if len(m.Merged) > 0 {
		covered = fmt.Append(covered, "merged", m.Merged)
	}
	m.Digest = checksum(covered, digestBytes)
	return nil
}

func checksum(content []byte, length int) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:length])
}
