package valuemap

import (
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// MostEntries limits a map, which each step holds in memory.
const MostEntries = 200_000

// Survey is what people need to know to fill a named map in.
type Survey struct {
	Map spec.ValueMap
	// Entries holds those that the map has now.
	Entries []spec.MapEntry
	// Masked means that the map is used for a masked field. The survey then has no values at all.
	Masked bool
	// Merges means that the map is that of a merge. It lists likely duplicates, and an entry may stay empty.
	Merges bool
	Found  []*Found
	Valid  Valid
}

// Found is what one use of a map looks up.
type Found struct {
	Field spec.Field
	// Padded means that the values are numbers with leading zeros that people do not write.
	Padded bool
	// InControl means that the counts are those of a control's rows, which the migration has counted too.
	InControl    bool
	Counts       map[string]int
	Descriptions map[string]string
}

// Valid lists the values that a field of the target takes.
type Valid struct {
	// Place is like "MARA-MATKL in system s4".
	Place   string
	Padded  bool
	Choices []system.Choice
}
