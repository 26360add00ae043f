package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/spec"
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
	var err error
	g.Columns, err = m.sourceColumns(ctx, g.Source)
	return g, err
}

func (m *Migration) sourceColumns(ctx context.Context, tables map[string]system.Meanings) ([]map[string]system.SourceColumn, error) {
	origins, err := m.Model.Origins(ctx)
	if err != nil {
		return nil, err
	}
	var parts []map[string]system.SourceColumn
	for p, child := range append([]spec.Child{{SourceTable: m.Definition.SourceTable, SQL: m.Definition.SQL}}, m.Definition.Children...) {
		if child.SharesRootRow() {
			parts = append(parts, parts[0])
			continue
		}
		names := system.Names(m.Model.Schemas[p].Fields)
		recipe, err := snapshot.RecipeOf(ctx, child.SQL, names)
		if err != nil {
			return nil, err
		}
		columns := map[string]system.SourceColumn{}
		for c, name := range names {
			// SQL can read the earlier parts, and so pass on what their SQL has made.
			passedOn := child.SQL != "" && slices.ContainsFunc(parts, func(earlier map[string]system.SourceColumn) bool { return earlier[name].MadeBySQL })
			column := system.SourceColumn{MadeBySQL: passedOn || !slices.Equal(recipe[c], []string{strings.ToUpper(name)})}
			for _, origin := range origins[p][name] {
				if origin.Field == name || slices.Equal(recipe[c], []string{origin.Field}) {
					column.Description = cmp.Or(column.Description, tables[m.Model.Tables[origin.Table].Table].Fields[origin.Field].Description)
				}
			}
			columns[name] = column
		}
		parts = append(parts, columns)
	}
	return parts, nil
}
