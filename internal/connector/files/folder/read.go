package folder

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
)

// Read opens a file for use, and closes it. If use fails after a read has, the error is the read's:
// a parser takes a broken connection for a broken file, which no retry would cure.
func (f *Folder) Read(ctx context.Context, file File, use func(io.ReaderAt) error) error {
	reader, err := f.Open(ctx, file)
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
