package snapshot

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
	"github.com/sapmigrate/sapmigrate/spec"
)

// rootName is what a child's SQL calls the root's shaped rows.
const rootName = "root"

// maxDigits is the most that a DECIMAL can have.
const maxDigits = 38

var (
	decimalType = regexp.MustCompile(`^DECIMAL\((\d+),(\d+)\)$`)
	integerType = regexp.MustCompile(`^U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)$`)

	// These match the JSON form of a parsed query.
	unnamedColumns = regexp.MustCompile(`"class":"(STAR|POSITIONAL_REFERENCE)"|"ref_type":"NATURAL"|"type":"(PIVOT|TABLE_FUNCTION|SHOW_REF)"|"column_name_alias":\["`)
	starOfExists   = regexp.MustCompile(`"subquery_type":"EXISTS","subquery":\{"node":\{"type":"SELECT_NODE","modifiers":\[\],"cte_map":\{"map":\[\]\},"select_list":\[\{"class":"STAR"`)
	tableNames     = regexp.MustCompile(`"type":"BASE_TABLE","alias":"([^"]*)"|"table_name":"([^"]+)"`)
	floatFunctions = regexp.MustCompile(`"function_name":"(/|divide|avg|mean|product|sqrt|pow|power|\*\*|\^)"|"id":"(DOUBLE|FLOAT)"`)
)

func rawTable(index int) string  { return "raw_" + strconv.Itoa(index) }
func partTable(index int) string { return "part_" + strconv.Itoa(index) }

// query returns a part's SQL with the tables and the earlier parts under their names.
func (m *Model) query(p int) string {
	part := m.parts[p]
	if part.sql == "" {
		return "SELECT * FROM " + rawTable(part.table)
	}
	// A part that the SQL does not read may not have been computed.
	inputs := m.inputs(rowSet{isPart: true, index: p})
	offers := slices.DeleteFunc(m.offersTo(p), func(o offer) bool { return o.isPart && !slices.Contains(inputs, o.rowSet) })
	views := duck.List(offers, ", ", func(o offer) string { return duck.Name(o.name) + " AS (FROM snapshot_tables." + o.sqlName() + ")" })
	return "WITH " + views + " SELECT * FROM " + enclosed(part.sql)
}

// createPart returns the statement that gives a part its rows. Without SQL they are those of its table, and need no copy.
func (m *Model) createPart(p int) string {
	kind := "TABLE"
	if m.parts[p].sql == "" {
		kind = "VIEW"
	}
	return "CREATE " + kind + " " + partTable(p) + " AS " + m.query(p)
}

// enclosed puts a user's SQL in parentheses, on lines of its own in case it ends in a comment.
func enclosed(sql string) string { return "(\n" + strings.TrimRight(sql, "; \t\r\n") + "\n)" }

// createTables makes the raw tables: from the given Parquet files, or empty.
func (m *Model) createTables(ctx context.Context, e *duck.Engine, files [][]string) error {
	if err := e.Exec(ctx, "CREATE SCHEMA snapshot_tables; USE snapshot_tables; "+cellKeyMacro); err != nil {
		return err
	}
	for i, table := range m.Tables {
		columns := duck.List(table.Query.Fields, ", ", func(fieldName string) string {
			field, _ := table.Query.Schema.Field(fieldName)
			return duck.Name(fieldName) + " " + typeOf(field)
		})
		statement := "CREATE TABLE " + rawTable(i) + " (" + columns + ")"
		if files != nil && len(files[i]) > 0 {
			statement += "; INSERT INTO " + rawTable(i) + " SELECT " + duck.List(table.Query.Fields, ", ", duck.Name) +
				" FROM " + duck.Parquet(files[i])
		}
		if err := e.Exec(ctx, statement); err != nil {
			return fmt.Errorf("snapshot of %s: %w", table.Table, err)
		}
	}
	return e.Confine(ctx)
}

