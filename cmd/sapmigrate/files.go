package main

import (
	"encoding/csv"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// standardOutput is the file name that means standard output.
const standardOutput = "-"

// writeWhole writes to a temporary file first, and copies that to file only if write succeeds.
// Half a table must never look like a whole one.
func writeWhole(file string, write func(io.Writer) error) error {
	temporary, err := os.CreateTemp("", "sapmigrate-*")
	if err != nil {
		return err
	}
	defer func() { _ = errors.Join(temporary.Close(), os.Remove(temporary.Name())) }() // the result does not depend on it
	if err := write(temporary); err != nil {
		return err
	}
	if _, err := temporary.Seek(0, io.SeekStart); err != nil {
		return err
	}
	destination, err := newFile(file)
	if err != nil {
		return err
	}
	_, err = io.Copy(destination, temporary)
	return errors.Join(err, destination.Close())
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}

// checkNewWorkbook finds out early whether a workbook can be written, since gathering its content may take long.
func checkNewWorkbook(name string) error {
	if !hasExtension(name, ".xlsx") {
		return usagef("--out writes a workbook, so %s must end in .xlsx. For other tools, use --json", name)
	}
	trial, err := newFile(name)
	if err != nil {
		return err
	}
	return errors.Join(trial.Close(), os.Remove(name))
}

// newFile creates a file that must not exist: an older one may hold hours of edits.
func newFile(name string) (*os.File, error) {
	if name == standardOutput {
		return os.Stdout, nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil, usagef("%s exists already, and was not overwritten. Rename or remove it, and try again", name)
	}
	return file, usage(err)
}

// writeCSV is writeWhole for a table with a header.
func writeCSV(file string, header []string, write func(*csv.Writer) error) error {
	return writeWhole(file, func(out io.Writer) error {
		writer := csv.NewWriter(out)
		err := errors.Join(writer.Write(header), write(writer))
		writer.Flush()
		return errors.Join(err, writer.Error())
	})
}
