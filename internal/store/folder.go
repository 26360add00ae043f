package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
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
	return withTemporary(filepath.Dir(final), write, func(temporary string) error {
		if err := syncPath(temporary); err != nil {
			return err
		}
		publish := os.Link
		if replace {
			publish = os.Rename
		}
		if err := publish(temporary, final); err != nil {
			return err
		}
		return syncPath(filepath.Dir(final))
	})
}

// withTemporary has write fill a private file, and hands it to use.
func withTemporary(parent string, write, use func(string) error) error {
	file, err := os.CreateTemp(parent, ".partial-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // it may have been renamed
	if err := errors.Join(file.Close(), write(file.Name())); err != nil {
		return err
	}
	// A writer may have replaced the file with one of its own.
	if err := os.Chmod(file.Name(), 0o600); err != nil {
		return err
	}
	return use(file.Name())
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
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
