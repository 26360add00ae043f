package plan

import (
	"cmp"

	"github.com/sapmigrate/sapmigrate/internal/storage/store"
	"github.com/sapmigrate/sapmigrate/spec"
)

const correctionsFolder = "corrections"

// WriteCorrections stores corrections and returns the id by which a definition names them.
func WriteCorrections(s *store.Store, corrections []spec.Correction) (string, error) {
	hash, err := store.Seal(s, correctionsFolder, corrections)
	return string(hash), err
}

// ReadCorrections returns the corrections with an id. An empty id names none.
func ReadCorrections(s *store.Store, id string) ([]spec.Correction, error) {
	if id == "" {
		return nil, nil
	}
	return store.Unseal[[]spec.Correction](s, correctionsFolder, store.Hash(id))
}

// CorrectionsToKeep returns the id of the corrections that the plan's run was given, and that a further round needs again.
func (m *Manifest) CorrectionsToKeep() string {
	return cmp.Or(m.StillFitting, m.Definition.Corrections)
}
