package alike

import (
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
)

// Select adds the fields that tell duplicates to a definition's selections, mapped or not, and makes its model read them.
// It reports whether the objects have a name, without which Find finds nothing.
func Select(m *snapshot.Model, selections []snapshot.Selection) (hasName bool) {
	var objects Objects
	for p, schema := range m.Schemas {
		objects.Parts = append(objects.Parts, Part{Fields: schema.Fields})
		telling := objects.Parts[p].with(name, description, street, postalCode, city, registration, contact, language)
		selections[p].Fields = slices.Concat(selections[p].Fields, telling)
	}
	for t, table := range m.Tables {
		m.Tables[t].Query.Fields = system.Names(table.Query.Schema.Fields)
	}
	m.Narrow(selections)
	return len(newSearch(objects).names) > 0
}

// InShaper describes the objects of a definition that were shaped after Select.
func InShaper(m *snapshot.Model, shaper *snapshot.Shaper) Objects {
	objects := Objects{Key: m.KeyFields()}
	for p, kept := range shaper.Kept {
		part := Part{Fields: kept.Fields}
		part.Rows, objects.Number = shaper.Rows(p)
		if part.Rows != "" {
			objects.Parts = append(objects.Parts, part)
		}
	}
	return objects
}
