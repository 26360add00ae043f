package inspect

import (
	"context"

	"github.com/sapmigrate/sapmigrate/internal/migrate/control"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/spec"
)

// checkControls needs a layout that is whole, so it waits until the mapping has no problems.
func (m *Migration) checkControls(ctx context.Context) (err error) {
	if len(m.Definition.Controls) == 0 || len(m.Mapping.Problems) > 0 {
		return nil
	}
	key := make([]spec.Field, len(m.Model.KeyFields()))
	for i, name := range m.Model.KeyFields() {
		key[i], _ = m.Model.Schemas[0].Field(name)
	}
	m.Controls, err = control.Describe(ctx, control.Migration{Definition: m.Definition, Systems: m.Systems, Target: m.Target, Mapping: m.Mapping, Key: key})
	if err == nil {
		m.Model.Warnings = append(m.Model.Warnings, m.Controls.Warnings()...)
	}
	return m.check(spec.CheckControls, err)
}

// Extract copies the tables of the definition and of its controls into a snapshot.
func (m *Migration) Extract(ctx context.Context, into snapshot.Snapshot) error {
	if err := into.Extract(ctx, m.Model, m.Systems); err != nil || m.Controls == nil {
		return err
	}
	return m.Controls.Extract(ctx, into)
}
