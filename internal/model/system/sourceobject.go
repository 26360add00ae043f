package system

// SourceObject is an object as the source has it: shaped and corrected, but not converted.
type SourceObject struct {
	Key Key `json:"key"`
	// Rows holds the rows of each part. A child that shares the root's row has none.
	Rows [][]SourceRow `json:"rows"`
}

// SourceRow is one row of a SourceObject.
type SourceRow struct {
	// ID tells the rows of one child apart. It is empty for the root.
	ID     string `json:"id,omitempty"`
	Values Row    `json:"values"`
	// Computed holds the results of the part's SQL expressions; nil is one that failed.
	Computed []*string `json:"-"`
}

// Keys returns the keys of objects.
func Keys(objects []Object) []Key {
	keys := make([]Key, len(objects))
	for i, object := range objects {
		keys[i] = object.Key
	}
	return keys
}

// Qualified names a field of a child as child.FIELD, and one of the root as it is.
func Qualified(part, field string) string {
	if part == "" {
		return field
	}
	return part + "." + field
}
