// Package folder is a user's folder or bucket. Files are read as they were
// listed or not at all, and appear whole or not at all.
package folder

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/spec"
)

// ErrChanged says that a file is no longer the one that was listed. It is permanent: the listing must be done again.
var ErrChanged = fault.Permanent(errors.New("the file has changed or gone since it was listed: start again when nothing writes to it"))

// File is one state of a file.
type File struct {
	// Name is a slash-separated path below the folder.
	Name string `json:"name"`
	Size int64  `json:"size"`
	// Version changes when the content does. On disk it is made of the size and the time of the last write.
	Version string `json:"version"`
}

// Reader reads one state of a file, from any number of goroutines.
type Reader interface {
	io.ReaderAt
	io.Closer
}

// medium is a disk or a bucket. Its names are valid.
type medium interface {
	location(name string) string
	list(ctx context.Context, prefix string) ([]File, error)
	open(ctx context.Context, file File) (Reader, error)
	create(ctx context.Context, name string, replace bool, write func(temporary string) error) error
	// local returns a file's path on this machine, which may be that of a copy in scratch.
	local(ctx context.Context, name, scratch string) (string, error)
	// put is create for content that is in a file, which never changes afterwards.
	put(ctx context.Context, name, path string) error
	remove(ctx context.Context, name string) error
	close() error
}

// Folder is safe to use from several goroutines and processes.
type Folder struct {
	name   string
	medium medium
}

// Open returns the folder of the system with that name, at file:///path or a bucket's
// URL. It reaches nothing yet. An error reads well after the name of the URL's variable.
func Open(name string, address *url.URL) (*Folder, error) {
	open := newObjects
	if address.Scheme == "file" {
		open = newDisk
	}
	medium, err := open(address)
	if err != nil {
		return nil, err
	}
	return &Folder{name: name, medium: medium}, nil
}

// Identity tells this folder from others by its location.
func (f *Folder) Identity() spec.Identity {
	return spec.Identity{Name: f.name, SystemID: f.Location("")}
}

// Location says where a file is: its path on disk, or its URL.
func (f *Folder) Location(name string) string { return f.medium.location(name) }

// Close releases a bucket's connections.
func (f *Folder) Close() error { return f.medium.close() }

// List returns the files at any depth whose names begin with prefix, sorted by name. End the prefix
// with a slash to list a folder. If the root itself is missing, the error is fs.ErrNotExist.
func (f *Folder) List(ctx context.Context, prefix string) ([]File, error) {
	if err := checkName(prefix + "_"); err != nil {
		return nil, f.explain(prefix, err)
	}
	files, err := f.medium.list(ctx, prefix)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Permanentf("system %s: there is no folder %s where this process runs: %w", f.name, f.Location(""), fs.ErrNotExist)
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return files, f.explain(prefix, err)
}

// Open reads a listed file for as long as ctx lasts. It and every read fail with ErrChanged rather than give other content.
func (f *Folder) Open(ctx context.Context, file File) (Reader, error) {
	if err := checkName(file.Name); err != nil {
		return nil, f.explain(file.Name, err)
	}
	reader, err := f.medium.open(ctx, file)
	return reader, f.explain(file.Name, err)
}

// Create writes a file durably, in place of any other of that name, and makes the folders above it.
// If write fails, nothing has changed. The writer is buffered.
func (f *Folder) Create(ctx context.Context, name string, write func(io.Writer) error) error {
	return f.create(ctx, name, true, write)
}

// CreateNew is Create, but fails with fs.ErrExist if the file is there. Of several that try at once, one succeeds.
// A bucket's client repeats a request whose answer was lost, so the file that is there may be the caller's own.
func (f *Folder) CreateNew(ctx context.Context, name string, write func(io.Writer) error) error {
	return f.create(ctx, name, false, write)
}

func (f *Folder) create(ctx context.Context, name string, replace bool, write func(io.Writer) error) error {
	if err := checkName(name); err != nil {
		return f.explain(name, err)
	}
	return f.explain(name, f.medium.create(ctx, name, replace, func(temporary string) error {
		file, err := os.OpenFile(temporary, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		buffered := bufio.NewWriterSize(file, 64<<10)
		if err = write(buffered); err == nil {
			err = buffered.Flush()
		}
		return errors.Join(err, file.Close(), ctx.Err())
	}))
}

// Local returns a path on this machine that has a file's content. It may be a copy in scratch.
// It is for files that are never rewritten in place.
func (f *Folder) Local(ctx context.Context, name, scratch string) (path string, err error) {
	if err = checkName(name); err == nil {
		path, err = f.medium.local(ctx, name, scratch)
	}
	return path, f.explain(name, err)
}

// Put is Create with the content of a file on this machine, which must not change afterwards.
func (f *Folder) Put(ctx context.Context, name, path string) error {
	err := checkName(name)
	if err == nil {
		err = f.medium.put(ctx, name, path)
	}
	return f.explain(name, err)
}

// Remove deletes a file. One that is not there is no error.
func (f *Folder) Remove(ctx context.Context, name string) error {
	err := checkName(name)
	if err == nil {
		err = f.medium.remove(ctx, name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return f.explain(name, err)
}

func checkName(name string) error {
	if !fs.ValidPath(name) || name == "." || strings.Contains(name, `\`) {
		return fault.Permanentf("%q is not the name of a file within the folder", name)
	}
	return nil
}

func (f *Folder) explain(name string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, fs.ErrPermission) {
		err = fault.Permanent(err)
	}
	if name == "" {
		return fmt.Errorf("system %s: %w", f.name, err)
	}
	return fmt.Errorf("system %s, file %s: %w", f.name, name, err)
}
