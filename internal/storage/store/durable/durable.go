// Package durable writes files that appear whole or not at all, and outlast a crash.
package durable

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const partial = ".partial-"

// IsPartial reports whether a file's base name is that of one still being written, or left by a crash.
func IsPartial(base string) bool { return strings.HasPrefix(base, partial) }

// Create has write fill a temporary file, then gives that its final name.
// Unless it may replace, an existing file is fs.ErrExist.
func Create(final string, mode fs.FileMode, replace bool, write func(temporary string) error) error {
	return WithTemporary(filepath.Dir(final), mode, write, func(temporary string) error {
		if err := syncPath(temporary); err != nil {
			return err
		}
		publish := os.Link
		if replace {
			publish = os.Rename
		}
		if err := publish(temporary, final); err != nil {
			return err
		}
		return syncPath(filepath.Dir(final))
	})
}

// WithTemporary has write fill a new file in parent, hands it to use, and removes it.
func WithTemporary(parent string, mode fs.FileMode, write, use func(temporary string) error) error {
	file, err := os.OpenFile(filepath.Join(parent, partial+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // it may have been renamed
	if err := errors.Join(file.Close(), write(file.Name())); err != nil {
		return err
	}
	return use(file.Name())
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
