package folder

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"gocloud.dev/blob"
)

// fileReader reads one state of a file, from any number of goroutines.
type fileReader interface {
	io.ReaderAt
	io.Closer
}

// Read opens a listed file for as long as use takes. A read fails with ErrChanged instead of giving other
// content. If use fails after a read has failed, the error is that of the read: a parser would
// report a broken connection as a damaged file, which is not tried again.
func (f *Folder) Read(ctx context.Context, file File, use func(io.ReaderAt) error) error {
	var reader fileReader
	err := f.on(file.Name, func() (err error) {
		reader, err = f.backend.open(ctx, file)
		return err
	})
	if err != nil {
		return err
	}
	defer reader.Close()
	watched := &watchedReader{reader: reader}
	err = use(watched)
	if failure := watched.failure.Load(); failure != nil && err != nil {
		return f.explain(file.Name, *failure)
	}
	return err
}

// watchedReader remembers the first read that has failed.
type watchedReader struct {
	reader  io.ReaderAt
	failure atomic.Pointer[error]
}

func (w *watchedReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := w.reader.ReadAt(p, offset)
	// A negative offset comes from the file's content.
	if err != nil && !errors.Is(err, io.EOF) && offset >= 0 {
		w.failure.CompareAndSwap(nil, &err)
	}
	return n, err
}

func (d disk) open(_ context.Context, file File) (fileReader, error) {
	opened, err := os.Open(d.location(file.Name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrChanged
	} else if err != nil {
		return nil, err
	}
	reader := diskReader{opened, file.Version}
	if err := reader.check(); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return reader, nil
}

type diskReader struct {
	file    *os.File
	version string
}

func (r diskReader) check() error {
	info, err := r.file.Stat()
	if err == nil && versionOnDisk(info) != r.version {
		return ErrChanged
	}
	return err
}

// ReadAt checks after reading, so that no write can come between the check and the read.
func (r diskReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(p, offset)
	if err := r.check(); err != nil {
		return 0, err
	}
	return n, err
}

func (r diskReader) Close() error { return r.file.Close() }

func (b *bucket) open(ctx context.Context, file File) (fileReader, error) {
	reader := &objectReader{ctx: ctx, from: b, file: file, fetched: map[int64]bool{}}
	err := reader.check()
	if err != nil {
		return nil, err
	}
	if reader.copied, err = os.CreateTemp("", "sapmigrate-*"); err != nil {
		return nil, err
	}
	// A file without a name disappears with the process. Where an open file cannot be removed, Close does it.
	_ = os.Remove(reader.copied.Name())
	return reader, nil
}

// blockSize is how much of an object one request fetches.
const blockSize = 4 << 20

// objectReader fetches each block once, when it is first read, into a sparse temporary file.
// That suits a scan as well as the jumps of a zip or Parquet reader.
type objectReader struct {
	ctx     context.Context // ReadAt takes none.
	from    *bucket
	file    File
	copied  *os.File
	mu      sync.Mutex
	fetched map[int64]bool
}

func (r *objectReader) check() error {
	now, err := r.from.stat(r.ctx, r.file.Name)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && now != r.file) {
		return ErrChanged
	}
	return err
}

func (r *objectReader) ReadAt(p []byte, offset int64) (int, error) {
	end := min(offset+int64(len(p)), r.file.Size)
	for start := offset - offset%blockSize; offset >= 0 && start < end; start += blockSize {
		if err := r.fetch(start); err != nil {
			return 0, err
		}
	}
	return r.copied.ReadAt(p, offset)
}

func (r *objectReader) fetch(start int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.fetched[start] {
		return nil
	}
	length := min(blockSize, r.file.Size-start)
	err := r.from.do(r.ctx, 0, func(ctx context.Context, opened *blob.Bucket) error {
		reader, err := opened.NewRangeReader(ctx, r.file.Name, start, length, nil)
		if err != nil {
			return err
		}
		defer reader.Close()
		_, err = io.CopyN(io.NewOffsetWriter(r.copied, start), reader, length)
		if errors.Is(err, io.EOF) {
			return errors.New("the bucket sent fewer bytes than were asked for")
		}
		return err
	})
	// If the object is still the listed one, so was the block. If it is not, that explains any error.
	if err := r.check(); err != nil {
		return err
	}
	r.fetched[start] = err == nil
	return err
}

func (r *objectReader) Close() error {
	defer func() { _ = os.Remove(r.copied.Name()) }()
	return r.copied.Close()
}
