package system

import "slices"

// TableRows is what some objects put into one table of the target.
type TableRows struct {
	Table  string
	Fields []string
	Rows   []Row
}

// Tables returns the rows of objects as the target's tables hold them, a table for each part. A
// child's rows begin with the fields that tie them to their root, so each has its root.
func (l *Layout) Tables(objects []Object) []TableRows {
	tables := make([]TableRows, len(l.Parts))
	for p, part := range l.Parts {
		var ties []string
		var inRoot []int
		for _, hop := range part.Path {
			for i, name := range hop.ParentFields {
				ties = append(ties, hop.Fields[i])
				inRoot = append(inRoot, slices.IndexFunc(l.Parts[0].Columns, func(c Column) bool { return c.Stored == name }))
			}
		}
		own := part.StoredColumns()
		tables[p] = TableRows{Table: part.Table, Fields: slices.Concat(ties, part.StoredNames())}
		for _, object := range objects {
			for _, row := range object.Rows[p] {
				tables[p].Rows = append(tables[p].Rows, slices.Concat(object.Root().Pick(inRoot), row.Pick(own)))
			}
		}
	}
	return tables
}
