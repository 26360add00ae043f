package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/migrate/rejects"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

// runFlags override the settings in a definition's file.
type runFlags struct {
	cycle         string
	dryRun, reset bool
	newSource     bool
	corrections   []string
}

func (f *runFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.cycle, "cycle", "", "the `name` of the cycle, such as mock1 or cutover; a run skips only what was loaded in the same cycle")
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "show what would be loaded, and load nothing")
	command.Flags().BoolVar(&f.newSource, "new-source", false, "allow another SAP system or client as the source than earlier runs of the cycle have read")
	command.Flags().BoolVar(&f.reset, "reset", false, "for a replication: read the whole table again, not only the changes")
	command.Flags().StringArrayVar(&f.corrections, "corrections", nil, "a rejects `file` that you have corrected (.xlsx or .csv); for a wave, its workbook, or repeat the flag with a file for each migration")
}

// launch reads a definition of any kind, and applies the flags.
func (a *app) launch(ctx context.Context, file string, flags runFlags) (starter.Launch, error) {
	kind := spec.KindOfFile(file)
	if kind == spec.KindReplication {
		launch, err := launchReplication(file, flags)
		return launch, usage(err)
	} else if flags.reset {
		return starter.Launch{}, usagef("--reset works only for a replication. To load all objects of a migration again, choose a new --cycle")
	}
	if kind == spec.KindWave {
		wave, err := a.readWave(ctx, file, flags)
		if err != nil {
			return starter.Launch{}, usage(err)
		}
		launch, err := starter.LaunchOfWave(wave)
		return launch, usage(err)
	}
	def, err := a.readDefinition(ctx, file)
	if err == nil {
		def.Cycle, def.DryRun = cmp.Or(flags.cycle, def.Cycle), def.DryRun || flags.dryRun
		def.NewSource = def.NewSource || flags.newSource
		err = a.addCorrections([]*spec.Definition{&def}, flags.corrections)
	}
	if err != nil {
		return starter.Launch{}, usage(err)
	}
	launch, err := starter.LaunchOf(def)
	return launch, usage(err)
}

func launchReplication(file string, flags runFlags) (starter.Launch, error) {
	if flags.cycle != "" || len(flags.corrections) > 0 {
		return starter.Launch{}, usagef("%s is a replication, which has neither cycles nor corrections. Remove --cycle and --corrections", file)
	}
	if flags.newSource {
		return starter.Launch{}, usagef("%s is a replication, and --new-source works only for a migration or a wave. To read the whole table again, use --reset", file)
	}
	r, err := spec.ReadReplication(file)
	if err != nil {
		return starter.Launch{}, err
	}
	r.DryRun, r.Reset = r.DryRun || flags.dryRun, r.Reset || flags.reset
	return starter.LaunchOfReplication(r)
}

// readDefinition reads a definition, and the files of its value maps as they are now.
func (a *app) readDefinition(ctx context.Context, file string) (spec.Definition, error) {
	def, err := spec.ReadFile(file)
	if err != nil {
		return def, err
	}
	return def, a.env.FreezeMaps(ctx, def)
}

// readAsWave reads a wave, or a definition as a wave of one, for a command that only looks at what it would load.
func readAsWave(file string) (spec.Wave, error) {
	if spec.KindOfFile(file) == spec.KindWave {
		return spec.ReadWave(file)
	}
	def, err := spec.ReadFile(file)
	if err == nil && def.TakeBack != nil {
		err = fmt.Errorf("%s has take_back, so it selects nothing in the source. Give the definition that loads", file)
	}
	return spec.Wave{Name: def.Name, Migrations: []spec.WaveMigration{{Definition: &def}}}, err
}

func (a *app) readWave(ctx context.Context, file string, flags runFlags) (spec.Wave, error) {
	wave, err := spec.ReadWave(file)
	if err == nil {
		err = a.env.FreezeMaps(ctx, wave.Definitions()...)
	}
	if err != nil {
		return wave, err
	}
	wave.Cycle, wave.DryRun = cmp.Or(flags.cycle, wave.Cycle), wave.DryRun || flags.dryRun
	wave.NewSource = wave.NewSource || flags.newSource
	defs := make([]*spec.Definition, len(wave.Migrations))
	for i, m := range wave.Migrations {
		defs[i] = m.Definition
	}
	return wave, a.addCorrections(defs, flags.corrections)
}

// addCorrections puts each file's corrections in the store, and names them in the definitions that they are for.
func (a *app) addCorrections(defs []*spec.Definition, files []string) error {
	fileOf, wanted := map[string]string{}, make([]string, len(defs))
	for i, def := range defs {
		wanted[i] = def.Name
	}
	chosen := map[string][]spec.Correction{}
	for _, file := range files {
		all, err := rejects.ReadFile(file, a.env.Store, wanted...)
		if err != nil {
			return err
		}
		var others []string
		for _, name := range slices.Sorted(maps.Keys(all)) {
			at := slices.Index(wanted, name)
			if at < 0 {
				others = append(others, name)
				continue
			} else if !rejects.Continues(all[name], chosen[name]) {
				if rejects.Continues(chosen[name], all[name]) {
					continue
				}
				return usagef("%s and %s both correct %s, and neither has all corrections of the other. "+
					"Run with one of them, and correct the rest in the rejects of that run, which bring its corrections along", fileOf[name], file, name)
			}
			if defs[at].Corrections, err = plan.WriteCorrections(a.env.Store, all[name]); err != nil {
				return err
			}
			fileOf[name], chosen[name] = file, all[name]
		}
		switch names := strings.Join(others, ", "); {
		case len(others) == 0:
		case len(defs) > 1:
			return usagef("%s corrects %s, which this wave does not have. Leave out that file or sheet", file, names)
		default:
			fmt.Fprintf(os.Stderr, "sapmigrate: %s also corrects %s. This run uses only the corrections of %s\n", file, names, defs[0].Name)
		}
	}
	return nil
}