// withEmptyTables runs work on an engine whose tables have no rows.
func (m *Model) withEmptyTables(ctx context.Context, work func(*duck.Engine) error) error {
	e, err := duck.Open(ctx, "")
	if err != nil {
		return err
	}
	defer e.Close()
	if err := m.createTables(ctx, e, nil); err != nil {
		return err
	}
	return work(e)
}

func (m *Model) describeParts(ctx context.Context) error {
	m.Schemas = make([]system.Schema, len(m.parts))
	if !m.needsEngine() {
		m.describeByDictionary()
		return nil
	}
	known, err := descriptions.get(m.question(nil), func() (description, error) {
		err := m.describeByEngine(ctx)
		return description{m.parts, m.Schemas, m.Warnings}, err
	})
	// Models share the parts and schemas, which nothing changes from here on.
	m.parts, m.Schemas, m.Warnings = known.parts, known.schemas, slices.Clip(known.warnings)
	return err
}

// needsEngine reports whether there is SQL, or a table that the engine may refuse.
func (m *Model) needsEngine() bool {
	for _, table := range m.Tables {
		seen := map[string]bool{"": true}
		for _, field := range table.Query.Schema.Fields {
			unfit := abap.IsPacked(field.Type) && (field.Length < 1 || field.Length > maxDigits || field.Decimals > field.Length)
			if unfit || seen[field.Name] || field.Name != strings.ToUpper(field.Name) {
				return true
			}
			seen[field.Name] = true
		}
		if len(table.Query.Fields) == 0 {
			return true
		}
	}
	return slices.ContainsFunc(m.parts, func(p part) bool { return p.sql != "" })
}

func (m *Model) describeByDictionary() {
	for p := range m.parts {
		part, schema := &m.parts[p], &m.Schemas[p]
		if part.sharesRootRow() {
			*schema = m.Schemas[0]
			continue
		}
		table := m.Tables[part.table]
		schema.Table = table.Table
		for _, name := range table.Query.Fields {
			field, _ := table.Query.Schema.Field(name)
			schema.Fields, part.types = append(schema.Fields, field), append(part.types, typeOf(field))
		}
	}
}

func (m *Model) describeByEngine(ctx context.Context) error {
	return m.withEmptyTables(ctx, func(e *duck.Engine) error {
		for p, part := range m.parts {
			if part.sharesRootRow() {
				m.Schemas[p] = m.Schemas[0]
			} else if err := m.describePart(ctx, e, p); err != nil {
				return fmt.Errorf("%ssql: %w", part.place, err)
			}
		}
		return nil
	})
}

func (m *Model) describePart(ctx context.Context, e *duck.Engine, p int) error {
	part, schema := &m.parts[p], &m.Schemas[p]
	if part.table != noTable {
		schema.Table = m.Tables[part.table].Table
	}
	if part.sql != "" {
		tree, err := m.parse(ctx, e, part.place+"sql", part.sql)
		if err != nil {
			return err
		}
		part.sqlUse = useOf(tree)
	}
	if err := e.Exec(ctx, "CREATE TABLE "+partTable(p)+" AS "+m.query(p)+" LIMIT 0"); err != nil {
		return err
	}
	columns, err := columnsOf(ctx, e, "FROM "+partTable(p))
	if err != nil {
		return err
	}
	for _, column := range columns {
		field, err := m.fieldOf(p, column)
		if err != nil {
			return err
		}
		schema.Fields, part.types = append(schema.Fields, field), append(part.types, column.duckType)
	}
	return nil
}

// parse checks that a user's text is one SELECT, and returns its syntax tree as JSON.
func (m *Model) parse(ctx context.Context, e *duck.Engine, place, sql string) (string, error) {
	var tree string
	if err := e.Each(ctx, func(row []*string) error { tree = *row[0]; return nil }, "SELECT json_serialize_sql($1::VARCHAR)::VARCHAR", sql); err != nil {
		return "", err
	}
	var parsed struct {
		Error      string            `json:"error_message"`
		Statements []json.RawMessage `json:"statements"`
	}
	if err := json.Unmarshal([]byte(tree), &parsed); err != nil {
		return "", fault.Permanent(err)
	}
	if len(parsed.Statements) != 1 {
		return "", fault.Permanentf("the text must be one SELECT statement. %s", parsed.Error)
	}
	if floatFunctions.MatchString(tree) || hasFloatingDivision(json.RawMessage(tree)) {
		m.Warnings = append(m.Warnings, place+" divides, averages or casts in floating point, which is exact to 15 digits only. "+
			"For amounts, use only +, -, * and sum(), or divide whole numbers, as in A::HUGEINT // B::HUGEINT")
	}
	m.warnOfCells(place, tree)
	return tree, nil
}

