package odata

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// codeNoParent rejects an object in which a child's row has no one row above it to belong to.
const codeNoParent = "no_parent_row"

// part is a part of a layout, at its place in the service.
type part struct {
	*place
	system.Part
	index int
	// parent is nil for the root.
	parent   *part
	children []*part
	// own holds the mapped properties of the part's own entities.
	own  []mapped
	ties []tie
}

// mapped is a property with the position of its value in a row.
type mapped struct {
	*column
	at int
}

// tie says that a row belongs below the row, so many levels up, that has an equal value.
type tie struct{ at, levelsUp, atAbove int }

func (w *writer) addPart(at *place, laidOut system.Part) error {
	p := &part{place: at, Part: laidOut, index: len(w.parts)}
	if at.above != nil {
		// The definition's check has made sure that there is one.
		p.parent = w.parts[slices.IndexFunc(w.parts, func(other *part) bool { return other.place == at.above })]
		p.parent.children = append(p.parent.children, p)
	}
	w.parts = append(w.parts, p)
	for _, position := range laidOut.StoredColumns() {
		name := laidOut.Columns[position].Stored
		c, _, err := at.property(name)
		if err != nil {
			return err
		}
		levelsUp := strings.Count(name, spec.ParentPrefix)
		if levelsUp == 0 {
			p.own = append(p.own, mapped{c, position})
		}
		if !p.addTie(c.property, position, levelsUp) && levelsUp > 0 {
			return fmt.Errorf("child %s maps %s, but the row above does not map %s. Add an entry for it there", laidOut.Name, name, c.property)
		}
	}
	return nil
}

// addTie ties a property to the one of its name above. One of the row's own properties is tied only to a key of its parent.
func (p *part) addTie(property string, position, levelsUp int) bool {
	above := p.parent
	for range levelsUp - 1 {
		above = above.parent
	}
	if above == nil {
		return false
	}
	at := slices.IndexFunc(above.own, func(m mapped) bool { return m.property == property && (levelsUp > 0 || m.field.Key) })
	if at >= 0 {
		p.ties = append(p.ties, tie{at: position, levelsUp: max(1, levelsUp), atAbove: above.own[at].at})
	}
	return at >= 0
}

// node is a row with the rows below it.
type node struct {
	*part
	row   system.Row
	upper *node
	lower []*node
}

func (n *node) fitsBelow(upper *node) bool {
	return !slices.ContainsFunc(n.ties, func(t tie) bool {
		above := upper
		for range t.levelsUp - 1 {
			above = above.upper
		}
		return above.row[t.atAbove] != n.row[t.at]
	})
}

// tree puts each row of an object below the row that it belongs to.
func (w *writer) tree(object system.Object) (*node, []spec.Message) {
	nodes := make([][]*node, len(w.parts))
	nodes[0] = []*node{{part: w.parts[0], row: object.Root()}}
	for _, p := range w.parts[1:] {
		for _, row := range object.Rows[p.index] {
			n := &node{part: p, row: row}
			uppers := slices.DeleteFunc(slices.Clone(nodes[p.parent.index]), func(upper *node) bool { return !n.fitsBelow(upper) })
			if problem := n.placeBelow(uppers); problem != "" {
				return nil, []spec.Message{{Code: codeNoParent, Text: fmt.Sprintf("child %s has %s", p.Name, problem)}}
			}
			nodes[p.index] = append(nodes[p.index], n)
		}
	}
	return nodes[0][0], nil
}

func (n *node) placeBelow(uppers []*node) (problem string) {
	switch {
	case len(uppers) == 0:
		return fmt.Sprintf("a row that belongs to no row of %s. Select only rows whose parent is selected too", n.parent.name)
	case len(uppers) > 1:
		return fmt.Sprintf("a row that could belong to %d rows of %s. Map the properties that tell those apart in this child too, with ../ before their names", len(uppers), n.parent.name)
	case !n.via.many && len(uppers[0].lowerOf(n.part)) > 0:
		return fmt.Sprintf("several rows, but %s holds only one. Check the joins in sql", n.via.name)
	}
	n.upper, uppers[0].lower = uppers[0], append(uppers[0].lower, n)
	return ""
}

func (n *node) lowerOf(p *part) []*node {
	return slices.DeleteFunc(slices.Clone(n.lower), func(lower *node) bool { return lower.part != p })
}

// parts returns the part of a row, and that of each row below it.
func (n *node) parts() []*part {
	parts := []*part{n.part}
	for _, lower := range n.lower {
		parts = append(parts, lower.parts()...)
	}
	return parts
}

// isLeftToTarget reports whether a blank value asks the target to choose one.
func (n *node) isLeftToTarget(m mapped) bool {
	return n.Columns[m.at].Derived && abap.IsInitial(m.field, n.row[m.at])
}
