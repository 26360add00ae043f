package draft

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/spec"
)

// isDecided reports whether a part has an entry that is no question. A child without one would not be valid.
func (w *writer) isDecided(p *part) bool {
	return slices.ContainsFunc(p.pairs, func(paired pair) bool { return w.entryFor(p.table, paired).doubt == "" })
}

// proposeUndecidedChildren also takes in the children below them, whose rows would have no row above.
func (w *writer) proposeUndecidedChildren() {
	for _, p := range w.children {
		above := p.groups[0].above
		p.isProposal = p.isProposal || !w.isDecided(p) || (above != nil && w.partOf(above) == nil)
	}
}

func (w *writer) allChildren() {
	var chosen []string
	for _, p := range w.children {
		if !p.isProposal && p.table != w.root.table {
			chosen = append(chosen, p.table.name+" for "+p.groups[0].name)
		}
	}
	if len(chosen) > 0 && len(w.Tables) == 1 {
		w.askf("Are these the right tables, and are all needed? They were chosen by their keys and fields: %s. To name the tables yourself, draft again with --table %s,TABLE,...",
			list(chosen), w.root.table.name)
	}
	w.line("children:")
	w.nested(func() {
		for _, p := range w.root.joined {
			if w.isReadBack(p.table) {
				w.gapAfterChild()
				if w.isDecided(p) {
					w.joinedChild(p)
				} else {
					w.askf("Is any field of %s to be sent? Each has a doubt.", p.table)
					w.proposed(func() { w.joinedChild(p) })
				}
			}
		}
		for _, p := range w.children {
			w.gapAfterChild()
			if p.isProposal {
				w.proposeChild(p)
			} else {
				w.child(p)
			}
		}
		w.askForUnfilled()
	})
}

func (w *writer) gapAfterChild() {
	if len(w.childNames) > 0 {
		w.gap()
	}
}

// beginChild writes a child's first line, with a name that no other child and no table has.
func (w *writer) beginChild(name, remark string) {
	isTaken := func(candidate string) bool {
		isTable := func(t *table) bool { return label(t.name) == candidate }
		return slices.Contains(w.childNames, candidate) || slices.ContainsFunc(w.related, isTable) || isTable(w.root.table)
	}
	unique := name
	for number := 2; isTaken(unique); number++ {
		unique = name + "_" + strconv.Itoa(number)
	}
	w.childNames = append(w.childNames, unique)
	w.line("- name: "+unique, remark)
}

// joinedChild has no table of its own: it maps those of the root's columns that the target keeps in another table.
func (w *writer) joinedChild(p *part) {
	w.beginChild(label(p.table.name)+"_row", "The target keeps these fields of the root's row in another table.")
	w.nested(func() {
		w.storedTable(p.table)
		w.line("field_mapping:")
		w.nested(func() {
			w.storedAlready = map[*field]bool{}
			for _, key := range p.table.ownKey {
				if value, known := usualValue(key); known && p.table.stored.Index(key.Name) >= 0 {
					w.line(fmt.Sprintf("- {value: %q, target_field: %s}", value, key.Name), "As in the filter under sources")
				}
			}
			for _, paired := range p.pairs {
				e := w.entryFor(p.table, paired)
				// A child would add a row of its own to a table parameter, so the root sends these, and the child only compares them.
				if paired.input.group.many {
					e.input = ""
				}
				if e.input != "" || e.stored != "" {
					w.entry(e)
				}
			}
			w.askForDoubted()
		})
	})
}

func (w *writer) proposeChild(p *part) {
	g := p.groups[0]
	if len(p.rivals) > 0 {
		w.askf("Do rows of %s belong in %s? They also fit %s. Send each row to only one of these, with a filter if need be.", p.table.name, g, list(p.rivals))
	} else {
		w.askf("Do rows of %s belong in %s? Some of their fields fit, but that may be by chance.", p.table, g)
	}
	w.proposed(func() { w.child(p) })
}

func (w *writer) child(p *part) {
	g, t := p.groups[0], p.table
	w.beginChild(label(strings.ReplaceAll(g.name, "to_", "")), g.description)
	w.nested(func() {
		if t != w.root.table {
			w.childRows(p)
		}
		if w.function == nil {
			w.line("navigation: " + g.name)
		} else if t != w.root.table {
			w.storedTable(t)
		}
		if w.function != nil && !g.many {
			w.askf("May %s be called several times for one object? %s takes one row, so there is one call for each row of %s. "+
				"If one child's rows must exist before another's, say so with after.", w.Function, g.name, t.name)
			w.line("call_per_row: true")
		}
		w.line("field_mapping:")
		w.nested(func() { w.entries(p) })
	})
}

func (w *writer) childRows(p *part) {
	t := p.table
	w.line("source_table: "+scalar(t.name), t.description)
	if condition := notDeleted(t); condition != "" {
		w.line("source_filters: ["+strconv.Quote(condition)+"]", "Not those that are flagged for deletion")
	}
	inherited := w.inherited(p)
	unsent := those(p.unsentKey(), func(key *field) bool {
		return !slices.ContainsFunc(inherited, func(e entry) bool { return e.source == key })
	})
	if len(unsent) > 0 {
		w.askf("Do all rows of %s with the same %s belong to the object? They are told apart by %s, which is not sent. "+
			"Filter the rows, or name in match_on the fields that tell them apart in the target.", t.name, list(t.join), list(unsent))
	}
	w.line("join: " + sameNames(t.join))
}

func (w *writer) storedTable(t *table) {
	root := w.root.table.stored
	if !w.isReadBack(t) {
		w.askf("Where does the target keep the rows of %s? Until this child has a target_table, a target_join and a target_field in each entry, they are sent but not reconciled.", t.name)
		return
	}
	w.line("target_table: " + scalar(t.stored.Table))
	if key := root.Key(); len(key) != len(t.join) || slices.ContainsFunc(key, func(f spec.Field) bool { return !slices.Contains(t.join, f.Name) }) {
		w.line("target_join: " + sameNames(t.join))
	}
}

// isReadBack reports whether the target has a table for these rows, and the fields that lead to it from the root.
func (w *writer) isReadBack(t *table) bool {
	root := w.root.table.stored
	return root != nil && t.stored != nil && !slices.ContainsFunc(t.join, func(name string) bool { return root.Index(name) < 0 || t.stored.Index(name) < 0 })
}

func (o *outline) unfilled() []*group {
	return those(o.groups, func(g *group) bool { return !o.isPlaced(g) })
}

func (w *writer) askForUnfilled() {
	unfilled := w.unfilled()
	if len(unfilled) == 0 {
		return
	}
	w.gapAfterChild()
	searched := "No table of the source was found for them."
	if w.unsearched != nil {
		searched = fmt.Sprintf("The source was not searched for their tables: %v.", w.unsearched)
	}
	describe := fmt.Sprintf("sapmigrate describe %s %s", w.TargetSystem, w.Function)
	if w.function == nil {
		describe = fmt.Sprintf("sapmigrate describe %s %s/NAVIGATION --service %s", w.TargetSystem, w.TargetTable, w.Service)
	}
	w.askf("Which of these are needed? %s If you know the tables, draft again with --table %s,TABLE,... Or add a child by hand: '%s' lists the fields.",
		searched, w.root.table.name, describe)
	for _, g := range unfilled {
		note := ""
		if g.mandatory {
			note = ", mandatory"
		}
		w.line("#   " + oneLine(g.String()) + note)
	}
}
