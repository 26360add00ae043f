package cases

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/sim"
	"github.com/sapmigrate/sapmigrate/internal/sim/simtest"
	"github.com/sapmigrate/sapmigrate/internal/testkit/harness"
)

// table is a table of a simulator. Steps read and change it directly, without the product's code.
type table struct {
	system *simtest.System
	name   string
	fields []string
}

func (c *runner) table(text string) (table, error) {
	system, name, err := c.simulatorAnd(text, "SYSTEM TABLE")
	if err != nil {
		return table{}, err
	}
	fields, err := system.Fields(name)
	return table{system, name, fields}, err
}

func checkNames(owner string, known, names []string) error {
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%s has no field %s. Use one of these: %s", owner, name, strings.Join(known, ", "))
		}
	}
	return nil
}

// changeTable applies a change, and requires that the table differs afterwards.
func (c *runner) changeTable(text string, change func(table) error) error {
	t, err := c.table(text)
	if err != nil {
		return err
	}
	before := t.system.Rows(t.name)
	if err := change(t); err != nil {
		return err
	}
	if slices.EqualFunc(before, t.system.Rows(t.name), maps.Equal) {
		return fmt.Errorf("the step has changed no row of %s. Check its values, and write keys with their leading zeros", t.name)
	}
	return nil
}

type insertRows struct {
	Table string    `yaml:"insert"`
	Rows  []sim.Row `yaml:"values"`
}

func (s insertRows) do(c *runner) (any, error) {
	return nil, c.changeTable(s.Table, func(t table) error { return t.system.Put(t.name, s.Rows...) })
}

type updateRows struct {
	Table string  `yaml:"update"`
	Where sim.Row `yaml:"where"`
	Set   sim.Row `yaml:"set"`
}

func (s updateRows) do(c *runner) (any, error) {
	return nil, c.changeTable(s.Table, func(t table) error {
		_, err := t.system.Update(t.name, s.Where, s.Set)
		return err
	})
}

type deleteRows struct {
	Table string  `yaml:"delete"`
	Where sim.Row `yaml:"where"`
}

func (s deleteRows) do(c *runner) (any, error) {
	return nil, c.changeTable(s.Table, func(t table) error {
		_, err := t.system.Delete(t.name, s.Where)
		return err
	})
}

type readRows struct {
	Table      string   `yaml:"rows"`
	Where      sim.Row  `yaml:"where"`
	Fields     []string `yaml:"fields"`
	SameAs     string   `yaml:"same_as"`
	RememberAs string   `yaml:"remember_as"`
	expects    `yaml:",inline"`
}

func (s readRows) do(c *runner) (any, error) {
	t, err := c.table(s.Table)
	if err != nil {
		return nil, err
	}
	if err := checkNames(t.name, t.fields, slices.Concat(s.Fields, slices.Sorted(maps.Keys(s.Where)))); err != nil {
		return nil, err
	}
	if len(s.Fields) == 0 {
		s.Fields = t.fields
	}
	rows := harness.Where(t.system.Rows(t.name), s.Where)
	values := s.valuesOf(rows)
	if s.SameAs != "" {
		err = s.compare(c, t.name, values)
	}
	if s.RememberAs != "" {
		c.remembered[s.RememberAs] = rows
	}
	return struct {
		Count  int        `json:"count"`
		Values [][]string `json:"values"`
	}{len(values), values}, err
}

func (s readRows) valuesOf(rows []sim.Row) [][]string {
	values := make([][]string, len(rows))
	for i, row := range rows {
		for _, field := range s.Fields {
			values[i] = append(values[i], row[field])
		}
	}
	return values
}

// compare requires the values of remembered rows, or of the same table in another system.
func (s readRows) compare(c *runner, tableName string, found [][]string) error {
	rows, ok := c.remembered[s.SameAs]
	if !ok {
		other, err := c.table(s.SameAs + " " + tableName)
		if err != nil {
			return errors.Join(errors.New("same_as must name a simulator, or rows that remember_as has kept"), err)
		}
		rows = other.system.Rows(tableName)
	}
	expected := s.valuesOf(harness.Where(rows, s.Where))
	for i := range min(len(expected), len(found)) {
		if !slices.Equal(expected[i], found[i]) {
			return fmt.Errorf("row %d, with the fields %s: %s has %q, but this table has %q", i+1, s.Fields, s.SameAs, expected[i], found[i])
		}
	}
	if len(expected) != len(found) {
		return fmt.Errorf("%s has %d rows, but this table has %d", s.SameAs, len(expected), len(found))
	}
	return nil
}
