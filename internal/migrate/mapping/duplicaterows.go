package mapping

import (
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// CodeDuplicateRow rejects an object of which two rows would have one key in the target.
const CodeDuplicateRow = "duplicate_row"

// rowKey returns the columns with the key of a child's table, less the fields that all rows take from their root.
// It returns nil if the mapping does not give the whole key: the target then numbers the rows, and equal ones may be intended.
func (m *Mapping) rowKey(p int) []int {
	part, path := m.Parts[p], m.Layout.Parts[p].Path
	if len(part.Target.Key()) == 0 {
		return nil
	}
	columns := append([]int{}, m.parentColumns(p)...)
	for _, key := range part.Target.Key() {
		// A key field that is sent but not reconciled is known by the name of its source field.
		sent := slices.IndexFunc(part.Fields, func(f Field) bool { return f.Source.Name == key.Name && f.Input != "" && f.Stored.Name == "" })
		switch stored := m.stored(p, key.Name); {
		case stored != absent:
			columns = append(columns, stored)
		case len(path) == 1 && slices.Contains(path[0].Fields, key.Name), isInherited(part.Target, key.Name):
		case sent >= 0 && len(m.def.Children[p-1].MatchOn) == 0:
			columns = append(columns, part.Fields[sent].sentColumn)
		default:
			return nil
		}
	}
	return columns
}

// duplicateRows finds the child rows of a converted object that would overwrite each other.
func (m *Mapping) duplicateRows(object system.Object) []spec.Message {
	var messages []spec.Message
	for p, rows := range object.Rows {
		part, columns := m.Parts[p], m.Layout.Parts[p].Columns
		if len(rows) < 2 || part.rowKey == nil {
			continue
		}
		seen := make(map[system.Key]int, len(rows))
		for _, row := range rows {
			leftToTarget := slices.ContainsFunc(part.rowKey, func(c int) bool {
				return (columns[c].Derived || columns[c].Stored == "") && abap.IsInitial(columns[c].Type, row[c])
			})
			key := system.KeyOf(row.Pick(part.rowKey))
			seen[key]++
			if seen[key] != 2 || leftToTarget {
				continue
			}
			message := spec.Message{Code: CodeDuplicateRow, Text: fmt.Sprintf(
				"child %s has several rows with the key %q in %s, and one would overwrite the other. Check how the key is mapped, or combine the rows in sql",
				part.Name, key, part.Target.Table)}
			if len(part.rowKey) == 1 {
				message.Field = columns[part.rowKey[0]].Origin
			}
			messages = append(messages, message)
		}
	}
	return messages
}
