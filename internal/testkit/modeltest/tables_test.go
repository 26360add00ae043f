package modeltest

import (
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/sim/simtest"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
)

// document is an object as a simulator's tables have it.
type document struct {
	// number is its key in the system that has it.
	number   string
	root     sim.Row
	children []sim.Row
}

// place is one kind of object in one system. It reads and writes the tables directly, without the product.
type place struct {
	tables
	system      *simtest.System
	otherTables []string
	must        func(error)
}

func (s *sequence) inSource(m *migration) place {
	return place{tables: m.source, system: s.source, must: s.must}
}

func (s *sequence) inTarget(m *migration) place {
	return place{tables: m.target, system: s.S4, otherTables: m.otherTables, must: s.must}
}

func (p place) documents() []document {
	var all []document
	for _, root := range p.system.Rows(p.root) {
		d := document{number: root[p.key], root: root}
		for _, match := range p.childMatches(d.number) {
			d.children = append(d.children, harness.Where(p.system.Rows(p.child), match)...)
		}
		all = append(all, d)
	}
	return all
}

// hasAddresses holds for the partners in the target. Each of their addresses has a number, to which BUT020 links.
func (p place) hasAddresses() bool { return p.child == "ADRC" }

// childMatches returns the values by which an object's child rows are found.
func (p place) childMatches(number string) (matches []sim.Row) {
	switch {
	case p.child == "":
		return nil
	case !p.hasAddresses():
		return []sim.Row{{p.key: number}}
	}
	for _, link := range harness.Where(p.system.Rows("BUT020"), sim.Row{p.key: number}) {
		matches = append(matches, sim.Row{"ADDRNUMBER": link["ADDRNUMBER"]})
	}
	return matches
}

// store writes a document under its number, in place of what is there.
func (p place) store(d document) {
	own := sim.Row{p.key: d.number}
	p.must(p.system.Put(p.root, harness.With(d.root, own)))
	earlier := p.childMatches(d.number)
	p.removeChildren(d.number)
	for _, row := range d.children {
		match := own
		if p.hasAddresses() {
			match = sim.Row{"ADDRNUMBER": row["ADDRNUMBER"]}
			if len(harness.Where(earlier, match)) == 0 {
				match["ADDRNUMBER"] = fmt.Sprintf("9%d%s", slices.Index(p.childID.values, row[p.childID.name]), d.number[2:])
			}
			p.must(p.system.Put("BUT020", harness.With(match, own)))
		}
		p.must(p.system.Put(p.child, harness.With(row, match)))
	}
}

func (p place) removeChildren(number string) {
	for _, match := range p.childMatches(number) {
		p.deleteRows(p.child, match)
		if p.hasAddresses() {
			p.deleteRows("BUT020", match)
		}
	}
}

func (p place) remove(number string) {
	p.removeChildren(number)
	if p.hasAddresses() {
		p.removeCustomerOf(number)
	}
	for _, table := range append([]string{p.root}, p.otherTables...) {
		p.deleteRows(table, sim.Row{p.key: number})
	}
}

func (p place) deleteRows(table string, match sim.Row) {
	_, err := p.system.Delete(table, match)
	p.must(err)
}

// copiesOf returns what the target has of a source object.
func (s *sequence) copiesOf(m *migration, key string) []document {
	return slices.DeleteFunc(s.inTarget(m).documents(), func(d document) bool { return d.root[m.marker] != key })
}

// backup holds the rows of all tables that the migrations write in the target.
type backup map[string][]sim.Row

func targetTables() (names []string) {
	for _, m := range migrations {
		names = slices.Concat(names, []string{m.target.root, m.target.child}, m.otherTables)
	}
	return slices.Concat(names, customerTables, []string{customerLinks})
}

func (s *sequence) backUpTarget() backup {
	rows := backup{}
	for _, table := range targetTables() {
		rows[table] = s.S4.Rows(table)
	}
	return rows
}

// restoreTarget also sets the number ranges back. An empty backup makes it a refresh.
func (s *sequence) restoreTarget(rows backup) {
	for _, table := range targetTables() {
		_, err := s.S4.Delete(table, nil)
		s.must(err)
		s.must(s.S4.Put(table, rows[table]...))
	}
	s.S4.ResetNumbers()
}
