package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/examples"
	"github.com/sapmigrate/sapmigrate/internal/console"
	"github.com/sapmigrate/sapmigrate/spec"
)

// initialized is the document of init.
type initialized struct {
	Files []string `json:"files"`
}

func (a *app) initCommand() *cobra.Command {
	objects := strings.Join(examples.Objects, ", ") + ", and " + spec.KindWave + " for the first five together"
	return &cobra.Command{
		Use:       "init OBJECT",
		Short:     "Write a commented definition, and an .env.example for the two simulators",
		Long:      "Write OBJECT.yaml, and an .env.example for the two simulators.\n\nThe objects, in the order in which to load them: " + objects + ".",
		ValidArgs: append([]string{spec.KindWave}, examples.Objects...),
		Args:      needs("OBJECT (" + objects + ")"),
		RunE: func(_ *cobra.Command, args []string) error {
			if args[0] != spec.KindWave && !slices.Contains(examples.Objects, args[0]) {
				return usagef("there is no definition for %q; the objects are %s", args[0], objects)
			}
			files, err := writeExample(".", args[0])
			if err != nil {
				return err
			}
			done := initialized{Files: files}
			return result(a, done, true, func(out console.Console) {
				out.Linef("Wrote %s", strings.Join(done.Files, ", "))
				out.Linef("With the systems named in .env, go on with: sapmigrate run %s", done.Files[0])
			})
		},
	}
}

// writeExample writes a definition, and those of the files that go with it that are not there yet.
func writeExample(folder, object string) ([]string, error) {
	written, companions := []string{object + ".yaml"}, []string{".env.example"}
	if err := copyExample(written[0], filepath.Join(folder, written[0])); err != nil {
		return nil, err
	}
	if object == spec.KindWave {
		for _, member := range examples.InWave {
			companions = append(companions, member+".yaml")
		}
	}
	for _, name := range companions {
		if _, err := os.Stat(filepath.Join(folder, name)); errors.Is(err, fs.ErrNotExist) {
			if err := copyExample(strings.TrimPrefix(name, "."), filepath.Join(folder, name)); err != nil {
				return nil, err
			}
			written = append(written, name)
		}
	}
	return written, nil
}

func copyExample(name, to string) error {
	content, err := examples.Files.ReadFile(name)
	if err != nil {
		return err
	}
	return spooled(to, func(out io.Writer) error {
		_, err := out.Write(content)
		return err
	})
}
