package folder

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// partialPrefix begins the name of a file that is still being written, or that a crash has left.
const partialPrefix = ".partial-"

// withTemporary has write fill a new file in parent, hands it to use, and removes it.
func withTemporary(parent string, mode fs.FileMode, write, use func(temporary string) error) error {
	file, err := os.OpenFile(filepath.Join(parent, partialPrefix+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // It may have been renamed.
	if err := errors.Join(file.Close(), write(file.Name())); err != nil {
		return err
	}
	// write may have replaced the file with one of its own, which others can read.
	if mode == privateMode {
		if err := os.Chmod(file.Name(), mode); err != nil {
			return err
		}
	}
	return use(file.Name())
}
