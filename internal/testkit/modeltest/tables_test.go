package modeltest

import (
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
		if p.child != "" {
			d.children = harness.Where(p.system.Rows(p.child), p.childMatch(d.number))
		}
		all = append(all, d)
	}
	return all
}

func (p place) hasAddresses() bool { return p.child == "ADRC" }

// childMatch returns the values that an object's child rows have.
func (p place) childMatch(number string) sim.Row {
	if !p.hasAddresses() {
		return sim.Row{p.key: number}
	}
	if links := harness.Where(p.system.Rows("BUT020"), sim.Row{p.key: number}); len(links) > 0 {
		return sim.Row{"ADDRNUMBER": links[0]["ADDRNUMBER"]}
	}
	return sim.Row{"ADDRNUMBER": "9" + number[1:]}
}

// store writes a document under its number, in place of what is there.
func (p place) store(d document) {
	p.must(p.system.Put(p.root, harness.With(d.root, sim.Row{p.key: d.number})))
	if p.child == "" {
		return
	}
	match := p.childMatch(d.number)
	p.deleteRows(p.child, match)
	for _, row := range d.children {
		p.must(p.system.Put(p.child, harness.With(row, match)))
	}
	if p.hasAddresses() {
		p.deleteRows("BUT020", match)
		if len(d.children) > 0 {
			p.must(p.system.Put("BUT020", harness.With(match, sim.Row{p.key: d.number})))
		}
	}
}

func (p place) remove(number string) {
	if p.child != "" {
		p.deleteRows(p.child, p.childMatch(number))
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
	return names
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
