package draft

import (
	"cmp"
	"slices"
	"strings"
)

// fewestPairs is what a table needs to be taken for a large group, since any two tables have a few fields in common.
const fewestPairs = 4

// arrange decides which table fills which parameters or entities, and pairs their fields.
func (o *outline) arrange() {
	if o.function != nil {
		o.arrangeParameters()
	} else {
		o.arrangeEntities()
	}
	for o.joinBestTable() {
	}
	slices.SortStableFunc(o.children, func(a, b *part) int { return slices.Index(o.groups, a.groups[0]) - slices.Index(o.groups, b.groups[0]) })
}

func fit(t *table, g *group) *part {
	return &part{table: t, groups: []*group{g}, pairs: match(t.ownFields(), g.inputs)}
}

// sentKey returns the fields of the table's key that the part sends.
func (p *part) sentKey() []*field { return those(p.table.key(), p.sends) }

func (p *part) unsentKey() []*field {
	return those(p.table.ownKey, func(f *field) bool { return !p.sends(f) })
}

// weight counts a key field twice: rows that are sent with their keys are the rows that the group is for.
func (p *part) weight() int { return len(p.pairs) + len(those(p.table.ownKey, p.sends)) }

// share is the percentage of its inputs that the part fills.
func (p *part) share() int { return 100 * len(p.pairs) / max(1, len(p.inputs())) }

func (o *outline) arrangeParameters() {
	root := o.root.table
	o.assign(those(o.groups, func(g *group) bool { return g.many }), append([]*table{root}, o.related...))
	// Where a parameter's best table fits another much better, its second best is worth a question.
	first := len(o.children)
	o.assign(those(o.groups, func(g *group) bool { return g.many && !o.isPlaced(g) }), o.freeTables())
	for _, p := range o.children[first:] {
		p.isProposal = true
	}
	// A structure takes one row for each call. It is for a child's rows if it has their whole key.
	for _, g := range those(o.groups, func(g *group) bool { return !g.many }) {
		best := bestFit(g, those(o.freeTables(), func(t *table) bool { return len(t.ownKey) > 0 && !t.holdsTexts() }), func(p *part) bool { return len(p.unsentKey()) == 0 })
		if best != nil && !g.mandatory && len(best.pairs) > len(fit(root, g).pairs) {
			o.children = append(o.children, best)
		} else {
			o.root.groups = append(o.root.groups, g)
		}
	}
	o.root.pairs = match(root.fields, o.root.inputs())
	// The root's own row adds one row to a table parameter.
	if at := slices.IndexFunc(o.children, func(p *part) bool { return p.table == root && !p.isProposal }); at >= 0 {
		row := o.children[at]
		o.root.groups, o.root.pairs, o.root.rivals = append(o.root.groups, row.groups...), append(o.root.pairs, row.pairs...), row.rivals
		o.children = slices.Delete(o.children, at, at+1)
	}
}

func (o *outline) arrangeEntities() {
	o.root.groups, o.root.pairs = o.groups[:1], match(o.root.table.fields, o.groups[0].inputs)
	for depth := range deepestNavigation {
		level := those(o.groups[1:], func(g *group) bool { return strings.Count(g.name, "/") == depth && o.partOf(g.above) != nil })
		o.assign(those(level, func(g *group) bool { return g.many }), append(o.freeTables(), o.root.table))
		for _, g := range those(level, func(g *group) bool { return !g.many }) {
			// One entity below another takes more of the same row. With a key of its own it is another object, such as a customer's supplier.
			single := fit(o.partOf(g.above).table, g)
			ownKey := those(g.inputs, func(input *field) bool { return input.Key })
			sameKey := those(single.pairs, func(p pair) bool { return p.input.Key && p.source.Key })
			single.isProposal = len(sameKey) < len(ownKey)
			if len(single.pairs) > 0 {
				o.children = append(o.children, single)
			}
		}
	}
}

// partOf returns the part that fills a group, or nil.
func (o *outline) partOf(g *group) *part {
	for _, p := range append([]*part{o.root}, o.children...) {
		if slices.Contains(p.groups, g) && !p.isProposal {
			return p
		}
	}
	return nil
}

