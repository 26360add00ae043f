package snapshot

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/tablename"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Side is one side of a control: some tables, and the SQL that makes rows of them. It shares nothing with the definition's model.
type Side struct {
	*Model
	scope   string
	columns []string
}

// DescribeSide reads the dictionary for a side's tables, and works out what its SQL returns. scope may be empty.
func DescribeSide(ctx context.Context, side spec.ControlSide, scope string, systems system.Directory, sessions int) (*Side, error) {
	m := &Model{def: spec.Definition{Sessions: sessions}, aliases: map[string]int{}}
	m.table("", spec.Source{System: side.System, Table: side.Table, Filters: side.Filters})
	for _, alias := range slices.Sorted(maps.Keys(side.Sources)) {
		m.aliases[alias] = m.table("", side.Sources[alias])
	}
	for i, table := range m.Tables {
		source, err := systems.Source(table.System)
		if err != nil {
			return nil, err
		}
		if m.Tables[i].Query, err = system.NewQuery(ctx, source, table.Source, nil); err != nil {
			return nil, err
		}
	}
	return newSide(ctx, m, side.SQL, scope)
}

// DescribeGiven is DescribeSide for tables whose rows the caller hands over. Without SQL, the side's rows are those of the first.
func DescribeGiven(ctx context.Context, tables []system.Schema, sql string) (*Side, error) {
	m := &Model{}
	for _, schema := range tables {
		m.Tables = append(m.Tables, Table{Source: spec.Source{Table: schema.Table}, Query: system.Query{Schema: schema, Fields: system.Names(schema.Fields)}})
	}
	return newSide(ctx, m, sql, "")
}

func newSide(ctx context.Context, m *Model, sql, scope string) (*Side, error) {
	s := &Side{Model: m, scope: scope}
	m.parts = []part{{name: rootName, sql: sql}}
	if scope != "" {
		m.parts = append(m.parts, part{name: "scope", place: "scope: ", table: noTable, sql: "SELECT " + s.outOfScope() + " AS OUT_OF_SCOPE FROM " + rootName})
	}
	return s, m.describeParts(ctx)
}

// outOfScope is not empty for a row that fails the scope. Where the condition is NULL, the row stays in scope, and so must be explained.
func (s *Side) outOfScope() string {
	if s.scope == "" {
		return "''"
	}
	return "CASE WHEN NOT " + enclosed(s.scope) + " THEN 'X' ELSE '' END"
}

// Schema describes the side's rows.
func (s *Side) Schema() system.Schema { return s.Schemas[0] }

// Mentions reports whether the side's SQL has a word, such as the name of a field.
func (s *Side) Mentions(word string) bool { return slices.Contains(Mentioned(s.parts[0].sql), word) }

// NamesTable reports whether some SQL names a table.
func NamesTable(sql, table string) bool {
	return slices.Contains(Mentioned(sql), strings.ToUpper(tablename.Short(table)))
}

// Select sets the columns whose values are returned, and drops the fields that neither they nor the key need.
func (s *Side) Select(key, columns []string) error {
	needed := slices.Concat(key, columns)
	for _, name := range needed {
		if s.Schema().Index(name) < 0 {
			return fault.Permanentf("the rows have no column %s. Select it in sql", name)
		}
	}
	s.columns = columns
	selections := make([]Selection, len(s.parts))
	selections[0].Fields = slices.Concat(needed, Mentioned(s.scope))
	s.Narrow(selections)
	return nil
}
