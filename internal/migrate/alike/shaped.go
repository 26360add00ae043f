package alike

import (
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
)

// Select adds the fields that tell duplicates to a definition's selections, mapped or not, and makes its model read them.
func Select(m *snapshot.Model, selections []snapshot.Selection) {
	for p, schema := range m.Schemas {
		telling := Part{Fields: schema.Fields}.with(name, description, street, postalCode, city, registration, contact, language)
		selections[p].Fields = slices.Concat(selections[p].Fields, telling)
	}
	for t, table := range m.Tables {
		m.Tables[t].Query.Fields = system.Names(table.Query.Schema.Fields)
	}
	m.Narrow(selections)
}

// InShaper describes the objects of a definition that were shaped after Select.
func InShaper(m *snapshot.Model, shaper *snapshot.Shaper) Objects {
	objects := Objects{Key: m.KeyFields()}
	for p, kept := range shaper.Kept {
		part := Part{Fields: kept.Fields}
		if part.Rows, objects.Number = shaper.Rows(p); part.Rows != "" {
			objects.Parts = append(objects.Parts, part)
		}
	}
	return objects
}
