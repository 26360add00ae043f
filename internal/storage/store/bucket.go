package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"time"

	"gocloud.dev/blob"

	"github.com/sapmigrate/sapmigrate/internal/storage/store/bucket"
)

// remote is a backend in a bucket. Files are a batch or a page large, so no transfer is worth cancelling.
type remote struct{ bucket *bucket.Bucket }

func newBucket(location string) (backend, error) {
	address, err := url.Parse(location)
	if err != nil {
		address = &url.URL{} // refused below, in words that do not quote it
	}
	opened, err := bucket.New(*address)
	if err != nil {
		return nil, fmt.Errorf("the store %w", err)
	}
	return remote{opened}, nil
}

func (r remote) location(name string) string { return r.bucket.Location(name) }

func (r remote) has(name string) bool {
	return r.bucket.Do(context.Background(), func(ctx context.Context, opened *blob.Bucket) error {
		_, err := opened.Attributes(ctx, name)
		return err
	}) == nil
}

func (r remote) read(name string) (content []byte, err error) {
	err = r.bucket.Do(context.Background(), func(ctx context.Context, opened *blob.Bucket) (err error) {
		content, err = opened.ReadAll(ctx, name)
		return err
	})
	return content, err
}

func (r remote) create(name string, replace bool, write func(string) error) error {
	return r.bucket.Create(context.Background(), name, replace, privately(write))
}

func (r remote) local(name, scratch string) (string, error) {
	content, err := r.read(name)
	if err != nil {
		return "", err
	}
	copied := filepath.Join(scratch, path.Base(name))
	return copied, writing(content)(copied)
}

func (remote) scratch(string) string { return os.TempDir() }

func (r remote) walk(folder string, visit func(string, int64, time.Time)) error {
	return r.bucket.Walk(context.Background(), folder+"/", func(object *blob.ListObject) { visit(object.Key, object.Size, object.ModTime) })
}

func (r remote) removeAll(folder string) error {
	var names []string
	if err := r.walk(folder, func(name string, _ int64, _ time.Time) { names = append(names, name) }); err != nil {
		return err
	}
	for _, name := range names {
		if err := r.bucket.Remove(context.Background(), name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
