package odata

import (
	"context"
	"errors"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Description is what $metadata says of the entities at one place of a service.
type Description struct {
	Name        string       `json:"name"`
	Description string       `json:"description,omitempty"`
	Creatable   bool         `json:"creatable"`
	Updatable   bool         `json:"updatable"`
	Properties  []Property   `json:"fields"`
	Navigations []Navigation `json:"navigations,omitempty"`
}

// Property is a field with what may be done with it.
type Property struct {
	spec.Field
	Description string `json:"description,omitempty"`
	EdmType     string `json:"edm_type"`
	Creatable   bool   `json:"creatable"`
	Updatable   bool   `json:"updatable"`
}

// Navigation leads to the entities of a child.
type Navigation struct {
	Name string `json:"name"`
	To   string `json:"to"`
	Many bool   `json:"many"`
}

// Sets lists the entity sets, as the service spells them.
func (t Target) Sets(ctx context.Context) ([]string, error) {
	m, err := t.source.model(ctx)
	if err != nil {
		return nil, err
	}
	return m.setNames(), nil
}

// Description describes an entity set, or the end of a path of navigations from one.
func (t Target) Description(ctx context.Context, name string) (Description, error) {
	p, err := t.place(ctx, name)
	if err != nil {
		return Description{}, err
	}
	d := Description{Name: p.name, Description: p.rows.label, Creatable: p.creatable, Updatable: p.updatable}
	for _, c := range p.rows.columns {
		d.Properties = append(d.Properties, Property{
			Field: c.described(), Description: c.label, EdmType: c.edmType, Creatable: c.creatable, Updatable: c.updatable && !c.field.Key,
		})
	}
	for _, via := range p.navigations {
		below, err := t.place(ctx, name+"/"+via.name)
		if err != nil {
			return Description{}, err
		}
		d.Navigations = append(d.Navigations, Navigation{Name: via.name, To: below.name, Many: via.many})
	}
	return d, nil
}

// TryToken fetches a CSRF token, as a load does before it writes.
func (t Target) TryToken(ctx context.Context) error {
	_, err := t.source.client.openSession(ctx)
	return err
}

// TryBatch reads through $batch, as the search for loaded objects does. It changes nothing.
func (t Target) TryBatch(ctx context.Context) error {
	m, err := t.source.model(ctx)
	if err != nil {
		return err
	}
	// The set with the most navigations is likely to be the one that the service is for.
	var main *place
	for _, name := range m.setNames() {
		if p, err := m.place(name); err == nil && p.creatable && (main == nil || len(p.navigations) > len(main.navigations)) {
			main = p
		}
	}
	if main == nil {
		return t.explain(errors.New("it has no entity set that can be created"))
	}
	oneKey := link{resource: escape(main.name)}.with("$top", "1").with("$select", main.key()[0].property)
	_, err = t.source.client.getAll(ctx, m.version, slices.Repeat([]link{oneKey}, 2), jsonHeader(m.version))
	return err
}

var _ system.Target = Target{}
