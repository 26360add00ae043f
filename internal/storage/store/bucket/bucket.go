// Package bucket reaches S3, Google Cloud Storage or whatever else the program has
// imported a driver of gocloud.dev/blob for. Its errors are those of package fs.
package bucket

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/storage/store/durable"
)

// timeout bounds an operation that moves a few megabytes at most.
const timeout = 2 * time.Minute

// Bucket is a bucket, or what is below a prefix in one.
type Bucket struct {
	name, address string
	mu            sync.Mutex
	opened        *blob.Bucket
}

// New returns the bucket at a URL, whose path is a prefix. It reaches nothing yet.
func New(address url.URL) (*Bucket, error) {
	if !blob.DefaultURLMux().ValidBucketScheme(address.Scheme) || address.User != nil {
		return nil, fmt.Errorf("must be a folder, or a bucket's URL without a password; the schemes are %s",
			strings.Join(blob.DefaultURLMux().BucketSchemes(), ", "))
	}
	query := address.Query()
	prefix := path.Clean("/" + address.Path + "/" + query.Get("prefix"))[1:]
	if query.Del("prefix"); prefix != "" {
		query.Set("prefix", prefix+"/")
	}
	address.Path, address.RawQuery = "", query.Encode()
	return &Bucket{name: address.Scheme + "://" + path.Join(address.Host, prefix), address: address.String()}, nil
}

// Location is an object's URL without the parameters, which may hold secrets.
func (b *Bucket) Location(name string) string { return strings.TrimSuffix(b.name+"/"+name, "/") }

func (b *Bucket) open() (_ *blob.Bucket, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.opened == nil {
		// Credentials keep this context, so it must outlive the caller's.
		b.opened, err = blob.OpenBucket(context.Background(), b.address)
	}
	return b.opened, fault.Permanent(err)
}

// Close releases the connections, if there are any.
func (b *Bucket) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.opened == nil {
		return nil
	}
	return b.opened.Close()
}

// Do runs one short operation.
func (b *Bucket) Do(ctx context.Context, operation func(context.Context, *blob.Bucket) error) error {
	return b.within(ctx, timeout, operation)
}

func (b *Bucket) within(ctx context.Context, limit time.Duration, operation func(context.Context, *blob.Bucket) error) error {
	opened, err := b.open()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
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

// Create has write fill a temporary file, and uploads it. Unless it may replace, an existing object is fs.ErrExist.
func (b *Bucket) Create(ctx context.Context, name string, replace bool, write func(temporary string) error) error {
	return durable.WithTemporary(os.TempDir(), 0o600, write, func(temporary string) error { return b.Upload(ctx, name, temporary, replace) })
}

// Upload is Create for a file that is there already.
func (b *Bucket) Upload(ctx context.Context, name, path string, replace bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	const slowestBytesPerSecond = 256 << 10
	limit := timeout + time.Duration(info.Size()/slowestBytesPerSecond)*time.Second
	return b.within(ctx, limit, func(ctx context.Context, opened *blob.Bucket) error {
		return opened.Upload(ctx, name, file, &blob.WriterOptions{ContentType: "application/octet-stream", IfNotExist: !replace})
	})
}

// Walk visits every object whose name begins with prefix.
func (b *Bucket) Walk(ctx context.Context, prefix string, visit func(*blob.ListObject)) error {
	const pageSize = 1000
	for token := blob.FirstPageToken; len(token) > 0; {
		var page []*blob.ListObject
		err := b.Do(ctx, func(ctx context.Context, opened *blob.Bucket) (err error) {
			page, token, err = opened.ListPage(ctx, token, pageSize, &blob.ListOptions{Prefix: prefix})
			return err
		})
		if err != nil {
			return err
		}
		for _, object := range page {
			visit(object)
		}
	}
	return nil
}

// Remove deletes an object.
func (b *Bucket) Remove(ctx context.Context, name string) error {
	return b.Do(ctx, func(ctx context.Context, opened *blob.Bucket) error { return opened.Delete(ctx, name) })
}
