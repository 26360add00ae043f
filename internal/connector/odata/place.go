package odata

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// place is where a service has entities of one type: an entity set, or the end of a path of navigations from one.
type place struct {
	rows *table
	// name is that of the entity set. Entities that are contained in others have none, and it is then that of their type.
	name                 string
	inSet                bool
	creatable, updatable bool
	navigations          []navigation

	// above and via are set at the end of a navigation.
	above *place
	via   navigation
}

// navigation leads from an entity to others.
type navigation struct {
	name, toType string
	many         bool
}

// place resolves a name such as A_BusinessPartner/to_Customer/to_CustomerCompany, in any case. One name always gives the same pointer.
func (m *metadata) place(path string) (*place, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.resolve(path)
}

func (m *metadata) resolve(path string) (p *place, err error) {
	if known := m.places[strings.ToUpper(path)]; known != nil {
		return known, nil
	}
	if cut := strings.LastIndex(path, "/"); cut >= 0 {
		if p, err = m.resolve(path[:cut]); err == nil {
			p, err = m.below(p, path[cut+1:])
		}
	} else if at := slices.IndexFunc(m.sets, func(set edmSet) bool { return strings.EqualFold(set.Name, path) }); at >= 0 {
		p, err = m.placeOf(m.sets[at], true)
	} else {
		err = fmt.Errorf("there is no entity set %s. The service has: %.2000s", path, strings.Join(m.setNames(), ", "))
	}
	if err != nil {
		return nil, err
	}
	m.places[strings.ToUpper(path)] = p
	return p, nil
}

func (m *metadata) setNames() []string {
	names := make([]string, len(m.sets))
	for i, set := range m.sets {
		names[i] = set.Name
	}
	return slices.Sorted(slices.Values(names))
}

func (m *metadata) placeOf(set edmSet, inSet bool) (*place, error) {
	rows, err := m.table(set)
	if err != nil {
		return nil, err
	}
	p := &place{
		rows: rows, name: set.Name, inSet: inSet,
		creatable: set.Creatable != "false" && !set.Annotations.term("InsertRestrictions").forbids("Insertable", "", ""),
		updatable: set.Updatable != "false" && !set.Annotations.term("UpdateRestrictions").forbids("Updatable", "", ""),
	}
	described, err := m.entityType(set.Type)
	for _, declared := range described.Navigations {
		p.navigations = append(p.navigations, m.navigation(declared))
	}
	return p, err
}

func (m *metadata) below(above *place, name string) (*place, error) {
	at := slices.IndexFunc(above.navigations, func(n navigation) bool { return strings.EqualFold(n.name, name) })
	if at < 0 {
		var names []string
		for _, n := range above.navigations {
			names = append(names, n.name)
		}
		return nil, fmt.Errorf("%s has no navigation %s. It has: %s", above.name, name, strings.Join(names, ", "))
	}
	via := above.navigations[at]
	set := edmSet{Name: via.toType[strings.LastIndex(via.toType, ".")+1:], Type: via.toType}
	found := slices.IndexFunc(m.sets, func(set edmSet) bool { return set.Type == via.toType })
	if found >= 0 {
		set = m.sets[found]
	}
	p, err := m.placeOf(set, found >= 0)
	if err != nil {
		return nil, err
	}
	p.above, p.via = above, via
	return p, nil
}

// levels returns the places from the entity set down to this one.
func (p *place) levels() []*place {
	if p.above == nil {
		return []*place{p}
	}
	return append(p.above.levels(), p)
}

// property finds a column by a name that has ../ in front for each level above, and says on which level it is.
func (p *place) property(name string) (c *column, level int, err error) {
	at := p
	own := name
	for ; at.above != nil && system.IsParentField(own); at = at.above {
		own = strings.TrimPrefix(own, spec.ParentPrefix)
	}
	switch c = at.rows.column(strings.ToUpper(own)); {
	case c == nil:
		return nil, 0, fmt.Errorf("%s has no property %s", p.name, name)
	case c.kind == unreadable:
		return nil, 0, fmt.Errorf("property %s is of type %s, which no field of a table can hold. Leave it out", name, c.edmType)
	}
	return c, len(at.levels()) - 1, nil
}

// schema has the properties as the service spells them, and then those of each level above.
func (p *place) schema() system.Schema {
	schema := system.Schema{Table: p.name}
	for at, prefix := p, ""; at != nil; at, prefix = at.above, prefix+spec.ParentPrefix {
		for _, c := range at.rows.columns {
			field := c.described()
			field.Name, field.Key = prefix+field.Name, field.Key && at == p
			schema.Fields = append(schema.Fields, field)
		}
	}
	return schema
}

func (p *place) key() (columns []*column) {
	for i := range p.rows.columns {
		if c := &p.rows.columns[i]; c.field.Key {
			columns = append(columns, c)
		}
	}
	return columns
}

// address returns the resource of one entity. above is that of the entity that it was reached from, if any.
func (p *place) address(above string, key system.Row) (string, error) {
	resource := escape(p.name)
	if !p.inSet {
		resource = above + "/" + escape(p.via.name)
	}
	if !p.inSet && !p.via.many {
		return resource, nil
	}
	pairs := make([]string, len(key))
	for i, c := range p.key() {
		literal, ok := c.literal(p.rows.version, key[i])
		if !ok {
			return "", fmt.Errorf("an entity of %s has %q in its key property %s, which cannot be written in an address", p.name, key[i], c.property)
		}
		// A path may have quotation marks as they are, and that is how SAP writes its own addresses.
		pairs[i] = escape(c.property) + "=" + strings.ReplaceAll(escape(literal), "%27", "'")
	}
	return resource + "(" + strings.Join(pairs, ",") + ")", nil
}
