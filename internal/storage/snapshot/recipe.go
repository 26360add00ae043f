package snapshot

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Recipe says how some columns of the root's rows are made from the fields of tables. For each column it holds
// an expression for each branch of a UNION. Layout, aliases, subqueries, joins and conditions are not part of it.
type Recipe [][]string

// Agrees reports whether both make their columns in the same way. One of them may have further branches.
func (r Recipe) Agrees(other Recipe) bool {
	within := func(some, all []string) bool {
		return !slices.ContainsFunc(some, func(expression string) bool { return !slices.Contains(all, expression) })
	}
	return slices.EqualFunc(r, other, func(a, b []string) bool { return within(a, b) || within(b, a) })
}

// KeyRecipe returns how a definition of this migration, which may be an earlier one, makes the source key.
func (m *Model) KeyRecipe(ctx context.Context, def spec.Definition) (Recipe, error) {
	if len(def.KeyFields) == 0 {
		return RecipeOf(ctx, def.SQL, system.Names(m.Tables[0].Query.Schema.Key()))
	}
	return RecipeOf(ctx, def.SQL, def.KeyFields)
}

// RecipeOf returns how a root's SQL, which may be empty, makes some of its columns.
func RecipeOf(ctx context.Context, sql string, columns []string) (Recipe, error) {
	query := &queryNode{}
	if sql != "" {
		var err error
		if query, err = parseQuery(ctx, sql); err != nil {
			return nil, err
		}
	}
	return query.recipe(columns), nil
}

func (q *queryNode) recipe(columns []string) Recipe {
	recipe := make(Recipe, len(columns))
	for i, name := range columns {
		name = strings.ToUpper(name)
		recipe[i] = q.named(name, nil)
		if recipe[i] == nil {
			recipe[i] = []string{name}
		}
	}
	return recipe
}

func parseQuery(ctx context.Context, sql string) (*queryNode, error) {
	e, err := duck.Open(ctx, "")
	if err != nil {
		return nil, err
	}
	defer e.Close()
	tree, err := new(Model).parse(ctx, e, "sql", sql)
	if err != nil {
		return nil, err
	}
	var parsed struct{ Statements []statement }
	if err := json.Unmarshal([]byte(tree), &parsed); err != nil {
		return nil, fault.Permanent(err)
	}
	return parsed.Statements[0].Node, nil
}

// The following types are the parts of DuckDB's syntax tree that lead to a column's expression.

type statement struct{ Node *queryNode }

type commonTable struct {
	Key   string
	Value struct {
		Aliases []string
		Query   statement
	}
}

type queryNode struct {
	With        struct{ Map []commonTable } `json:"cte_map"`
	Select      []expression                `json:"select_list"`
	From        *tableNode                  `json:"from_table"`
	SetOp       string                      `json:"setop_type"`
	Left, Right *queryNode
	Children    []*queryNode
}

type tableNode struct {
	Alias       string
	Name        string   `json:"table_name"`
	Columns     []string `json:"column_name_alias"`
	Subquery    statement
	Left, Right *tableNode
}

type expression struct {
	expressionHead
	text string
}

type expressionHead struct {
	Class, Alias string
	Names        []string `json:"column_names"`
	Relation     string   `json:"relation_name"`
	Replace      []struct {
		Key   string
		Value expression
	} `json:"replace_list"`
}

// UnmarshalJSON keeps the whole text beside the fields that are read.
func (e *expression) UnmarshalJSON(text []byte) error {
	e.text = string(text)
	return json.Unmarshal(text, &e.expressionHead)
}

func (e expression) name() string {
	if e.Alias == "" && len(e.Names) > 0 {
		return strings.ToUpper(e.Names[len(e.Names)-1])
	}
	return strings.ToUpper(e.Alias)
}

func isStar(e expression) bool { return e.Class == "STAR" }

var (
	aliasOrPosition = regexp.MustCompile(`"alias":"(?:[^"\\]|\\.)*",|"query_location(?:_length)?":\d+,`)
	columnReference = regexp.MustCompile(`\{"class":"COLUMN_REF","type":"COLUMN_REF","column_names":\[[^\]]*\]\}`)
)

// branches returns the queries whose rows a set operation returns. The right side of EXCEPT only removes rows.
func (q *queryNode) branches() []*queryNode {
	branches := q.Children
	if q.Left != nil {
		branches = []*queryNode{q.Left, q.Right}
	}
	if q.SetOp == "EXCEPT" || q.SetOp == "INTERSECT" {
		return branches[:1]
	}
	return branches
}

