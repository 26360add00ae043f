package odata

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// selection is a query in the terms of one table.
type selection struct {
	*table
	splitCondition
	// read holds the columns that are asked for, are in the key or stand in a condition.
	read []*column
	// wanted and key are positions in read.
	wanted, key []int
	// resource is the set, with a view's parameters and the way to its rows.
	resource         string
	passed, selected func(row []string) (asShown, withZeros bool)
}

func (t *table) selection(query system.Query) (*selection, error) {
	s := &selection{table: t}
	var fields []spec.Field
	names := slices.Concat(query.Fields, query.Where.Fields())
	for _, name := range names {
		switch c := t.column(name); {
		case c == nil:
			return nil, fmt.Errorf("there is no field %s", name)
		case c.kind == unreadable:
			return nil, fmt.Errorf("field %s is of type %s, which no field of a table can hold. Leave it out", name, c.edmType)
		}
	}
	for i := range t.columns {
		c := &t.columns[i]
		if c.field.Key {
			s.key = append(s.key, len(s.read))
		}
		if c.field.Key || slices.Contains(names, c.field.Name) {
			s.read, fields = append(s.read, c), append(fields, c.field)
		}
	}
	for _, name := range query.Fields {
		s.wanted = append(s.wanted, slices.Index(s.read, t.column(name)))
	}
	var err error
	if s.splitCondition, err = t.divide(query.Where); err != nil {
		return nil, err
	}
	s.passed, s.selected = twoWays(s.sent, fields), twoWays(s.kept, fields)
	s.resource, err = t.path(s.arguments)
	return s, err
}

func (t *table) path(arguments map[string]string) (string, error) {
	if t.navigation == "" {
		return escape(t.set), nil
	}
	var pairs, missing []string
	for _, c := range t.columns {
		if value, given := arguments[c.field.Name]; !given && c.isParameter {
			missing = append(missing, fmt.Sprintf("%s = '…' (%s)", c.field.Name, c.field.TypeText()))
		} else if literal, ok := c.literal(t.version, value); given && ok {
			pairs = append(pairs, escape(c.property)+"="+escape(literal))
		} else if given {
			return "", fmt.Errorf("the parameter %s cannot be %q, because that is not a valid %s", c.field.Name, value, c.edmType)
		}
	}
	if len(missing) > 0 {
		return "", fmt.Errorf("the view needs its parameters as filters. Add %s", strings.Join(missing, ", "))
	}
	return escape(t.set) + "(" + strings.Join(pairs, ",") + ")/" + escape(t.navigation), nil
}

// link asks for the selection's rows in any order.
func (s *selection) link() link {
	var properties []string
	for _, c := range s.read {
		if !c.isParameter {
			properties = append(properties, c.property)
		}
	}
	l := link{resource: s.resource}.with("$filter", s.option)
	if list := strings.Join(properties, ","); !s.aggregates && len(escape(list)) <= maxOptionBytes {
		return l.with("$select", list)
	}
	return l
}

// whole asks for a count too, and for the order of the key, without which pages may overlap.
func (s *selection) whole() link {
	l := s.link().with("$orderby", s.keyOrder())
	switch {
	case !s.countable:
		return l
	case s.version == v2:
		return l.with("$inlinecount", "allpages")
	}
	return l.with("$count", "true")
}

// row returns an entity's values for the columns of read.
func (s *selection) row(e entity) (system.Row, error) {
	row := make(system.Row, len(s.read))
	for i, c := range s.read {
		var err error
		if c.isParameter {
			row[i] = s.arguments[c.field.Name]
		} else if row[i], err = c.internal(e[c.property]); err != nil {
			return nil, fmt.Errorf("field %s: %w", c.field.Name, err)
		}
	}
	return row, nil
}

// holds applies the conditions that were not sent, and checks those that were: a service written by hand may ignore $filter.
func (s *selection) holds(row system.Row) (bool, error) {
	const advice = "Write values as `sapmigrate read` shows them, or move the condition into the definition's sql"
	if asShown, withZeros := s.passed(row); !asShown && !withZeros {
		return false, fmt.Errorf("the service sent this row although it fails $filter=%.200s. %s", s.option, advice)
	}
	asShown, withZeros := s.selected(row)
	if asShown != withZeros {
		return false, fmt.Errorf("whether this row passes the filter on %s depends on leading zeros, which the service may have left out. %s",
			strings.Join(s.kept.Fields(), ", "), advice)
	}
	return asShown, nil
}

// describe names an entity by its key, as the service has written that.
func (s *selection) describe(e entity) string {
	parts := make([]string, len(s.key))
	for i, at := range s.key {
		parts[i] = fmt.Sprintf("%s=%.80s", s.read[at].field.Name, e[s.read[at].property])
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
