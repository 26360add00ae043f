// Package store keeps the rows that are too many for Temporal: snapshots,
// frozen plans and corrections. A file appears whole or not at all.
package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/sapmigrate/sapmigrate/internal/fault"
)

// Store is a folder. Names within it are slash-separated.
type Store struct{ root string }

// New returns the store in a folder, which the first write creates.
func New(folder string) (*Store, error) {
	root, err := filepath.Abs(folder)
	return &Store{root: root}, err
}

// Path returns where a file of the store is on disk.
func (s *Store) Path(name string) string {
	// Cleaning from the root keeps any name inside the store.
	return filepath.Join(s.root, filepath.FromSlash(path.Clean("/"+name)))
}

// Has reports whether a file exists.
func (s *Store) Has(name string) bool {
	_, err := os.Stat(s.Path(name))
	return err == nil
}

// Create has write fill a temporary file, then gives that its name, durably.
func (s *Store) Create(name string, write func(temporary string) error) error {
	final := s.Path(name)
	folder := filepath.Dir(final)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(folder, ".partial-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // gone already, if all went well
	if err := errors.Join(file.Close(), write(file.Name())); err != nil {
		return err
	}
	if err := syncPath(file.Name()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), final); err != nil {
		return err
	}
	return syncPath(folder)
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// Write stores a file.
func (s *Store) Write(name string, content []byte) error {
	return s.Create(name, func(temporary string) error { return os.WriteFile(temporary, content, 0o600) })
}

// Read returns a file's content.
func (s *Store) Read(name string) ([]byte, error) {
	content, err := os.ReadFile(s.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Permanentf("the store %s has no %s: every worker and command of a run needs the same store", s.root, name)
	}
	return content, err
}

// RemoveAll deletes a folder of the store.
func (s *Store) RemoveAll(folder string) error { return os.RemoveAll(s.Path(folder)) }

// Hash is the SHA-256 of a sealed file, in hex, and also its name.
type Hash string

func (h Hash) in(folder string) string { return folder + "/" + string(h) + ".json" }

// Seal stores a value under the hash of its content. Two attempts at one job
// can therefore never overwrite each other's files with something else.
func Seal[T any](s *Store, folder string, value T) (Hash, error) {
	content, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	hash := hashOf(content)
	return hash, s.Write(hash.in(folder), content)
}

// Unseal returns a sealed value, or an error if its file has changed since.
func Unseal[T any](s *Store, folder string, hash Hash) (T, error) {
	var value T
	content, err := s.Read(hash.in(folder))
	if err != nil {
		return value, err
	}
	if hashOf(content) != hash {
		return value, fault.Permanentf("%s has changed since it was frozen, and is not used: start a new run", s.Path(hash.in(folder)))
	}
	if err := json.Unmarshal(content, &value); err != nil {
		return value, fault.Permanent(fmt.Errorf("%s: %w", s.Path(hash.in(folder)), err))
	}
	return value, nil
}

func hashOf(content []byte) Hash {
	sum := sha256.Sum256(content)
	return Hash(hex.EncodeToString(sum[:]))
}
