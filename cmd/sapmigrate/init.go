package main

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/examples"
	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/spec"
)

// initialized is the document of init.
type initialized struct {
	Files []string `json:"files"`
}

func (a *app) initCommand() *cobra.Command {
	objects := strings.Join(examples.Objects, ", ") + ", and " + spec.KindWave + " for the first five together; " +
		"for the Migration Cockpit, " + strings.Join(examples.ForCockpit, ", ") + "; and " + spec.KindReplication
	known := slices.Concat([]string{spec.KindWave, spec.KindReplication}, examples.Objects, examples.ForCockpit)
	return &cobra.Command{
		Use:       "init OBJECT",
		Short:     "Write a commented definition, and an .env.example for the two simulators",
		Long:      "Write OBJECT.yaml, and an .env.example for the two simulators.\nAn object for the cockpit comes with sample files in a folder of its name.\n\nThe objects, in the order in which to load them: " + objects + ".",
		ValidArgs: known,
		Args:      needs("OBJECT (" + objects + ")"),
		RunE: func(_ *cobra.Command, args []string) error {
			if !slices.Contains(known, args[0]) {
				return usagef("there is no definition for %q; the objects are %s", args[0], objects)
			}
			files, err := writeExample(".", args[0])
			if err != nil {
				return err
			}
			done := initialized{Files: files}
			return result(a, done, true, func(out terminal.Printer) {
				out.Linef("Wrote %s", strings.Join(done.Files, ", "))
				out.Linef("With the systems named in .env, go on with: sapmigrate run %s", done.Files[0])
			})
		},
	}
}

// writeExample writes a definition, and those of the files that go with it that are not there yet.
func writeExample(folder, object string) ([]string, error) {
	here, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	definition := object + ".yaml"
	if err := copyExample(definition, here, definition); err != nil {
		return nil, err
	}
	companions := map[string]string{".env.example": "env.example"}
	if object == spec.KindWave {
		for _, member := range examples.InWave {
			companions[member+".yaml"] = member + ".yaml"
		}
	}
	samples, _ := fs.Glob(examples.Files, "samples/"+object+"/*") // the pattern is valid
	for _, sample := range samples {
		companions[strings.TrimPrefix(sample, "samples/")] = sample
	}
	written := []string{definition}
	for _, name := range slices.Sorted(maps.Keys(companions)) {
		if _, err := os.Stat(filepath.Join(here, name)); errors.Is(err, fs.ErrNotExist) {
			if err := copyExample(companions[name], here, name); err != nil {
				return nil, err
			}
			written = append(written, name)
		}
	}
	return written, nil
}

func copyExample(example, folder, name string) error {
	content, err := examples.Files.ReadFile(example)
	if err != nil {
		return err
	}
	if example == "env.example" {
		// A folder's URL needs its whole path.
		address := url.URL{Scheme: "file", Path: filepath.ToSlash(folder)}
		content = bytes.ReplaceAll(content, []byte("file:///this/folder"), []byte(strings.ReplaceAll(address.String(), "$", "%24")))
	}
	to := filepath.Join(folder, name)
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return usage(err)
	}
	return spooled(to, func(out io.Writer) error {
		_, err := out.Write(content)
		return err
	})
}
