package control

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/spec"
)

// sourceKey is the column that is added to the target's tables. It has the source key of each row's object.
var sourceKey = spec.Field{Name: "SOURCE_KEY", Type: spec.Char}

// objectTable is a table of the target in which the definition's objects have rows.
type objectTable struct {
	schema system.Schema
	// parts lists the parts of the layout that have their rows in it.
	parts []int
}

func (c *control) describeObjects(ctx context.Context, m Migration, layout *system.Layout) error {
	var offered []string
	for p, part := range layout.Parts {
		if p > 0 && (len(part.Path) == 0 || part.Table == layout.Parts[0].Table) {
			continue
		}
		offered = append(offered, part.Table)
		if at := slices.IndexFunc(c.tables, func(t objectTable) bool { return strings.EqualFold(t.schema.Table, part.Table) }); at >= 0 {
			c.tables[at].parts = append(c.tables[at].parts, p)
		} else if snapshot.NamesTable(c.Target.SQL, part.Table) || (c.Target.SQL == "" && p == 0) {
			schema, err := m.Target.Describe(ctx, part.Location())
			if err != nil {
				return err
			}
			c.tables = append(c.tables, objectTable{schema: system.Schema{Table: part.Table, Fields: schema.Fields}.Own().InCapitals(), parts: []int{p}})
		}
	}
	if len(c.tables) == 0 {
		return fault.Permanentf("the sql reads none of the tables in which the definition's objects are: %v. To read another table, name it in table", offered)
	}
	described, err := c.describeOver(ctx, func(objectTable, spec.Field) bool { return true })
	if err == nil {
		c.target, err = newSide(ctx, c.ControlTotal, described, []string{sourceKey.Name}, m, m.Definition.TargetSystem)
	}
	return err
}

// describeOver describes the target's SQL over some fields of the objects' tables.
func (c *control) describeOver(ctx context.Context, offers func(objectTable, spec.Field) bool) (*snapshot.Side, error) {
	schemas := make([]system.Schema, len(c.tables))
	for i, table := range c.tables {
		fields := slices.DeleteFunc(slices.Clone(table.schema.Fields), func(f spec.Field) bool { return !offers(table, f) })
		schemas[i] = system.Schema{Table: table.schema.Table, Fields: append(fields, sourceKey)}
	}
	return snapshot.DescribeGiven(ctx, schemas, c.Target.SQL)
}

// storedFields returns the fields that the target's side reads of one of its tables.
func (c *control) storedFields(table int) []string {
	return slices.DeleteFunc(slices.Clone(c.target.Tables[table].Query.Fields), func(name string) bool { return name == sourceKey.Name })
}

// probeObjects shows that the fields can be read: a load that cannot be reconciled must not begin.
func (c *control) probeObjects(ctx context.Context, target system.Finder, layout *system.Layout) error {
	for t, table := range c.tables {
		by, part := layout.KeyNames(), layout.Parts[table.parts[0]]
		if len(part.Path) > 0 {
			by = part.Path[len(part.Path)-1].Fields
		}
		initial := make(system.Row, len(by))
		for i, name := range by {
			field, _ := table.schema.Field(name)
			initial[i] = abap.Canonical(field, "")
		}
		query := system.Query{Schema: system.Schema{Table: part.Location()}, Fields: slices.Concat(by, c.storedFields(t))}
		if _, err := target.Find(ctx, query, []system.Row{initial}); err != nil {
			return err
		}
	}
	return nil
}

// tableRow makes a row for one of a side's tables.
func tableRow(query system.Query, key system.Key, value func(name string) string) system.Row {
	row := make(system.Row, len(query.Fields))
	for i, name := range query.Fields {
		if name == sourceKey.Name {
			row[i] = string(key)
		} else {
			row[i] = value(name)
		}
	}
	return row
}

// evaluate runs the target's SQL on the rows of some objects, and returns the figures of each.
func (c *control) evaluate(ctx context.Context, sql *snapshot.Evaluator, keys []system.Key, tables [][]system.Row) (map[system.Key]figures, error) {
	byObject := make(map[system.Key]figures, len(keys))
	for _, key := range keys {
		byObject[key] = figures{}
	}
	err := sql.Evaluate(ctx, tables, func(row snapshot.SideRow) error {
		if byObject[row.Key] == nil {
			return fault.Permanentf("the sql returns a row whose %s is %q, which is no object's key. Select that column unchanged", sourceKey.Name, row.Key)
		}
		return c.target.add(byObject[row.Key], row.Values)
	})
	if err != nil {
		return nil, fmt.Errorf("target: %w", err)
	}
	return byObject, nil
}

// readObjects reads the rows that some objects have in each table of the target's side.
func (c *control) readObjects(ctx context.Context, target system.Finder, layout *system.Layout, keys []system.Key, sought []readback.Sought) ([][]system.Row, error) {
	var wanted []readback.Fields
	var tableOf []int
	for t, table := range c.tables {
		for i, p := range table.parts {
			samePath := func(other int) bool { return reflect.DeepEqual(layout.Parts[other].Path, layout.Parts[p].Path) }
			if !slices.ContainsFunc(table.parts[:i], samePath) {
				wanted, tableOf = append(wanted, readback.Fields{Part: p, Names: c.storedFields(t)}), append(tableOf, t)
			}
		}
	}
	found, err := readback.AllRows(ctx, target, layout, sought, wanted)
	tables := make([][]system.Row, len(c.tables))
	for w, objects := range found {
		t := tableOf[w]
		fields := map[string]spec.Field{}
		for _, field := range c.tables[t].schema.Fields {
			fields[field.Name] = field
		}
		for i, rows := range objects {
			for _, row := range rows {
				tables[t] = append(tables[t], tableRow(c.target.Tables[t].Query, keys[i], func(name string) string {
					return abap.Canonical(fields[name], row[slices.Index(wanted[w].Names, name)])
				}))
			}
		}
	}
	return tables, err
}

// describePlanned describes the target's side over a plan's rows. It returns nil if the SQL needs a field that is not mapped.
func (c *control) describePlanned(ctx context.Context, layout *system.Layout) (*snapshot.Side, error) {
	described, err := c.describeOver(ctx, func(table objectTable, field spec.Field) bool {
		return !slices.ContainsFunc(table.parts, func(p int) bool {
			from, known := layout.Places(p)[field.Name]
			return !known || (from.IsAssigned() && slices.Contains(columns(c.ControlTotal), field.Name))
		})
	})
	if err == nil {
		err = described.Select([]string{sourceKey.Name}, columns(c.ControlTotal))
	}
	if fault.IsPermanent(err) {
		return nil, nil
	}
	return described, err
}

// plannedRows returns the rows that some objects will have in each table of a side from describePlanned.
// Any value serves for a field that the target assigns and that only links tables, if it is the same throughout an object.
func (c *control) plannedRows(planned *snapshot.Side, layout *system.Layout, objects []Planned) [][]system.Row {
	tables := make([][]system.Row, len(c.tables))
	for t, table := range c.tables {
		for _, p := range table.parts {
			known := layout.Places(p)
			for number, object := range objects {
				for _, row := range object.Rows[p] {
					tables[t] = append(tables[t], tableRow(planned.Tables[t].Query, object.Key, func(name string) string {
						switch from := known[name]; from.Part {
						case p:
							return row[from.Column]
						case 0:
							return object.Rows[0][0][from.Column]
						}
						return strconv.Itoa(number + 1)
					}))
				}
			}
		}
	}
	return tables
}
