package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/starter"
)

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use:   "run FILE",
		Short: "Start a migration, a wave or a replication, or resume its open run; follow it, and ask for approval",
		Long: "Start a migration or resume its open run, follow it, and ask for approval.\n\n" +
			"Without TEMPORAL_ADDRESS it uses a running `sapmigrate dev`, or else embeds a server and a worker.\n" +
			"Without a terminal it waits for `sapmigrate approve`. No flag approves.",
		Args: needs("FILE"),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			launch, err := a.launch(args[0], flags)
			if err != nil {
				return err
			}
			c, err := a.connect(ctx, work)
			if err != nil {
				return err
			}
			run, attached, err := c.LaunchOrAttach(ctx, launch)
			if errors.Is(err, starter.ErrChanged) {
				return fmt.Errorf("%w. Resume it with the file and flags that started it, or end it with `sapmigrate cancel %s`", err, run.ID)
			} else if err != nil {
				return err
			}
			if err := a.serve(c); err != nil {
				return err
			}
			if !c.own {
				a.printer().Linef("Using the Temporal server at %s: its workers' systems, ledger and store apply, not this terminal's", c.address)
			}
			if attached {
				a.printer().Linef("Attached to the open run %s", run.ID)
			} else {
				a.printer().Linef("Started run %s", run.ID)
			}
			status, err := a.follow(ctx, c, run, func() decider { return a.askPerson(true) })
			if err != nil {
				return err
			}
			return a.finish(status)
		},
	}
	flags.addTo(command)
	return command
}
