package snapshot

import (
	"context"

	"github.com/sapmigrate/sapmigrate/spec"
)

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
