package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/storage/store/durable"
)

// disk is the absolute path of a folder. What is written there gets the permissions that the umask leaves.
type disk string

func newDisk(address *url.URL) (medium, error) {
	switch {
	case address.Opaque != "" || address.Path == "" || (address.Host != "" && address.Host != "localhost"):
		return nil, errors.New("must be like file:///data/export, with three slashes and the whole path")
	case address.RawQuery != "" || address.Fragment != "":
		return nil, errors.New("is a folder's, which takes no parameters: write ? in its path as %3F and # as %23")
	}
	return disk(filepath.Clean(filepath.FromSlash(address.Path))), nil
}

func (d disk) location(name string) string { return filepath.Join(string(d), filepath.FromSlash(name)) }

func (disk) close() error { return nil }

func versionOnDisk(info fs.FileInfo) string {
	return fmt.Sprintf("%d-%d", info.Size(), info.ModTime().UnixNano())
}

func (d disk) list(ctx context.Context, prefix string) ([]File, error) {
	root, err := os.Stat(string(d))
	if err != nil {
		return nil, err
	}
	if !root.IsDir() {
		return nil, fs.ErrNotExist
	}
	return d.listBelow(ctx, "", prefix, []fs.FileInfo{root})
}

// listBelow follows links, since a file left out would be rows lost, but not those that lead back to a folder above.
func (d disk) listBelow(ctx context.Context, parent, prefix string, above []fs.FileInfo) ([]File, error) {
	entries, err := os.ReadDir(d.location(parent))
	if err := errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	var files []File
	for _, entry := range entries {
		name := parent + entry.Name()
		wanted := strings.HasPrefix(name, prefix)
		// lost+found is at the top of every volume, and only root may read it.
		if (!wanted && !strings.HasPrefix(prefix, name+"/")) || durable.IsPartial(entry.Name()) || name == "lost+found" {
			continue
		}
		info, err := os.Stat(d.location(name))
		switch {
		case errors.Is(err, fs.ErrNotExist) && entry.Type() == fs.ModeSymlink:
			files = append(files, File{Name: name}) // it fails when opened, if anyone needs it
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case info.Mode().IsRegular() && wanted:
			files = append(files, File{Name: name, Size: info.Size(), Version: versionOnDisk(info)})
		case info.IsDir() && !slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) }):
			below, err := d.listBelow(ctx, name+"/", prefix, append(above, info))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			files = append(files, below...)
		}
	}
	return files, nil
}

func (d disk) open(_ context.Context, file File) (Reader, error) {
	opened, err := os.Open(d.location(file.Name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrChanged
	} else if err != nil {
		return nil, err
	}
	reader := diskFile{opened, file.Version}
	if err := reader.check(); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return reader, nil
}

type diskFile struct {
	file    *os.File
	version string
}

func (f diskFile) check() error {
	info, err := f.file.Stat()
	if err == nil && versionOnDisk(info) != f.version {
		return ErrChanged
	}
	return err
}

// ReadAt checks after reading, so that a write in place cannot slip in between.
func (f diskFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	if err := f.check(); err != nil {
		return 0, err
	}
	return n, err
}

func (f diskFile) Close() error { return f.file.Close() }

func (d disk) create(_ context.Context, name string, replace bool, write func(string) error) error {
	if err := os.MkdirAll(filepath.Dir(d.location(name)), 0o777); err != nil {
		return err
	}
	return durable.Create(d.location(name), 0o666, replace, func(temporary string) error {
		if err := write(temporary); err != nil {
			return err
		}
		// The file system's own clock is too coarse to tell two quick writes apart. Some shares refuse, and keep theirs.
		_ = os.Chtimes(temporary, time.Time{}, time.Now())
		return nil
	})
}

func (d disk) local(_ context.Context, name, _ string) (string, error) {
	_, err := os.Stat(d.location(name))
	return d.location(name), err
}

// put shares the content by a hard link, where both are on one file system.
func (d disk) put(ctx context.Context, name, path string) error {
	return d.create(ctx, name, true, func(temporary string) error {
		if err := os.Remove(temporary); err != nil || os.Link(path, temporary) == nil {
			return err
		}
		from, err := os.Open(path)
		if err != nil {
			return err
		}
		defer from.Close()
		to, err := os.Create(temporary)
		if err != nil {
			return err
		}
		_, err = io.Copy(to, from)
		return errors.Join(err, to.Close())
	})
}

func (d disk) remove(_ context.Context, name string) error { return os.Remove(d.location(name)) }
