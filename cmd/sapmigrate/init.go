package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/examples"
	"github.com/sapmigrate/sapmigrate/internal/console"
)

// initialized is the document of init.
type initialized struct {
	Files []string `json:"files"`
}

func (a *app) initCommand() *cobra.Command {
	objects := strings.Join(examples.Objects, ", ")
	return &cobra.Command{
		Use:       "init OBJECT",
		Short:     "Write a commented definition, and an .env.example for the two simulators",
		Long:      "Write OBJECT.yaml, and an .env.example for the two simulators.\n\nThe objects, in the order in which to load them: " + objects + ".",
		ValidArgs: examples.Objects,
		Args:      needs("OBJECT (" + objects + ")"),
		RunE: func(_ *cobra.Command, args []string) error {
			if !slices.Contains(examples.Objects, args[0]) {
				return usagef("there is no definition for %q; the objects are %s", args[0], objects)
			}
			done := initialized{Files: []string{args[0] + ".yaml"}}
			if err := copyExample(done.Files[0], done.Files[0]); err != nil {
				return err
			}
			if _, err := os.Stat(".env.example"); errors.Is(err, fs.ErrNotExist) {
				if err := copyExample("env.example", ".env.example"); err != nil {
					return err
				}
				done.Files = append(done.Files, ".env.example")
			}
			return result(a, done, true, func(out console.Console) {
				out.Linef("Wrote %s", strings.Join(done.Files, " and "))
				out.Linef("With the systems named in .env, go on with: sapmigrate run %s", done.Files[0])
			})
		},
	}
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