// isPlaced reports whether a group is filled, or proposed.
func (o *outline) isPlaced(g *group) bool {
	return slices.Contains(o.root.groups, g) || slices.ContainsFunc(o.children, func(p *part) bool { return p.groups[0] == g })
}

func (o *outline) freeTables() []*table {
	used := slices.Concat(o.children, o.root.joined)
	return those(o.related, func(t *table) bool { return !slices.ContainsFunc(used, func(p *part) bool { return p.table == t }) })
}

// isCredible reports whether a part has many pairs, or else fills half of a small group, or a mandatory one with its key.
// One pair is enough only if it is a key, and has the same data element.
func (p *part) isCredible() bool {
	byElement := slices.ContainsFunc(p.pairs, func(paired pair) bool { return paired.input.stem != "" })
	fillsEnough := p.share() >= 50 || (p.groups[0].mandatory && len(p.sentKey()) > 1)
	return p.weight() >= fewestPairs || (fillsEnough && (len(p.pairs) > 1 || (byElement && p.weight() > 1)))
}

// bestFit returns nil if no table is credible. The first of equal tables wins.
func bestFit(g *group, tables []*table, allowed func(*part) bool) (best *part) {
	for _, t := range tables {
		if p := fit(t, g); p.isCredible() && allowed(p) && (best == nil || p.weight() > best.weight()) {
			best = p
		}
	}
	return best
}

// assign gives each group the table that fits it best, and each table to one group. Were its rows sent to two, each would be loaded twice.
func (o *outline) assign(groups []*group, tables []*table) {
	var fits []*part
	for _, g := range groups {
		if best := bestFit(g, tables, func(p *part) bool { return len(p.table.ownKey) > 0 || p.table == o.root.table }); best != nil {
			fits = append(fits, best)
		}
	}
	for _, t := range tables {
		rivals := those(fits, func(p *part) bool { return p.table == t })
		if len(rivals) == 0 {
			continue
		}
		most := len(slices.MaxFunc(rivals, func(a, b *part) int { return len(a.pairs) - len(b.pairs) }).pairs)
		rivals = those(rivals, func(p *part) bool { return 2*len(p.pairs) > most })
		slices.SortStableFunc(rivals, func(a, b *part) int { return cmp.Compare(b.share(), a.share()) })
		// Only the key shows that all rows belong in one of them, as a supplier's number does for suppliers' items.
		first := rivals[0]
		for _, rival := range rivals[1:] {
			rival.isProposal, rival.rivals = true, first.groups
			first.rivals = append(first.rivals, rival.groups...)
			hasMoreOfKey := slices.ContainsFunc(first.sentKey(), func(f *field) bool { return !rival.sends(f) })
			first.isProposal = first.isProposal || !hasMoreOfKey
		}
		o.children = append(o.children, rivals...)
	}
}

// joinBestTable adds to the root's row the table that fills most of its open inputs, and reports whether there was one.
func (o *outline) joinBestTable() bool {
	columns := slices.Clone(o.root.table.fields)
	for _, joined := range o.root.joined {
		columns = append(columns, joined.table.fields...)
	}
	var best *part
	open := o.root.openInputs()
	for _, t := range o.freeTables() {
		// A column of the root's SQL is known by its name alone.
		fields := those(t.fields, func(f *field) bool { return !f.Key && fieldNamed(columns, f.Name) == nil })
		outdone := those(o.root.pairs, func(old pair) bool {
			grade := evidence(old.source, old.input)
			return slices.ContainsFunc(fields, func(f *field) bool { return evidence(f, old.input) >= grade+margin })
		})
		inputs := slices.Clone(open)
		for _, old := range outdone {
			inputs = append(inputs, old.input)
		}
		p := &part{table: t, pairs: match(fields, inputs)}
		isEnough := len(p.pairs) >= fewestPairs || (len(p.pairs) > 0 && t.holdsTexts() && fieldNamed(o.root.table.key(), t.join[0]) != nil)
		if isEnough && (best == nil || len(p.pairs) > len(best.pairs)) {
			best = p
		}
	}
	if best != nil {
		o.root.joined = append(o.root.joined, best)
		o.root.pairs = slices.DeleteFunc(o.root.pairs, func(old pair) bool {
			return slices.ContainsFunc(best.pairs, func(better pair) bool { return better.input == old.input })
		})
	}
	return best != nil
}
