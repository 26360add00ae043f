package odata

import (
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/sim/db"
)

// service is the model of a writable service: a tree of entity sets, whose root comes first.
type service struct{ sets []*apiSet }

// creation says where an entity may be created.
type creation int

const (
	anywhere creation = iota
	// attached allows a deep insert and a POST to the parent's navigation, and nested only the deep insert.
	attached
	nested
)

// apiSet is an entity set over one table and those joined to it. Its table is a view with a field for each property.
type apiSet struct {
	entitySet
	sources []source

	// navigation leads from the parent to this set. The entities that belong together agree in the inherited properties.
	parent     *apiSet
	navigation string
	isMany     bool
	inherited  []property
	children   []*apiSet

	creation             creation
	isFixed, isDeletable bool
	// isShared is set if an entity's row also serves other entities. Creating the entity then fills that row.
	isShared bool
}

// source is one table of an entity set. The first has a row for each entity.
type source struct {
	table     string
	links     []link
	constants []db.Equal
	// isOwn is set if the row is written with the entity, and isNeeded if there is no entity without it.
	isOwn, isNeeded bool
}

// link demands that a field equals a field of an earlier source.
type link struct {
	field      string
	source     int
	otherField string
}

func (s *service) set(name string) *apiSet {
	return named(s.sets, func(set *apiSet) bool { return set.name == name })
}

func (s *apiSet) child(navigation string) *apiSet {
	return named(s.children, func(child *apiSet) bool { return child.navigation == navigation })
}

func named(sets []*apiSet, hasName func(*apiSet) bool) *apiSet {
	if at := slices.IndexFunc(sets, hasName); at >= 0 {
		return sets[at]
	}
	return nil
}

func (s *apiSet) keys() []property { return s.properties[:s.table.KeyLength] }

// propertyAt names the property that shows a table's field. Without a table, the field is a property's name already.
func (s *service) propertyAt(table, field string) string {
	if table == "" {
		return field
	}
	for _, set := range s.sets {
		for _, p := range set.properties {
			if p.column == field && set.sources[p.source].table == table {
				return p.name
			}
		}
	}
	return ""
}
