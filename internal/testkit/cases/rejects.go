package cases

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/migrate/rejects"
)

type writeRejects struct {
	ID      string `yaml:"rejects"`
	Out     string `yaml:"out"`
	expects `yaml:",inline"`
}

func (s writeRejects) do(c *runner) (any, error) {
	if filepath.Ext(s.Out) != ".csv" {
		return nil, errors.New("the step needs the key out, with a file name that ends in .csv")
	}
	frozen, section, err := c.openPlan(s.ID)
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	count, err := rejects.Write(c.T.Context(), &content, rejects.CSV, frozen, section)
	if err != nil {
		return nil, err
	}
	return struct {
		Objects int `json:"objects"`
	}{count}, os.WriteFile(filepath.Join(c.scratch, s.Out), content.Bytes(), 0o600)
}

// editRejects changes cells of a rejects file, as a person does in a spreadsheet.
type editRejects struct {
	File  string            `yaml:"edit"`
	Where map[string]string `yaml:"where"`
	Set   map[string]string `yaml:"set"`
}

func (s editRejects) do(c *runner) (any, error) {
	path := filepath.Join(c.scratch, s.File)
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("write the file with the step rejects first: %w", err)
	}
	lines, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(content, []byte("\uFEFF")))).ReadAll()
	if err != nil {
		return nil, err
	}
	header := lines[0]
	if err := checkNames("the file", header, slices.Concat(slices.Sorted(maps.Keys(s.Where)), slices.Sorted(maps.Keys(s.Set)))); err != nil {
		return nil, err
	}
	changed := false
	for _, line := range lines[1:] {
		// An apostrophe in front only marks a cell as text.
		cell := func(column string) string { return strings.TrimPrefix(line[slices.Index(header, column)], "'") }
		selected := true
		for column, value := range s.Where {
			selected = selected && cell(column) == value
		}
		for column, value := range s.Set {
			if selected && cell(column) != value {
				line[slices.Index(header, column)], changed = "'"+value, true
			}
		}
	}
	if !changed {
		return nil, errors.New("the step has changed no cell. Check the keys where and set")
	}
	var edited bytes.Buffer
	if err := csv.NewWriter(&edited).WriteAll(lines); err != nil {
		return nil, err
	}
	return nil, os.WriteFile(path, edited.Bytes(), 0o600)
}
