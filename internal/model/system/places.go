package system

import "strings"

// IsAssigned reports whether a place from Places is in no column, because the target chooses the value.
func (r ColumnRef) IsAssigned() bool { return r.Part == Assigned }

// Places says where an object has the value of each field of a part's table: in the part's own row, or in the root's.
// The names are in capitals. A field that the target assigns is among them if it is in the key, or links tables.
func (l *Layout) Places(p int) map[string]ColumnRef {
	known := map[string]ColumnRef{}
	if p == 0 {
		for _, name := range l.KeyNames() {
			known[strings.ToUpper(name)] = ColumnRef{Part: Assigned}
		}
		for _, child := range l.Parts {
			for i := 0; len(child.Path) > 0 && i < len(child.Path[0].ParentFields); i++ {
				known[strings.ToUpper(child.Path[0].ParentFields[i])] = ColumnRef{Part: Assigned}
			}
		}
	} else if path := l.Parts[p].Path; len(path) == 1 {
		ofRoot := l.Places(0)
		for i, name := range path[0].Fields {
			known[name] = ofRoot[strings.ToUpper(path[0].ParentFields[i])]
		}
	}
	for _, column := range l.Parts[p].StoredColumns() {
		known[strings.ToUpper(l.Parts[p].Columns[column].Stored)] = ColumnRef{Part: p, Column: column}
	}
	return known
}
