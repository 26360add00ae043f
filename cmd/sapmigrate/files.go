package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// standardOutput is the name that stands for it in place of a file's.
const standardOutput = "-"

// spooled lets write fill a temporary file, and copies that out only if all went
// well: half a table must never pass for a whole one.
func spooled(file string, write func(io.Writer) error) error {
	spool, err := os.CreateTemp("", "sapmigrate-*")
	if err != nil {
		return err
	}
	defer func() { _ = errors.Join(spool.Close(), os.Remove(spool.Name())) }() // it has served its purpose
	if err := write(spool); err != nil {
		return err
	}
	if _, err := spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	destination, err := newFile(file)
	if err != nil {
		return err
	}
	_, err = io.Copy(destination, spool)
	return errors.Join(err, destination.Close())
}

// newFile creates a file that must not exist: an older one may hold hours of edits.
func newFile(name string) (*os.File, error) {
	if name == standardOutput {
		return os.Stdout, nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil, usagef("%s exists and is left as it is: remove it, or name another file", name)
	}
	return file, usage(err)
}
