package store_test

import (
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
	"github.com/sapmigrate/sapmigrate/internal/testkit/backendtest"
)

func TestMain(m *testing.M) { os.Exit(backendtest.Run(m)) }

func newStore(t *testing.T) *store.Store {
	s, err := store.New(backendtest.Store(t.TempDir()))
	require.NoError(t, err)
	return s
}

func TestAFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	s := newStore(t)
	require.NoError(t, s.Write("parent/folder/file", []byte("whole")))
	require.ErrorIs(t, s.Create("parent/folder/file", func(temporary string) error {
		require.NoError(t, os.WriteFile(temporary, []byte("ha"), 0o600))
		return assert.AnError
	}), assert.AnError)

	content, err := s.Read("parent/folder/file")
	require.NoError(t, err)
	assert.Equal(t, "whole", string(content))
	folders, err := s.Folders("parent")
	require.NoError(t, err)
	assert.Len(t, folders, 1)
	assert.EqualValues(t, len("whole"), folders[0].Bytes)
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

func TestWorkersThatMeetANewStoreAtOnceAgreeOnItsID(t *testing.T) {
	location := backendtest.Store(t.TempDir())
	ids := make([]string, 6)
	var workers sync.WaitGroup
	for i := range ids {
		workers.Go(func() {
			s, err := store.New(location)
			if assert.NoError(t, err) {
				ids[i], err = s.ID()
				assert.NoError(t, err)
			}
		})
	}
	workers.Wait()
	other, err := newStore(t).ID()
	require.NoError(t, err)
	for _, id := range ids {
		assert.Equal(t, ids[0], id)
		assert.NotEqual(t, other, id)
	}
}

func TestAStoreOfANewerFormatIsRefused(t *testing.T) {
	s := newStore(t)
	require.NoError(t, s.Write("store.json", []byte(`{"format": 2, "id": "later"}`)))
	_, err := s.ID()
	require.ErrorContains(t, err, "has format 2")
	assert.True(t, fault.IsPermanent(err))
}

func TestRemovingAFolderLeavesThoseWhoseNamesBeginAlike(t *testing.T) {
	s := newStore(t)
	for _, name := range []string{"runs/a/1", "runs/a/deep/2", "runs/a-b/1", "runs/ab/1", "runs-old/a/1"} {
		require.NoError(t, s.Write(name, []byte(name)))
	}
	require.NoError(t, s.RemoveAll("runs/a"))

	folders, err := s.Folders("runs")
	require.NoError(t, err)
	require.Len(t, folders, 2)
	assert.Equal(t, []string{"runs/a-b", "runs/ab"}, []string{folders[0].Name, folders[1].Name})
	path, err := s.Local("runs-old/a/1", t.TempDir())
	require.NoError(t, err)
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "runs-old/a/1", string(content))
}
