package folder

import (
	"context"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"strings"
	"sync"

	"gocloud.dev/blob"

	"github.com/sapmigrate/sapmigrate/internal/storage/store/bucket"
)

// blockSize is how much of an object one request fetches.
const blockSize = 4 << 20

// objects is a folder in a bucket.
type objects struct{ bucket *bucket.Bucket }

func newObjects(address *url.URL) (medium, error) {
	opened, err := bucket.New(*address)
	return objects{opened}, err
}

func (o objects) location(name string) string { return o.bucket.Location(name) }

func (o objects) close() error { return o.bucket.Close() }

func (o objects) list(ctx context.Context, prefix string) ([]File, error) {
	var listed, files []File
	err := o.bucket.Walk(ctx, prefix, func(object *blob.ListObject) {
		// Consoles make an empty object for each folder.
		if object.Key != "" && !strings.HasSuffix(object.Key, "/") {
			listed = append(listed, File{Name: object.Key, Size: object.Size, Version: hex.EncodeToString(object.MD5)})
		}
	})
	if err != nil {
		return nil, err
	}
	for _, file := range listed {
		// A listing has no checksum for an object that was uploaded in parts.
		if file.Version == "" {
			if file, err = o.stat(ctx, file.Name); errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return nil, err
			}
		}
		files = append(files, file)
	}
	return files, nil
}

func (o objects) stat(ctx context.Context, name string) (file File, err error) {
	err = o.bucket.Do(ctx, func(ctx context.Context, opened *blob.Bucket) error {
		attributes, err := opened.Attributes(ctx, name)
		if err != nil {
			return err
		}
		if file = (File{Name: name, Size: attributes.Size, Version: hex.EncodeToString(attributes.MD5)}); file.Version == "" {
			file.Version = attributes.ETag
		}
		return nil
	})
	return file, err
}

func (o objects) check(ctx context.Context, file File) error {
	now, err := o.stat(ctx, file.Name)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && now != file) {
		return ErrChanged
	}
	return err
}

func (o objects) create(ctx context.Context, name string, replace bool, write func(string) error) error {
	return o.bucket.Create(ctx, name, replace, write)
}

func (o objects) local(ctx context.Context, name, scratch string) (string, error) {
	file, err := o.stat(ctx, name)
	if err != nil {
		return "", err
	}
	copied, err := os.CreateTemp(scratch, "copy-*")
	if err != nil {
		return "", err
	}
	whole := &object{ctx: ctx, from: o, file: file, copied: copied, fetched: map[int64]bool{}}
	for start := int64(0); start < file.Size && err == nil; start += blockSize {
		err = whole.fetch(start)
	}
	return copied.Name(), errors.Join(err, copied.Close())
}

func (o objects) put(ctx context.Context, name, path string) error {
	return o.bucket.Upload(ctx, name, path, true)
}

func (o objects) remove(ctx context.Context, name string) error { return o.bucket.Remove(ctx, name) }

func (o objects) open(ctx context.Context, file File) (Reader, error) {
	if err := o.check(ctx, file); err != nil {
		return nil, err
	}
	copied, err := os.CreateTemp("", "sapmigrate-*")
	if err != nil {
		return nil, err
	}
	// Without a name it goes when the process does. Where an open file cannot be removed, Close does it.
	_ = os.Remove(copied.Name())
	return &object{ctx: ctx, from: o, file: file, copied: copied, fetched: map[int64]bool{}}, nil
}

// object fetches each block once, when it is first read, into a sparse temporary file.
// That suits a scan as well as the jumps of a zip or Parquet reader.
type object struct {
	ctx     context.Context // ReadAt takes none
	from    objects
	file    File
	copied  *os.File
	mu      sync.Mutex
	fetched map[int64]bool
}

func (o *object) ReadAt(p []byte, offset int64) (int, error) {
	end := min(offset+int64(len(p)), o.file.Size)
	for start := offset - offset%blockSize; offset >= 0 && start < end; start += blockSize {
		if err := o.fetch(start); err != nil {
			return 0, err
		}
	}
	return o.copied.ReadAt(p, offset)
}

func (o *object) fetch(start int64) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.fetched[start] {
		return nil
	}
	length := min(blockSize, o.file.Size-start)
	err := o.from.bucket.Do(o.ctx, func(ctx context.Context, opened *blob.Bucket) error {
		reader, err := opened.NewRangeReader(ctx, o.file.Name, start, length, nil)
		if err != nil {
			return err
		}
		defer reader.Close()
		_, err = io.CopyN(io.NewOffsetWriter(o.copied, start), reader, length)
		if errors.Is(err, io.EOF) {
			return errors.New("the bucket sent less than was asked for")
		}
		return err
	})
	// If the object is still the listed one, so was the block. If it is not, that explains any error.
	if err := o.from.check(o.ctx, o.file); err != nil {
		return err
	}
	o.fetched[start] = err == nil
	return err
}

func (o *object) Close() error {
	defer func() { _ = os.Remove(o.copied.Name()) }()
	return o.copied.Close()
}
