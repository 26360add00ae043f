package lake

import (
	"context"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

const shelfFolder = "files/"

// Shelf implements system.Shelf for the files that a table's rows stand for. Each is there, whole, before the commit that lists it.
type Shelf struct {
	table Table
	sizes map[string]int64
}

// Shelf returns the files below the table's folder as they are now.
func (t Table) Shelf(ctx context.Context) (Shelf, error) {
	files, err := t.list(ctx, shelfFolder)
	s := Shelf{table: t, sizes: map[string]int64{}}
	for _, file := range files {
		s.sizes[file.Name] = file.Size
	}
	return s, err
}

// Size implements system.Shelf.
func (s Shelf) Size(path string) (int64, bool) {
	size, there := s.sizes[path]
	return size, there
}

// Put implements system.Shelf.
func (s Shelf) Put(ctx context.Context, path string, content []byte) error {
	if !strings.HasPrefix(path, shelfFolder) {
		return fault.Permanentf("%q is not below %s", path, shelfFolder)
	}
	return s.table.Folder.Write(ctx, s.table.path(path), content)
}
