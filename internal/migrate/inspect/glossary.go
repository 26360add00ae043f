package inspect

import (
	"context"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// Glossary reads the descriptions of what the mapping names. It needs a Mapping.
func (m *Migration) Glossary(ctx context.Context) (system.Glossary, error) {
	g := system.Glossary{Source: map[string]system.Meanings{}, Target: map[string]system.Meanings{}, Inputs: map[string]system.Meaning{}}
	for _, table := range m.Model.Tables {
		source, err := m.Systems.Source(table.System)
		if err != nil {
			return g, err
		}
		if g.Source[table.Table], err = system.Explain(ctx, source, table.Table); err != nil {
			return g, err
		}
	}
	inputs, explainsInputs := m.Target.(system.InputExplainer)
	for _, part := range m.Mapping.Parts {
		var err error
		if part.Target.Table != "" {
			if g.Target[part.Target.Table], err = system.Explain(ctx, m.Target, part.Target.Table); err != nil {
				return g, err
			}
		}
		for _, field := range part.Fields {
			if explainsInputs && field.Input != "" {
				if g.Inputs[field.Input], err = inputs.ExplainInput(ctx, m.Definition, field.Input); err != nil {
					return g, err
				}
			}
		}
	}
	return g, nil
}
