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

// followers holds, for a definition, the one that its followed_by names.
var followers = map[string]string{"business-partner": "partner-functions"}

// writtenWith lists the definitions without which another is not complete.
func writtenWith(object string) []string {
	if follower, found := followers[object]; found {
		return []string{follower}
	}
	return examples.MigrationsOf(object)
}

// initResult is the JSON result of init.
type initResult struct {
	Files []string `json:"files"`
	// Kept lists the definitions that belong to the example, but exist already with another content.
	Kept []string `json:"kept,omitempty"`
	// variablesIn is the file that sets the variables of the example, if it has any.
	variablesIn string
}

func (a *app) initCommand() *cobra.Command {
	known := slices.Concat(examples.Objects, examples.Alternatives, examples.ForCockpit, []string{examples.Company, spec.KindWave, spec.KindReplication})
	objects := strings.Join(known, ", ")
	var drafting draftFlags
	command := &cobra.Command{
		Use:   "init [OBJECT]",
		Short: "Write an example definition, or draft one for a BAPI or a service",
		Long: "Objects that are loaded through a BAPI or an OData service, in the order in which to load them:\n  " + strings.Join(examples.Objects, "\n  ") +
			"\nOther ways to load materials, partners and sales orders:\n  " + strings.Join(examples.Alternatives, "\n  ") +
			"\nObjects for the Migration Cockpit:\n  " + strings.Join(examples.ForCockpit, "\n  ") +
			"\nOther definitions:\n  " + examples.Company + " (a wave that moves a whole company, with all its definitions)\n  " +
			spec.KindWave + " (a smaller wave: master data, orders and postings)\n  " + spec.KindReplication + " (keeps a copy of a table up to date)",
		ValidArgs: known,
		Args: func(command *cobra.Command, args []string) error {
			if drafting.areGiven(command) {
				return drafting.check(args)
			}
			return needs("OBJECT ("+objects+")")(command, args)
		},
		RunE: func(command *cobra.Command, args []string) error {
			if drafting.areGiven(command) {
				return a.writeDraft(command.Context(), drafting, args)
			}
			if !slices.Contains(known, args[0]) {
				return usagef("there is no example definition for %q; the objects are %s", args[0], objects)
			}
			done, err := writeExample(".", args[0])
			if err != nil {
				return err
			}
			return result(a, done, true, func(out terminal.Printer) {
				out.Linef("Wrote %s", strings.Join(done.Files, ", "))
				if len(done.Kept) > 0 {
					out.Linef("Kept %s, which existed and differ from the examples. They run as they are. To get an example, remove its file and run: sapmigrate init OBJECT",
						strings.Join(done.Kept, ", "))
				}
				out.Linef("Next, enter your systems in .env (.env.example shows how). Then: sapmigrate run %s", done.Files[0])
				if done.variablesIn != "" {
					out.Linef("Before you run it, set the variables, such as the company codes, in %s", done.variablesIn)
				}
				if follower, found := followers[args[0]]; found {
					out.Linef("After it, in the same cycle: sapmigrate run %s.yaml", follower)
				}
			})
		},
	}
	drafting.addTo(command)
	return command
}

// writeExample writes a definition, and the files that belong to it unless they exist already.
func writeExample(folder, object string) (initResult, error) {
	here, err := filepath.Abs(folder)
	if err != nil {
		return initResult{}, err
	}
	wave, definition := waveFor(here, object), object+".yaml"
	content, err := exampleFor(definition, here, wave)
	if err == nil {
		err = writeInto(here, definition, content)
	}
	if err != nil {
		return initResult{}, err
	}
	done := initResult{Files: []string{definition}}
	if bytes.Contains(content, []byte("\nvariables:")) {
		done.variablesIn = definition
	} else if bytes.Contains(content, []byte("\nvariables_from:")) {
		done.variablesIn = wave + ".yaml"
	}
	companions := companionsOf(object)
	if wave != "" {
		companions[examples.ValueMaps+".yaml"] = examples.ValueMaps + ".yaml"
	}
	for _, name := range slices.Sorted(maps.Keys(companions)) {
		content, err := exampleFor(companions[name], here, wave)
		if err != nil {
			return initResult{}, err
		}
		if existing, err := os.ReadFile(filepath.Join(here, name)); errors.Is(err, fs.ErrNotExist) {
			if err := writeInto(here, name, content); err != nil {
				return initResult{}, err
			}
			done.Files = append(done.Files, name)
		} else if filepath.Ext(name) == ".yaml" && !bytes.Equal(existing, content) {
			done.Kept = append(done.Kept, name)
		}
	}
	return done, nil
}

// companionsOf maps each file that is written with an object to its name among the examples.
func companionsOf(object string) map[string]string {
	companions := map[string]string{".env.example": "env.example"}
	for _, other := range writtenWith(object) {
		companions[other+".yaml"] = other + ".yaml"
	}
	samples, _ := fs.Glob(examples.Files, "samples/"+object+"/*") // the pattern is valid
	for _, sample := range samples {
		companions[strings.TrimPrefix(sample, "samples/")] = sample
	}
	return companions
}

// waveFor names the wave that sets the variables of what is written with an object: the object itself, or the
// company's wave if the folder has it. Without one, each definition sets its own.
func waveFor(folder, object string) string {
	switch {
	case examples.MigrationsOf(object) != nil:
		return object
	case spec.KindOfFile(filepath.Join(folder, examples.Company+".yaml")) == spec.KindWave:
		return examples.Company
	}
	return ""
}

// exampleFor returns a file as it is written into a folder.
func exampleFor(example, folder, wave string) ([]byte, error) {
	name, isDefinition := strings.CutSuffix(example, ".yaml")
	switch {
	case isDefinition && wave != "":
		return examples.InWaveNamed(name, wave)
	case isDefinition:
		return examples.Alone(name)
	}
	content, err := examples.Files.ReadFile(example)
	if example == "env.example" {
		// A folder's URL needs its whole path.
		address := url.URL{Scheme: "file", Path: filepath.ToSlash(folder)}
		content = bytes.ReplaceAll(content, []byte("file:///this/folder"), []byte(strings.ReplaceAll(address.String(), "$", "%24")))
	}
	return content, err
}

func writeInto(folder, name string, content []byte) error {
	to := filepath.Join(folder, name)
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return usage(err)
	}
	return writeWhole(to, func(out io.Writer) error {
		_, err := out.Write(content)
		return err
	})
}
