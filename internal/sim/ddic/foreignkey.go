package ddic

import (
	"fmt"
	"slices"
	"strings"
)

// AnyValue is the part of a foreign key that every value matches.
const AnyValue = "*"

// ForeignKey ties a field to a check table.
type ForeignKey struct {
	CheckTable string
	// Parts has an entry for each of the check table's key fields after the client:
	// FIELD of the same table, TABLE-FIELD, a 'CONSTANT' or AnyValue.
	Parts []string
	// ForTexts means that the field's table describes the check table's rows.
	ForTexts bool
}

// ForeignKey returns a field's foreign key, or nil.
func (s *Structure) ForeignKey(name string) *ForeignKey {
	if key := s.foreignKeys[name]; key != nil {
		return key
	}
	// A check table's own key has the data element of the fields that refer to it, but refers to nothing.
	if table := s.Field(name).CheckTable; table != "" && table != s.Name {
		return &ForeignKey{CheckTable: table, Parts: []string{name}}
	}
	return nil
}

// ownKey returns the key fields after the client.
func (s *Structure) ownKey() []Field {
	if s.ClientDependent() {
		return s.Fields[1:s.KeyLength]
	}
	return s.Fields[:s.KeyLength]
}

// defineForeignKey takes the words TABLE-FIELD CHECKTABLE [PART...].
func (l loader) defineForeignKey(words []string) error {
	tableName, field, _ := strings.Cut(words[0], "-")
	table, checkTable, parts := l.Type(tableName), l.Type(words[1]), words[2:]
	if len(parts) == 0 {
		parts = []string{field}
	}
	if table == nil || checkTable == nil || !slices.Contains(parts, field) || len(parts) != len(checkTable.ownKey()) {
		return fmt.Errorf("%s: a table is unknown, or the parts do not fit the key of %s", words[0], words[1])
	}
	for _, part := range parts {
		from, name := table, part
		if other, otherField, found := strings.Cut(part, "-"); found {
			from, name = l.Type(other), otherField
		}
		if part != AnyValue && part[0] != '\'' && (from == nil || !from.Has(name)) {
			return fmt.Errorf("%s: there is no field %s", words[0], part)
		}
	}
	table.foreignKeys[field] = &ForeignKey{CheckTable: checkTable.Name, Parts: parts}
	return nil
}

// defineTexts takes the words TEXTTABLE CHECKTABLE [FIELD...]. With fields, it also defines the text table.
func (l loader) defineTexts(words []string) error {
	checkTable := l.Type(words[1])
	if checkTable == nil {
		return fmt.Errorf("%s: there is no table %s", words[0], words[1])
	}
	if len(words) > 2 {
		fields, err := l.parseFields(slices.Concat([]string{"MANDT*", "SPRAS*"}, words[2:]), nil)
		if err != nil {
			return fmt.Errorf("%s: %w", words[0], err)
		}
		table, err := NewStructure(words[0], Table, slices.Insert(fields, 2, checkTable.ownKey()...)...)
		if err != nil {
			return err
		}
		l.Define(table)
	}
	table, key := l.Type(words[0]), &ForeignKey{CheckTable: checkTable.Name, ForTexts: true}
	if table == nil {
		return fmt.Errorf("there is no table %s", words[0])
	}
	language := slices.IndexFunc(table.ownKey(), func(f Field) bool { return f.Type == Language })
	for i, field := range table.ownKey() {
		if i != language {
			key.Parts = append(key.Parts, field.Name)
		}
	}
	table.foreignKeys[key.Parts[len(key.Parts)-1]] = key
	return nil
}
