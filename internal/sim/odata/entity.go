package odata

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim/bapi"
	"github.com/sapmigrate/sapmigrate/internal/sim/db"
	"github.com/sapmigrate/sapmigrate/internal/sim/ddic"
)

// tables is the database, or a draft of it.
type tables interface {
	Matching(table string, wanted ...db.Equal) []ddic.Record
}

// entity is a row of a set's view.
type entity struct {
	ddic.Record
	set *apiSet
	// rows has one for each source. It has no values where a join has found nothing.
	rows []ddic.Record
}

// computed gives the properties that no field holds, from the entity's first row.
var computed = map[string]func(ddic.Record) string{
	"BusinessPartnerFullName": func(partner ddic.Record) string {
		names := bapi.PartnerNames(partner)
		return strings.TrimSpace(names[0] + " " + names[1])
	},
	// It covers the whole row, so that it also notices a change that was made without the service.
	"ETag": func(row ddic.Record) string {
		sum := sha256.Sum256([]byte(strings.Join(row.Values, "\x00")))
		return fmt.Sprintf("%X", sum[:13])
	},
}

// find returns the entities that have all the values, in the order of the key.
func (s *apiSet) find(in tables, pins ...pin) []entity {
	var found []entity
	for _, row := range s.candidates(in, pins) {
		for _, e := range s.entitiesOf(in, row) {
			if !slices.ContainsFunc(pins, func(p pin) bool { return e.Get(p.Name) != p.value }) {
				found = append(found, e)
			}
		}
	}
	slices.SortFunc(found, byKey)
	return found
}

func byKey(a, b entity) int { return slices.Compare(a.Key(), b.Key()) }

// candidates returns rows of the first source. If the leading value lies in a joined table, it follows that join backwards.
func (s *apiSet) candidates(in tables, pins []pin) []ddic.Record {
	main := s.sources[0]
	wanted := make([]db.Equal, 0, len(pins)+len(main.constants))
	for _, p := range pins {
		if p.source == 0 && p.column != "" {
			wanted = append(wanted, db.Equal{Field: p.column, Value: p.value})
		}
	}
	wanted = append(wanted, main.constants...)
	if len(pins) == 0 {
		return in.Matching(main.table, wanted...)
	}
	lead := pins[max(0, slices.IndexFunc(pins, func(p pin) bool { return p.name == s.properties[0].name }))]
	joined := s.sources[lead.source]
	// An initial value also stands for a row that is missing.
	if lead.source == 0 || lead.value == lead.Initial() || slices.ContainsFunc(joined.links, func(l link) bool { return l.source != 0 }) {
		return in.Matching(main.table, wanted...)
	}
	var rows []ddic.Record
	for _, other := range in.Matching(joined.table, append([]db.Equal{{Field: lead.column, Value: lead.value}}, joined.constants...)...) {
		var back []db.Equal
		for _, l := range joined.links {
			back = append(back, db.Equal{Field: l.otherField, Value: other.Get(l.field)})
		}
		rows = append(rows, in.Matching(main.table, append(back, wanted...)...)...)
	}
	slices.SortFunc(rows, func(a, b ddic.Record) int { return slices.Compare(a.Key(), b.Key()) })
	return slices.CompactFunc(rows, func(a, b ddic.Record) bool { return slices.Equal(a.Key(), b.Key()) })
}

// conditions returns what a source's row must have, given the rows of the sources before it.
func (s source) conditions(earlier []ddic.Record) []db.Equal {
	wanted := make([]db.Equal, 0, len(s.links)+len(s.constants))
	for _, l := range s.links {
		wanted = append(wanted, db.Equal{Field: l.field, Value: earlier[l.source].Get(l.otherField)})
	}
	return append(wanted, s.constants...)
}

// entitiesOf joins the other sources to some rows. Only a source that is needed can give several entities, or none.
func (s *apiSet) entitiesOf(in tables, rows ...ddic.Record) []entity {
	if len(rows) == len(s.sources) {
		return []entity{s.assemble(rows)}
	}
	next := s.sources[len(rows)]
	matches := in.Matching(next.table, next.conditions(rows)...)
	if !next.isNeeded {
		matches = append(matches, ddic.Record{})[:1]
	}
	var entities []entity
	for _, match := range matches {
		entities = append(entities, s.entitiesOf(in, append(slices.Clip(rows), match)...)...)
	}
	return entities
}

func (s *apiSet) assemble(rows []ddic.Record) entity {
	e := entity{s.table.New(), s, rows}
	for i := range s.properties {
		if p := &s.properties[i]; p.column == "" {
			e.Values[i] = computed[p.name](rows[0])
		} else if rows[p.source].Values != nil {
			e.Values[i] = rows[p.source].Get(p.column)
		}
	}
	return e
}

// pins demands the values that the entity has in properties of these names.
func (e entity) pins(properties []property) []pin {
	pins := make([]pin, len(properties))
	for i, p := range properties {
		pins[i] = pin{p, e.Get(p.Name)}
	}
	return pins
}

func (e entity) children(in tables, set *apiSet) []entity {
	return set.find(in, e.pins(set.inherited)...)
}

// again reads the entity anew.
func (e entity) again(in tables) (entity, error) {
	return e.set.one(e.set.find(in, e.pins(e.set.keys())...))
}

func (s *apiSet) one(found []entity) (entity, error) {
	if len(found) == 0 {
		return entity{}, notFound(s.name + "Type")
	}
	return found[0], nil
}

// parentOf finds the entity that has the inherited values.
func (s *apiSet) parentOf(in tables, inherited []pin) (entity, error) {
	pins := make([]pin, len(inherited))
	for i, p := range inherited {
		own, err := s.parent.property(p.name)
		if err != nil {
			return entity{}, err
		}
		pins[i] = pin{own, p.value}
	}
	return s.parent.one(s.parent.find(in, pins...))
}

// root returns the partner, product or order that the entity belongs to.
func (e entity) root(in tables) (entity, error) {
	if e.set.parent == nil {
		return e, nil
	}
	parent, err := e.set.parentOf(in, e.pins(e.set.inherited))
	if err != nil {
		return parent, err
	}
	return parent.root(in)
}