// usesUnnamedColumns reports whether a parsed query may depend on columns that it
// does not name. A table's name in place of a column's stands for its whole row.
func usesUnnamedColumns(tree string) bool {
	// EXISTS ignores the columns of its query, unless they are grouped for a HAVING.
	if !strings.Contains(tree, `"having":{`) {
		tree = starOfExists.ReplaceAllString(tree, "")
	}
	lower := strings.ToLower(tree)
	return unnamedColumns.MatchString(tree) || slices.ContainsFunc(tableNames.FindAllStringSubmatch(tree, -1), func(table []string) bool {
		return strings.Contains(lower, `"column_names":["`+strings.ToLower(table[1]+table[2])+`"]`)
	})
}

type column struct{ name, duckType string }

func columnsOf(ctx context.Context, e *duck.Engine, query string) ([]column, error) {
	var columns []column
	err := e.Each(ctx, func(row []*string) error {
		columns = append(columns, column{strings.ToUpper(*row[0]), *row[1]})
		return nil
	}, "DESCRIBE "+query)
	return columns, err
}

// fieldOf describes a result column. One that has the name and kind of a
// dictionary field is taken for that field, so a computed KWMENG is still a quantity.
func (m *Model) fieldOf(p int, c column) (spec.Field, error) {
	field, err := c.field()
	if err != nil {
		return spec.Field{}, fault.Permanentf("column %s %w", c.name, err)
	}
	tables := m.Tables
	if own := m.parts[p].table; own != noTable {
		tables = append([]Table{m.Tables[own]}, tables...)
	}
	for _, table := range tables {
		if known, found := table.Query.Schema.Field(c.name); found && abap.IsNumber(known.Type) == abap.IsNumber(field.Type) {
			return known, nil
		}
	}
	// Text under a new name may still come from a cell.
	if c.duckType == "VARCHAR" && m.readsCells() {
		field.Type = spec.Cell
	}
	return field, nil
}

func (c column) field() (spec.Field, error) {
	const integerDigits = 19
	switch match := decimalType.FindStringSubmatch(c.duckType); {
	case match != nil:
		// Digits, by the pattern.
		length, _ := strconv.Atoi(match[1])
		decimals, _ := strconv.Atoi(match[2])
		return spec.Field{Name: c.name, Type: spec.Dec, Length: length, Decimals: decimals}, nil
	case integerType.MatchString(c.duckType):
		return spec.Field{Name: c.name, Type: spec.Int8, Length: integerDigits}, nil
	case c.duckType == "VARCHAR" || c.duckType == "DATE" || c.duckType == "TIME":
		return spec.Field{Name: c.name, Type: spec.Char}, nil
	case c.duckType == "DOUBLE" || c.duckType == "FLOAT":
		return spec.Field{}, fmt.Errorf("is a float (%s), which would round amounts. Compute it in DECIMAL", c.duckType)
	}
	return spec.Field{}, fmt.Errorf("is %s, which SAP has no type for. Make it text or a DECIMAL", c.duckType)
}

// typeOf is the DuckDB type of a field. All but numbers are text in SAP's internal form.
func typeOf(field spec.Field) string {
	switch {
	case abap.IsPacked(field.Type):
		return fmt.Sprintf("DECIMAL(%d,%d)", field.Length, field.Decimals)
	case abap.IsInteger(field.Type):
		return "BIGINT"
	}
	return "VARCHAR"
}
