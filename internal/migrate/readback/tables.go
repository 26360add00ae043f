package readback

import (
	"context"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

// Fields asks for some fields of the table of one part of a layout. They need not be mapped.
type Fields struct {
	Part  int
	Names []string
}

// AllRows returns, for each entry of wanted and each object, all rows that the object has in
// the target, whether they were sent or not. An object that is there twice has the rows of both copies.
func AllRows(ctx context.Context, target system.Finder, layout *system.Layout, sought []Sought, wanted []Fields) ([][][]system.Row, error) {
	var ofRoot []string
	for _, fields := range wanted {
		if path := layout.Parts[fields.Part].Path; len(path) > 0 {
			ofRoot = append(ofRoot, path[0].ParentFields...)
		} else {
			ofRoot = append(ofRoot, fields.Names...)
		}
	}
	located, copies, err := locate(ctx, target, layout, sought, ofRoot)
	if err != nil {
		return nil, err
	}
	var roots []record
	var objects []int
	for i := range copies {
		for c, found := range copies[i] {
			if found.MayBeOwn(layout) {
				roots, objects = append(roots, located[i][c]), append(objects, i)
			}
		}
	}
	rows := make([][][]system.Row, len(wanted))
	for w, fields := range wanted {
		part := system.Part{Path: slices.Clone(layout.Parts[fields.Part].Path)}
		for _, name := range fields.Names {
			part.Columns = append(part.Columns, system.Column{Stored: name})
		}
		families, err := follow(ctx, target, part, roots)
		if err != nil {
			return nil, err
		}
		rows[w] = make([][]system.Row, len(sought))
		for r, family := range families {
			for _, row := range family {
				rows[w][objects[r]] = append(rows[w][objects[r]], row.pick(fields.Names))
			}
		}
	}
	return rows, nil
}
