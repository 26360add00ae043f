package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/plan"
	"github.com/sapmigrate/sapmigrate/internal/rejects"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

// runFlags override a definition's file.
type runFlags struct {
	cycle       string
	dryRun      bool
	corrections []string
}

func (f *runFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.cycle, "cycle", "", "the cycle, such as mock1 or cutover; each has a ledger of its own")
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "end after the preview")
	command.Flags().StringArrayVar(&f.corrections, "corrections", nil, "an edited rejects `file` (.xlsx or .csv); in a wave, one for each migration")
}

// launch reads the file of a migration or a wave, and applies the flags.
func (a *app) launch(file string, flags runFlags) (starter.Launch, error) {
	if spec.KindOfFile(file) == spec.KindWave {
		wave, err := a.readWave(file, flags)
		if err != nil {
			return starter.Launch{}, usage(err)
		}
		launch, err := starter.LaunchOfWave(wave)
		return launch, usage(err)
	}
	def, err := spec.ReadFile(file)
	if err == nil {
		def.Cycle, def.DryRun = cmp.Or(flags.cycle, def.Cycle), def.DryRun || flags.dryRun
		err = a.addCorrections([]*spec.Definition{&def}, flags.corrections)
	}
	if err != nil {
		return starter.Launch{}, usage(err)
	}
	launch, err := starter.LaunchOf(def)
	return launch, usage(err)
}

func (a *app) readWave(file string, flags runFlags) (spec.Wave, error) {
	wave, err := spec.ReadWave(file)
	if err != nil {
		return wave, err
	}
	wave.Cycle, wave.DryRun = cmp.Or(flags.cycle, wave.Cycle), wave.DryRun || flags.dryRun
	defs := make([]*spec.Definition, len(wave.Migrations))
	for i, m := range wave.Migrations {
		defs[i] = m.Definition
	}
	return wave, a.addCorrections(defs, flags.corrections)
}

// addCorrections puts each file's corrections in the store, and names them in the definition that the file is for.
func (a *app) addCorrections(defs []*spec.Definition, files []string) (err error) {
	var corrected []string
	for _, file := range files {
		name := defs[0].Name
		if len(defs) > 1 {
			if name, err = rejects.MigrationOf(file, a.env.Store); err != nil {
				return err
			}
		}
		at := slices.IndexFunc(defs, func(def *spec.Definition) bool { return def.Name == name })
		if at < 0 {
			return usagef("%s holds rejects of %s, which is not in this wave", file, name)
		} else if slices.Contains(corrected, name) {
			return usagef("%s is the second file for %s: give one for each migration", file, name)
		}
		corrections, err := rejects.ReadCorrections(file, a.env.Store, name)
		if err != nil {
			return err
		}
		if defs[at].Corrections, err = plan.WriteCorrections(a.env.Store, corrections); err != nil {
			return err
		}
		corrected = append(corrected, name)
	}
	return nil
}
