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
	"strings"
	"sync"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"

	"github.com/sapmigrate/sapmigrate/internal/fault"
)

// transferTimeout bounds each operation. Files are a batch or a page large, so none is worth cancelling.
const transferTimeout = 2 * time.Minute

// bucket is a backend in S3, Google Cloud Storage or whatever else gocloud.dev/blob can open.
type bucket struct {
	// name is the URL without its parameters, which may hold secrets.
	name string
	open func() (*blob.Bucket, error)
}

func newBucket(location string) (backend, error) {
	address, err := url.Parse(location)
	if err != nil || !blob.DefaultURLMux().ValidBucketScheme(address.Scheme) || address.User != nil {
		return nil, fmt.Errorf("the store must be a folder, or a bucket's URL without a password; the schemes are %s",
			strings.Join(blob.DefaultURLMux().BucketSchemes(), ", "))
	}
	// A path is what people write for a prefix.
	query := address.Query()
	prefix := clean(address.Path + "/" + query.Get("prefix"))
	if query.Del("prefix"); prefix != "" {
		query.Set("prefix", prefix+"/")
	}
	address.Path, address.RawQuery = "", query.Encode()
	return &bucket{
		name: address.Scheme + "://" + path.Join(address.Host, prefix),
		open: sync.OnceValues(func() (*blob.Bucket, error) {
			opened, err := blob.OpenBucket(context.Background(), address.String())
			return opened, fault.Permanent(err)
		}),
	}, nil
}

func (b *bucket) location(name string) string { return strings.TrimSuffix(b.name+"/"+name, "/") }

// do runs one operation and translates its error.
func (b *bucket) do(operation func(context.Context, *blob.Bucket) error) error {
	opened, err := b.open()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), transferTimeout)
	defer cancel()
	err = operation(ctx, opened)
	switch gcerrors.Code(err) {
	case gcerrors.NotFound:
		return fmt.Errorf("%w: %w", fs.ErrNotExist, err)
	case gcerrors.FailedPrecondition, gcerrors.AlreadyExists:
		return fmt.Errorf("%w: %w", fs.ErrExist, err)
	case gcerrors.PermissionDenied:
		return fault.Permanent(err)
	}
	return err
}

func (b *bucket) has(name string) bool {
	return b.do(func(ctx context.Context, opened *blob.Bucket) error {
		_, err := opened.Attributes(ctx, name)
		return err
	}) == nil
}

func (b *bucket) read(name string) (content []byte, err error) {
	err = b.do(func(ctx context.Context, opened *blob.Bucket) (err error) {
		content, err = opened.ReadAll(ctx, name)
		return err
	})
	return content, err
}

func (b *bucket) create(name string, replace bool, write func(string) error) error {
	return withTemporary("", write, func(temporary string) error {
		file, err := os.Open(temporary)
		if err != nil {
			return err
		}
		defer file.Close()
		return b.do(func(ctx context.Context, opened *blob.Bucket) error {
			return opened.Upload(ctx, name, file, &blob.WriterOptions{ContentType: "application/octet-stream", IfNotExist: !replace})
		})
	})
}

func (b *bucket) local(name, scratch string) (string, error) {
	content, err := b.read(name)
	if err != nil {
		return "", err
	}
	copied := filepath.Join(scratch, path.Base(name))
	return copied, writing(content)(copied)
}

func (*bucket) scratch(string) string { return os.TempDir() }

func (b *bucket) walk(folder string, visit func(string, int64, time.Time)) error {
	const pageSize = 1000
	for token := blob.FirstPageToken; len(token) > 0; {
		var page []*blob.ListObject
		err := b.do(func(ctx context.Context, opened *blob.Bucket) (err error) {
			page, token, err = opened.ListPage(ctx, token, pageSize, &blob.ListOptions{Prefix: folder + "/"})
			return err
		})
		if err != nil {
			return err
		}
		for _, object := range page {
			visit(object.Key, object.Size, object.ModTime)
		}
	}
	return nil
}

func (b *bucket) removeAll(folder string) error {
	var names []string
	if err := b.walk(folder, func(name string, _ int64, _ time.Time) { names = append(names, name) }); err != nil {
		return err
	}
	for _, name := range names {
		err := b.do(func(ctx context.Context, opened *blob.Bucket) error { return opened.Delete(ctx, name) })
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
