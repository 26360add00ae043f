package plan

import (
	"encoding/json"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// HasSkippedObjects reports whether the plan has the values of the objects that it skips, and its orphans. Format 1 does not.
func (m *Manifest) HasSkippedObjects() bool { return m.Format > 1 }

// completeFormat1 adds what format 1 did not store: the identities and the protocol.
func (m *Manifest) completeFormat1(stored json.RawMessage) error {
	def := m.Definition
	m.Protocol = system.Protocol{CommitsItself: def.BAPI.CommitsItself, TakesBatches: def.SendsBatches(), Repeatable: def.Repeatable()}
	return m.identifyBy(stored)
}
