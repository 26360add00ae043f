package snapshot

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// jsonText matches all of a recipe's words but the names of columns, which have no quotes.
var jsonText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// Origin is a field of one of a model's tables.
type Origin struct {
	Table int
	Field string
}

// Origins says, for each part, which fields each of its columns is made from. It follows a
// column through the SQL by name, so a name that several of the SQL's tables have counts for each.
// All callers share the result, and must not change it.
func (m *Model) Origins(ctx context.Context) ([]map[string][]Origin, error) {
	if m.origins != nil {
		return m.origins, nil
	}
	origins := make([]map[string][]Origin, len(m.parts))
	for p, part := range m.parts {
		if part.sharesRootRow() {
			origins[p] = origins[0]
			continue
		}
		query := &queryNode{}
		if part.sql != "" {
			var err error
			if query, err = parseQuery(ctx, part.sql); err != nil {
				return nil, err
			}
		}
		query.takeColumnsForStars()
		columns := system.Names(m.Schemas[p].Fields)
		recipe := query.recipe(columns)
		origins[p] = map[string][]Origin{}
		inputs := m.inputs(rowSet{isPart: true, index: p})
		for c, column := range columns {
			names := slices.Concat(recipe[c], Mentioned(jsonText.ReplaceAllString(strings.Join(recipe[c], " "), "")))
			for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
				for _, input := range inputs {
					if input.isPart {
						origins[p][column] = append(origins[p][column], origins[input.index][name]...)
					} else if field, found := m.schemaOf(input).Field(name); found {
						origins[p][column] = append(origins[p][column], Origin{input.index, field.Name})
					}
				}
			}
		}
	}
	m.origins = origins
	return origins, nil
}

// OriginOf returns the table and the field that a column of a part is made from. The field has no name unless there is exactly one.
func (m *Model) OriginOf(ctx context.Context, part int, column string) (spec.Source, spec.Field, error) {
	all, err := m.Origins(ctx)
	if err != nil {
		return spec.Source{}, spec.Field{}, err
	}
	origins := all[part][column]
	for _, origin := range origins {
		if origin.Field != origins[0].Field {
			origins = nil
			break
		}
	}
	if len(origins) == 0 {
		return spec.Source{}, spec.Field{}, nil
	}
	table := m.Tables[origins[0].Table]
	field, _ := table.Query.Schema.Field(origins[0].Field)
	return table.Source, field, nil
}

// takeColumnsForStars treats an expression such as max(COLUMNS('^NAME')) as a star: it too passes columns on under their names.
func (q *queryNode) takeColumnsForStars() {
	if q == nil {
		return
	}
	for i, e := range q.Select {
		if e.Alias == "" && strings.Contains(e.text, `"columns":true`) {
			q.Select[i].Class = "STAR"
		}
	}
	inner := append([]*queryNode{q.Left, q.Right}, q.Children...)
	for _, common := range q.With.Map {
		inner = append(inner, common.Value.Query.Node)
	}
	for _, query := range append(inner, q.From.subqueries()...) {
		query.takeColumnsForStars()
	}
}

func (t *tableNode) subqueries() []*queryNode {
	if t == nil {
		return nil
	}
	return slices.Concat([]*queryNode{t.Subquery.Node}, t.Left.subqueries(), t.Right.subqueries())
}

// IsOwnTable reports whether the root or a child has a table as its source_table.
func (m *Model) IsOwnTable(t int) bool { return len(m.trace(t).users) > 0 }

// NamedFields returns the words of a table's filters, of its read_by, and of the SQL that reads it. The fields that those use are among them.
func (m *Model) NamedFields(t int) []string {
	names := m.Tables[t].Query.Where.Fields()
	if l := m.Tables[t].link; l != nil {
		names = append(names, system.Names(l.fields)...)
	}
	for p, part := range m.parts {
		if slices.Contains(m.tablesSeenBy(p), t) {
			names = append(names, Mentioned(part.sql)...)
		}
	}
	return names
}
