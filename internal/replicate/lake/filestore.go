package lake

import (
	"context"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
)

const filesFolder = "files/"

// FileStore implements system.FileStore for the files that a table's rows stand for. Each is there, whole, before the commit that lists it.
type FileStore struct {
	table Table
	sizes map[string]int64
}

// FileStore returns the files below the table's folder as they are now.
func (t Table) FileStore(ctx context.Context) (FileStore, error) {
	files, err := t.list(ctx, filesFolder)
	s := FileStore{table: t, sizes: map[string]int64{}}
	for _, file := range files {
		s.sizes[file.Name] = file.Size
	}
	return s, err
}

// Size implements system.FileStore.
func (s FileStore) Size(path string) (int64, bool) {
	size, there := s.sizes[path]
	return size, there
}

// Put implements system.FileStore.
func (s FileStore) Put(ctx context.Context, path string, content []byte) error {
	if !strings.HasPrefix(path, filesFolder) {
		return fault.Permanentf("%q is not below %s", path, filesFolder)
	}
	return s.table.Folder.Write(ctx, s.table.path(path), content)
}
