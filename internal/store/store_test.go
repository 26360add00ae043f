package store_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/fault"
	"github.com/sapmigrate/sapmigrate/internal/store"
)

func newStore(t *testing.T) *store.Store {
	s, err := store.New(filepath.Join(t.TempDir(), "store"))
	require.NoError(t, err)
	return s
}

func TestAFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	s := newStore(t)
	require.NoError(t, s.Write("folder/file", []byte("whole")))
	require.ErrorIs(t, s.Create("folder/file", func(temporary string) error {
		require.NoError(t, os.WriteFile(temporary, []byte("ha"), 0o600))
		return assert.AnError
	}), assert.AnError)

	content, err := s.Read("folder/file")
	require.NoError(t, err)
	assert.Equal(t, "whole", string(content))
	files, err := os.ReadDir(s.Path("folder"))
	require.NoError(t, err)
	assert.Len(t, files, 1)
}

func TestNoNameLeadsOutOfTheStore(t *testing.T) {
	s := newStore(t)
	for _, name := range []string{"../file", "/file", "a/../../../file"} {
		assert.Equal(t, s.Path("file"), s.Path(name))
	}
}

func TestASealedValueComesBackUnlessItsFileHasChangedOrGone(t *testing.T) {
	s := newStore(t)
	hash, err := store.Seal(s, "plans", []string{"0.10", "钢"})
	require.NoError(t, err)
	value, err := store.Unseal[[]string](s, "plans", hash)
	require.NoError(t, err)
	assert.Equal(t, []string{"0.10", "钢"}, value)

	require.NoError(t, s.Write("plans/"+string(hash)+".json", []byte(`["0.11","钢"]`)))
	_, err = store.Unseal[[]string](s, "plans", hash)
	require.ErrorContains(t, err, "has changed since it was frozen")
	assert.True(t, fault.IsPermanent(err))

	require.NoError(t, s.RemoveAll("plans"))
	_, err = store.Unseal[[]string](s, "plans", hash)
	require.ErrorContains(t, err, "needs the same store")
	assert.True(t, fault.IsPermanent(err))
}
