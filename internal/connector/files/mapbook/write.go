package mapbook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sapmigrate/sapmigrate/internal/model/valuemap"
	"github.com/sapmigrate/sapmigrate/internal/storage/spreadsheet"
)

// Written says how a map stands after its sheet was written. Its figures count rows whose values are in scope.
type Written struct {
	Name  string `json:"name"`
	Sheet string `json:"sheet"`
	// ReadBack means that runs take the map from this sheet.
	ReadBack bool `json:"read_back"`
	Masked   bool `json:"masked,omitempty"`
	Values   int  `json:"values"`
	New      int  `json:"new"`
	// NotMapped leaves out the blank value, which needs no entry.
	NotMapped int `json:"not_mapped"`
	// NotInTarget is absent where the target's valid values are not known.
	NotInTarget *int     `json:"not_in_target,omitempty"`
	Remarks     []string `json:"remarks,omitempty"`
}

// Write writes a sheet for each survey. In a workbook that exists, it only adds rows and fills empty
// cells, and replaces nothing but its own counts and lists. The file changes at once or not at all.
func Write(ctx context.Context, path string, surveys []*valuemap.Survey) ([]Written, error) {
	if err := CheckClosed(path); err != nil {
		return nil, err
	}
	old, err := Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		old = &File{path: path}
	} else if err != nil {
		return nil, err
	}
	editor, err := spreadsheet.Edit(old.content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	defer editor.Close()
	if old.content == nil {
		addInstructions(editor)
	}
	sheets, err := openSheets(ctx, editor, old, surveys)
	if err != nil {
		return nil, err
	}
	var written []Written
	for _, s := range sheets {
		written = append(written, s.update())
	}
	content, err := editor.Bytes()
	if err != nil {
		return nil, fmt.Errorf("%s was left as it is, because it cannot be written again without a loss: %w", path, err)
	}
	return written, old.replace(content)
}

func addInstructions(editor *spreadsheet.Editor) {
	name := editor.AddSheet("How to fill in", 120)
	editor.Put(name, 0, 1, spreadsheet.Text("Value maps").As(spreadsheet.Title))
	for i, line := range []string{
		"Each of the next sheets translates the values of the old system into those of the new one.",
		"Fill in the column " + targetTitle + ". Pick a value from the list, or type it. A number such as an account needs no leading zeros.",
		"An empty cell means that the value is not yet mapped. If it is to become blank, write " + blank + ".",
		countTitle + " says how often the value occurs in the data that is to be migrated. A value with 0 does not occur there now.",
		"A sheet of likely duplicates is different: beside each duplicate, enter the old key of the record that is to stay. Leave the other cells empty.",
		"You may sort and colour the rows, and add rows, notes, columns and sheets. Keep the names of the sheets and the titles of the columns.",
		"When sapmigrate writes this workbook again, it adds new values at the end and updates the counts. It keeps all that you have entered.",
	} {
		editor.Put(name, 0, 3+i, spreadsheet.Text(line))
	}
}

// CheckClosed refuses a workbook that Excel or LibreOffice has open. Saving there would undo the writing, and what is not saved yet would be missing.
func CheckClosed(path string) error {
	folder, name := filepath.Split(path)
	for _, lock := range []string{"~$" + name, ".~lock." + name + "#"} {
		if _, err := os.Stat(filepath.Join(folder, lock)); err == nil {
			return fmt.Errorf("%s is open in a spreadsheet program. Save and close it, and try again. If nobody has it open, remove %s", path, filepath.Join(folder, lock))
		}
	}
	return nil
}

// replace gives the file another content, unless somebody has saved it since it was read.
func (f *File) replace(content []byte) (err error) {
	path, mode := f.path, fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		if mode = info.Mode().Perm(); mode&0o222 == 0 {
			return fmt.Errorf("%s is read-only, and was left as it is", path)
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".sapmigrate-*")
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", f.path, err)
	}
	defer os.Remove(temporary.Name()) //nolint:errcheck // it is gone once it has its name
	_, err = temporary.Write(content)
	if err = errors.Join(err, temporary.Chmod(mode), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	if now, _ := os.ReadFile(path); !bytes.Equal(now, f.content) {
		return fmt.Errorf("%s was saved by somebody else just now, and was left as it is. Try again", f.path)
	}
	return os.Rename(temporary.Name(), path)
}
