package staging

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/database"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// structure is where one part of a layout goes.
type structure struct {
	table *database.Table
	// owner lists the fields that say which object a row belongs to, and inRoot the root's columns that have their values.
	owner  []string
	inRoot []int
}

// findOwner requires the root's whole key. With less, a row could belong to several objects.
func (s *structure) findOwner(layout *system.Layout, p int) error {
	root, path := layout.Parts[0], layout.Parts[p].Path
	if p == 0 && len(layout.Key) == 0 && !hasPrimaryKey(s.table) {
		return errors.New("its table has no primary key. Set key_fields, and map each of them to one of its columns")
	}
	for _, key := range layout.Key {
		field := key.Field.Name
		if p > 0 {
			if len(path) != 1 || !slices.Contains(path[0].ParentFields, field) {
				return fmt.Errorf("its rows must carry the key field %s of %s. Name that field in target_join", field, root.Table)
			}
			field = path[0].Fields[slices.Index(path[0].ParentFields, field)]
		}
		s.owner, s.inRoot = append(s.owner, field), append(s.inRoot, key.Column)
	}
	return nil
}

func (s *structure) checkRequired(mapped []string) error {
	var missing []string
	for _, column := range s.table.Columns {
		if column.Required && column.Name != s.table.Client && !slices.Contains(mapped, column.Name) {
			missing = append(missing, column.Name)
		}
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("nothing is mapped to %s, which cannot be NULL and has no default. Add an entry to field_mapping. For an empty value, write {target_field: %s, value: ''}",
		strings.Join(missing, ", "), missing[0])
}

func (s *structure) owners(objects []system.Object) []system.Row {
	keys := make([]system.Row, len(objects))
	for i, object := range objects {
		keys[i] = object.Root().Pick(s.inRoot)
	}
	return keys
}
