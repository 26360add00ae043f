package folder_test

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/storage/folder"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
)

func TestMain(m *testing.M) { os.Exit(backendtest.Run(m)) }

// open returns a system's folder on disk, or in a bucket if the tests run on one.
func open(t *testing.T) *folder.Folder {
	address, err := url.Parse(backendtest.Store(t.TempDir()))
	require.NoError(t, err)
	if address.Scheme == "" {
		address.Scheme = "file"
	}
	f, err := folder.Open("export", address)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, f.Close()) })
	return f
}

func TestWriteNewLeavesAnExistingFileAsItIs(t *testing.T) {
	f := open(t)
	require.NoError(t, f.WriteNew(t.Context(), "a/b", []byte("first")))
	require.ErrorIs(t, f.WriteNew(t.Context(), "a/b", []byte("second")), fs.ErrExist)
	content, err := f.ReadFile(t.Context(), "a/b")
	require.NoError(t, err)
	assert.Equal(t, "first", string(content))
}

func TestNothingIsWrittenAfterTheContextHasEnded(t *testing.T) {
	f := open(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, f.WriteNew(ctx, "late", []byte("x")), context.Canceled)
	_, err := f.ReadFile(t.Context(), "late")
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestAListedFileIsReadAsListedOrNotAtAll(t *testing.T) {
	f := open(t)
	large := bytes.Repeat([]byte("0123456"), 1<<20)
	require.NoError(t, f.Write(t.Context(), "large", large))
	files, err := f.List(t.Context(), "")
	require.NoError(t, err)
	require.Len(t, files, 1)
	var content []byte
	read := func(r io.ReaderAt) (err error) {
		content, err = io.ReadAll(io.NewSectionReader(r, 0, files[0].Size))
		return err
	}
	require.NoError(t, f.Read(t.Context(), files[0], read))
	assert.True(t, bytes.Equal(large, content))

	path, err := f.Local(t.Context(), "large", t.TempDir())
	require.NoError(t, err)
	content, err = os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(large, content))

	require.NoError(t, f.Write(t.Context(), "large", []byte("other")))
	require.ErrorIs(t, f.Read(t.Context(), files[0], read), folder.ErrChanged)
}

func TestANameThatLeadsOutOfTheFolderIsRefused(t *testing.T) {
	f := open(t)
	for _, name := range []string{"../file", "/file", "a/../../file", `a\b`, ".", ""} {
		for _, err := range []error{f.Write(t.Context(), name, nil), f.RemoveAll(t.Context(), name)} {
			require.ErrorContains(t, err, "is not the name of a file within the folder", name)
			assert.True(t, fault.IsPermanent(err))
		}
	}
}

func TestOnlyTheOwnerCanReadAPrivateFolder(t *testing.T) {
	root := filepath.Join(t.TempDir(), "store")
	f, err := folder.OpenPrivate(root)
	require.NoError(t, err)
	require.NoError(t, f.Create(t.Context(), "a/b", func(temporary string) error { return os.Chmod(temporary, 0o644) }))
	for name, mode := range map[string]fs.FileMode{"": 0o700, "a": 0o700, "a/b": 0o600} {
		info, err := os.Stat(filepath.Join(root, name))
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm(), name)
	}
}

func TestABucketsSecretsAreNeverShown(t *testing.T) {
	for _, location := range []string{"s3://user:secret@bucket/store", "s3://user:secret@bucket:port/store"} {
		_, err := folder.OpenPrivate(location)
		require.ErrorContains(t, err, "without a password")
		assert.NotContains(t, err.Error(), "secret")
	}
	f, err := folder.OpenPrivate("s3://bucket/store?token=secret")
	require.NoError(t, err)
	assert.Equal(t, "s3://bucket/store/file", f.Location("file"))
}