// named returns the expressions behind a column, or nil if it can only be a table's field of that name.
func (q *queryNode) named(name string, with []commonTable) (made []string) {
	with = slices.Concat(with, q.With.Map)
	if branches := q.branches(); len(branches) > 0 {
		position := branches[0].position(name)
		for _, branch := range branches {
			found := branch.named(name, with)
			if position >= 0 && q.SetOp != "UNION_BY_NAME" {
				found = branch.at(position, name, with)
			}
			if found == nil {
				found = []string{name}
			}
			made = append(made, found...)
		}
		return slices.Compact(slices.Sorted(slices.Values(made)))
	}
	if at := slices.IndexFunc(q.Select, func(e expression) bool { return e.name() == name }); at >= 0 {
		return q.resolve(q.Select[at], q.Select[:at], with)
	}
	for _, star := range q.Select {
		for _, replaced := range star.Replace {
			if strings.EqualFold(replaced.Key, name) {
				return q.resolve(replaced.Value, nil, with)
			}
		}
		if isStar(star) && made == nil {
			made = q.From.named(star.Relation, name, with)
		}
	}
	return made
}

// position is negative for a column that comes from a star, or after one.
func (q *queryNode) position(name string) int {
	if branches := q.branches(); len(branches) > 0 {
		return branches[0].position(name)
	}
	at := slices.IndexFunc(q.Select, func(e expression) bool { return e.name() == name })
	if slices.ContainsFunc(q.Select[:at+1], isStar) {
		return -1
	}
	return at
}

// at is named for a column that is known by its position. It goes by the name where a star hides the position.
func (q *queryNode) at(position int, name string, with []commonTable) (made []string) {
	inner := slices.Concat(with, q.With.Map)
	for _, branch := range q.branches() {
		made = append(made, branch.at(position, name, inner)...)
	}
	switch {
	case made != nil:
		return made
	case position >= len(q.Select) || slices.ContainsFunc(q.Select[:position+1], isStar):
		return q.named(name, with)
	}
	return q.resolve(q.Select[position], q.Select[:position], inner)
}

// resolve replaces each column in an expression with what is behind it. earlier holds the columns whose aliases it may use.
func (q *queryNode) resolve(e expression, earlier []expression, with []commonTable) []string {
	column := func(names []string) []string {
		name, table := strings.ToUpper(names[len(names)-1]), ""
		if len(names) > 1 {
			table = names[len(names)-2]
		}
		if made := q.From.named(table, name, with); made != nil {
			return made
		}
		if at := slices.IndexFunc(earlier, func(e expression) bool { return e.name() == name }); at >= 0 && table == "" {
			return q.resolve(earlier[at], earlier[:at], with)
		}
		return []string{name}
	}
	if len(e.Names) > 0 {
		return column(e.Names)
	}
	return []string{columnReference.ReplaceAllStringFunc(aliasOrPosition.ReplaceAllString(e.text, ""), func(text string) string {
		var reference expressionHead
		if json.Unmarshal([]byte(text), &reference) != nil || len(reference.Names) == 0 {
			return text
		}
		return strings.Join(column(reference.Names), "|")
	})}
}

// named is queryNode.named for a FROM clause. table is empty where the SQL does not say which table has the column.
func (t *tableNode) named(table, name string, with []commonTable) []string {
	if t == nil {
		return nil
	}
	if t.Left != nil {
		if made := t.Left.named(table, name, with); made != nil {
			return made
		}
		return t.Right.named(table, name, with)
	}
	if table != "" && !strings.EqualFold(table, t.Alias) && !strings.EqualFold(table, t.Name) {
		return nil
	}
	query, columns := t.Subquery.Node, t.Columns
	for i, common := range slices.Backward(with) {
		if query == nil && strings.EqualFold(common.Key, t.Name) {
			// It sees only the common tables before it, which also ends any recursion.
			query, with = common.Value.Query.Node, with[:i]
			if len(columns) == 0 {
				columns = common.Value.Aliases
			}
		}
	}
	if query == nil {
		return nil
	}
	if at := slices.IndexFunc(columns, func(column string) bool { return strings.EqualFold(column, name) }); at >= 0 {
		return query.at(at, name, with)
	}
	return query.named(name, with)
}
