package odata

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// readsPerBatch keeps one request within the time that SAP gives a dialog step.
const readsPerBatch = 25

// finder reads the entities of one place that lie below some entities of a set, or those entities themselves.
type finder struct {
	client *Client
	levels []*place
	// fields holds the query's fields. The first of them, by, are what the tuples have.
	fields, by []located
	wanted     map[system.Key]bool
	rows       []system.Row
}

// located is a property of one of a finder's levels.
type located struct {
	*column
	level int
}

// Find implements system.Finder. Below an entity set, the tuples must be values of that set's properties.
func (t Target) Find(ctx context.Context, query system.Query, tuples []system.Row) ([]system.Row, error) {
	if len(tuples) == 0 {
		return nil, nil
	}
	p, err := t.place(ctx, query.Schema.Table)
	if err != nil {
		return nil, err
	}
	f := &finder{client: t.source.client, levels: p.levels(), wanted: map[system.Key]bool{}}
	links, err := f.links(query.Fields, tuples)
	if err != nil {
		return nil, t.explain(err)
	}
	paged := pagedRequest{version: p.rows.version, prefer: []string{pageSize(0)}}
	for some := range slices.Chunk(links, readsPerBatch) {
		answers, err := f.client.getAll(ctx, paged.version, some, paged.header())
		if err != nil {
			return nil, err
		}
		for i, got := range answers {
			paged.first = some[i]
			if err := f.client.pagesFrom(ctx, paged, got, func(p page) error { return f.addPage(ctx, p) }); err != nil {
				return nil, err
			}
		}
	}
	return f.rows, nil
}

func (f *finder) links(names []string, tuples []system.Row) ([]link, error) {
	root, last := f.levels[0], f.levels[len(f.levels)-1]
	for i, name := range names {
		c, level, err := last.property(name)
		if err != nil {
			return nil, err
		}
		if i < len(tuples[0]) && (level > 0 || !c.filterable) {
			return nil, fmt.Errorf("%s cannot be searched by %s, so a loaded object could not be found again. Choose a property that can be filtered", root.name, name)
		}
		f.fields = append(f.fields, located{c, level})
	}
	f.by = f.fields[:len(tuples[0])]
	filters, err := f.filters(tuples)
	base := f.shape().addTo(link{resource: escape(root.name)}, root.rows.version).with("$orderby", root.rows.keyOrder())
	links := make([]link, len(filters))
	for i, filter := range filters {
		links[i] = base.with("$filter", filter)
	}
	return links, err
}

// shape asks for each level's key too, since some services expand nothing without it.
func (f *finder) shape() *shape {
	var below []*shape
	for level, p := range slices.Backward(f.levels) {
		s := &shape{navigation: p.via.name, below: below}
		for i := range p.rows.columns {
			if c := &p.rows.columns[i]; c.field.Key || slices.Contains(f.fields, located{c, level}) {
				s.properties = append(s.properties, c.property)
			}
		}
		below = []*shape{s}
	}
	return below[0]
}

// mostVaried returns the position that has the most distinct values, and of several such the last.
func mostVaried(tuples []system.Row) (position int) {
	most := 0
	for at := range tuples[0] {
		distinct := map[string]bool{}
		for _, tuple := range tuples {
			distinct[tuple[at]] = true
		}
		if len(distinct) >= most {
			position, most = at, len(distinct)
		}
	}
	return position
}

// filters lists the values of one property for each combination of the others. Every Gateway can turn that into select-options.
func (f *finder) filters(tuples []system.Row) ([]string, error) {
	var prefixes []string
	alternatives, listed := map[string][]string{}, mostVaried(tuples)
	for _, tuple := range tuples {
		conditions, err := f.conditions(tuple)
		if err != nil {
			return nil, err
		} else if conditions == nil {
			continue
		}
		prefix := strings.Join(slices.Concat(conditions[:listed], conditions[listed+1:], []string{""}), " and ")
		if alternatives[prefix] == nil {
			prefixes = append(prefixes, prefix)
		}
		alternatives[prefix] = append(alternatives[prefix], conditions[listed])
	}
	var filters []string
	for _, prefix := range prefixes {
		for rest := alternatives[prefix]; len(rest) > 0; {
			count := 1
			for size := len(escape(prefix + rest[0])); count < len(rest) && size < maxOptionBytes; count++ {
				size += len(escape(" or " + rest[count]))
			}
			filters, rest = append(filters, prefix+"("+strings.Join(rest[:count], " or ")+")"), rest[count:]
		}
	}
	return filters, nil
}

// conditions returns nil for a tuple that has been asked for already, and for one that no entity can have.
func (f *finder) conditions(tuple system.Row) ([]string, error) {
	conditions, canonical, isInitial := make([]string, len(tuple)), make(system.Row, len(tuple)), true
	for i, c := range f.by {
		canonical[i] = abap.Canonical(c.field, tuple[i])
		isInitial = isInitial && abap.IsInitial(c.field, tuple[i])
	}
	for i, c := range f.by {
		literal, ok := c.literal(f.levels[0].rows.version, canonical[i])
		if !ok && isInitial {
			return nil, nil
		} else if !ok {
			return nil, fmt.Errorf("%s cannot be searched for %q, which is not a valid %s", c.property, tuple[i], c.edmType)
		}
		conditions[i] = c.property + " eq " + literal
	}
	key := system.KeyOf(canonical)
	if f.wanted[key] {
		return nil, nil
	}
	f.wanted[key] = true
	return conditions, nil
}

func (f *finder) addPage(ctx context.Context, p page) error {
	for _, e := range p.entities {
		values, err := f.values(f.by, []entity{e})
		if err != nil {
			return err
		}
		// If such a row were dropped, its object would seem to be absent, and could be created again.
		if !f.wanted[system.KeyOf(values)] {
			return fault.Permanentf("system %s: a search in %s has returned %q in %s, which was not asked for. If the service shows values in another form than it takes them, "+
				"map them in that form, with a transform such as strip_zeros or uppercase. Otherwise it ignores $filter, and cannot be loaded safely",
				f.client.name, f.levels[0].name, strings.Join(values, " "), f.by[len(f.by)-1].property)
		}
		if err := f.add(ctx, []entity{e}); err != nil {
			return err
		}
	}
	return nil
}

// add adds the rows below the last of some entities, which are one of each level.
func (f *finder) add(ctx context.Context, path []entity) error {
	if len(path) == len(f.levels) {
		row, err := f.values(f.fields, path)
		f.rows = append(f.rows, row)
		return err
	}
	next := f.levels[len(path)]
	entities, err := f.client.expanded(ctx, next.rows.version, path[len(path)-1], next.via)
	for _, e := range entities {
		if err == nil {
			err = f.add(ctx, append(slices.Clip(path), e))
		}
	}
	return err
}

func (f *finder) values(fields []located, path []entity) (system.Row, error) {
	row := make(system.Row, len(fields))
	for i, c := range fields {
		var err error
		if row[i], err = c.internal(path[c.level][c.property]); err != nil {
			return nil, fault.Permanentf("system %s: %s, property %s: %w", f.client.name, f.levels[c.level].name, c.property, err)
		}
	}
	return row, nil
}
