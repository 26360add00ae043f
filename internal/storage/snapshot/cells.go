package snapshot

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/cell"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
	"github.com/sapmigrate/sapmigrate/spec"
)

// cellKeyMacro is cell.Key for SQL, the users' too.
var cellKeyMacro = "CREATE MACRO cell_key(value) AS regexp_replace(value::VARCHAR, " + duck.Text(cell.KeyPattern) + `, '\1')`

// numberCasts matches the JSON form of a parsed query.
var numberCasts = regexp.MustCompile(`"cast_type":\{"id":"(DECIMAL|U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT))"|"name":"(?i:decimal|numeric|int\w*|bigint)"`)

func isCell(field spec.Field) bool { return field.Type == spec.Cell }

// readsCells reports whether any table is a CSV file or a workbook.
func (m *Model) readsCells() bool {
	return slices.ContainsFunc(m.Tables, func(t Table) bool { return slices.ContainsFunc(t.Query.Schema.Fields, isCell) })
}

// joinCondition ties a child's field to its root's. Where one is a cell, 4711 finds 4711.0 and 0000004711.
func (m *Model) joinCondition(p int, field string) string {
	rootField := m.parts[p].join[field]
	own, _ := m.Schemas[p].Field(field)
	parent, _ := m.Schemas[0].Field(rootField)
	if isCell(own) || isCell(parent) {
		return "cell_key(own." + duck.Name(field) + ") = cell_key(parent." + duck.Name(rootField) + ")"
	}
	return "own." + duck.Name(field) + " = parent." + duck.Name(rootField)
}

// keyOf identifies a row. Saving a file again must not make new objects of its rows, so cells count by cell.Key.
func keyOf(fields []spec.Field, values system.Row, columns []int) system.Key {
	key := values.Pick(columns)
	for i, column := range columns {
		if isCell(fields[column]) {
			key[i] = cell.Key(key[i])
		}
	}
	return system.KeyOf(key)
}

// KeyIn returns the values of a root row's fields as a key.
func (s *Shaper) KeyIn(root system.SourceRow, fields []string) system.Key {
	columns := make([]int, len(fields))
	for i, field := range fields {
		columns[i] = s.Kept[0].Index(field)
	}
	return keyOf(s.Kept[0].Fields, root.Values, columns)
}

// RowKey returns the key of a child's row in its table, however a person has typed its values.
// It reports false if the child's rows do not have that whole key.
func (s *Shaper) RowKey(p int, row system.SourceRow) (system.Key, bool) {
	names := s.model.rowID(p)
	if len(names) == 0 || len(names) < len(s.model.Tables[s.model.parts[p].table].Query.Schema.Key()) {
		return "", false
	}
	fields, values := s.Kept[p].Fields, slices.Clone(row.Values)
	columns := make([]int, len(names))
	for i, name := range names {
		c := s.Kept[p].Index(name)
		columns[i], values[c] = c, abap.Canonical(fields[c], values[c])
	}
	return keyOf(fields, values, columns), true
}

// TableOf returns the place of a part's own table in the result of Counts, or -1.
func (s *Shaper) TableOf(p int) int { return s.model.parts[p].table }

// warnOfCells points out SQL that takes the spelling of cells for their meaning.
func (m *Model) warnOfCells(place, tree string) {
	if !m.readsCells() {
		return
	}
	if strings.Contains(tree, `"type":"JOIN"`) && !strings.Contains(tree, `"function_name":"cell_key"`) {
		m.Warnings = append(m.Warnings, place+" joins by spelling, but one file may have 4711 where another has 4711.0 or 0000004711. "+
			"Compare cell_key(FIELD) on both sides")
	}
	if numberCasts.MatchString(tree) {
		m.Warnings = append(m.Warnings, place+" casts to a number. The cast reads a point in a cell as a decimal point, "+
			"whatever spreadsheet.decimal_mark says, and rounds to the type's decimals")
	}
}
