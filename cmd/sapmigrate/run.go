package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/plan"
	"github.com/sapmigrate/sapmigrate/internal/rejects"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

// runFlags override a definition's file.
type runFlags struct {
	cycle, corrections string
	dryRun             bool
}

func (f *runFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.cycle, "cycle", "", "the cycle, such as mock1 or cutover; each has a ledger of its own")
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "end after the preview")
	command.Flags().StringVar(&f.corrections, "corrections", "", "an edited rejects `file` (.xlsx or .csv)")
}

func (a *app) definition(file string, flags runFlags) (spec.Definition, error) {
	def, err := spec.ReadFile(file)
	if err != nil {
		return def, usage(err)
	}
	def.Cycle, def.DryRun = cmp.Or(flags.cycle, def.Cycle), def.DryRun || flags.dryRun
	if def, err = def.Complete(); err != nil || flags.corrections == "" {
		return def, usage(err)
	}
	corrections, err := rejects.ReadCorrections(flags.corrections, a.env.Store, def.Name)
	if err != nil {
		return def, usage(err)
	}
	def.Corrections, err = plan.WriteCorrections(a.env.Store, corrections)
	return def, err
}

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use:   "run FILE",
		Short: "Start a migration or resume its open run, follow it, and ask for approval",
		Long: "Start a migration or resume its open run, follow it, and ask for approval.\n\n" +
			"Without TEMPORAL_ADDRESS it uses a running `sapmigrate dev`, or else embeds a server and a worker.\n" +
			"Without a terminal it waits for `sapmigrate approve`. No flag approves.",
		Args: needs("FILE"),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			def, err := a.definition(args[0], flags)
			if err != nil {
				return err
			}
			c, err := a.connect(ctx, work)
			if err != nil {
				return err
			}
			run, attached, err := c.StartOrAttach(ctx, def)
			if errors.Is(err, starter.ErrChanged) {
				return fmt.Errorf("%w. Resume it with the file and flags that started it, or end it with `sapmigrate cancel %s`", err, run.ID)
			} else if err != nil {
				return err
			}
			if err := a.serve(c); err != nil {
				return err
			}
			if !c.own {
				a.console().Linef("Using the Temporal server at %s: its workers' systems, ledger and store apply, not this terminal's", c.address)
			}
			if attached {
				a.console().Linef("Attached to the open run %s", run.ID)
			} else {
				a.console().Linef("Started run %s", run.ID)
			}
			status, err := a.follow(ctx, c, run, a.askPerson(true))
			if err != nil {
				return err
			}
			return a.finish(status)
		},
	}
	flags.addTo(command)
	return command
}
