package odata

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// deletionProperties end the names that SAP's services give to deletion flags.
var deletionProperties = []string{"IsMarkedForDeletion", "IsMarkedForArchiving", "DeletionIndicator"}

// meaning has no check table, since $metadata names none.
func (c *column) meaning() system.Meaning {
	marksDeletion, _ := system.DeletionFlag(c.field, "")
	named := slices.ContainsFunc(deletionProperties, func(ending string) bool { return strings.HasSuffix(c.property, ending) })
	return system.Meaning{Description: c.label, MarksDeletion: marksDeletion || (named && c.kind == boolean)}
}

// Explain implements system.Explainer with the labels in $metadata.
func (s *Source) Explain(ctx context.Context, name string) (system.Meanings, error) {
	t, err := s.table(ctx, name)
	if err != nil {
		return system.Meanings{}, err
	}
	meanings := system.Meanings{Description: t.label, Fields: map[string]system.Meaning{}}
	for i := range t.columns {
		meanings.Fields[t.columns[i].field.Name] = t.columns[i].meaning()
	}
	return meanings, nil
}

// Explain implements system.Explainer. It names the properties as Describe does.
func (t Target) Explain(ctx context.Context, name string) (system.Meanings, error) {
	p, err := t.place(ctx, name)
	if err != nil {
		return system.Meanings{}, err
	}
	meanings := system.Meanings{Description: p.rows.label, Fields: map[string]system.Meaning{}}
	for at, prefix := p, ""; at != nil; at, prefix = at.above, prefix+spec.ParentPrefix {
		for i := range at.rows.columns {
			meanings.Fields[prefix+at.rows.columns[i].property] = at.rows.columns[i].meaning()
		}
	}
	return meanings, nil
}

// ExplainInput implements system.InputExplainer for a property or a navigation, with the navigations before it.
func (t Target) ExplainInput(ctx context.Context, def spec.Definition, name string) (system.Meaning, error) {
	if below, err := t.place(ctx, def.TargetTable+"/"+name); err == nil {
		return system.Meaning{Description: below.rows.label}, nil
	}
	p, err := t.place(ctx, path.Dir(def.TargetTable+"/"+name))
	if err != nil {
		return system.Meaning{}, err
	}
	c, _, err := p.property(path.Base(name))
	if err != nil {
		return system.Meaning{}, t.explain(err)
	}
	return c.meaning(), nil
}
