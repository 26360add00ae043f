package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/storage/store/durable"
)

// folder is a backend on disk, private to the user.
type folder string

func newFolder(path string) (backend, error) {
	root, err := filepath.Abs(path)
	return folder(root), err
}

func (f folder) location(name string) string {
	return filepath.Join(string(f), filepath.FromSlash(name))
}

func (f folder) has(name string) bool {
	_, err := os.Stat(f.location(name))
	return err == nil
}

func (f folder) read(name string) ([]byte, error) { return os.ReadFile(f.location(name)) }

func (f folder) create(name string, replace bool, write func(string) error) error {
	final := f.location(name)
	if err := os.MkdirAll(filepath.Dir(final), 0o700); err != nil {
		return err
	}
	return durable.Create(final, 0o600, replace, privately(write))
}

// privately keeps a file to the user even if write replaces it with one of its own.
func privately(write func(string) error) func(string) error {
	return func(temporary string) error {
		if err := write(temporary); err != nil {
			return err
		}
		return os.Chmod(temporary, 0o600)
	}
}

func (f folder) local(name, _ string) (string, error) {
	_, err := os.Stat(f.location(name))
	return f.location(name), err
}

func (f folder) scratch(name string) string { return f.location(name) }

func (f folder) walk(name string, visit func(string, int64, time.Time)) error {
	return fs.WalkDir(os.DirFS(string(f)), name, func(path string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err == nil && !info.IsDir() {
			visit(path, info.Size(), info.ModTime())
		}
		return err
	})
}

func (f folder) removeAll(name string) error { return os.RemoveAll(f.location(name)) }
