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
		Short: "Run a migration, a wave or a replication, and show its progress",
		Args:  needs("FILE"),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			launch, err := a.launch(args[0], flags)
			if err != nil {
				return err
			}
			c, err := a.connect(ctx, embedToWork)
			if err != nil {
				return err
			}
			run, attached, err := c.LaunchOrAttach(ctx, launch)
			if errors.Is(err, starter.ErrChanged) {
				return fmt.Errorf("%w. Continue it with the file and flags that started it, or stop it with `sapmigrate cancel %s`", err, run.ID)
			} else if err != nil {
				return err
			}
			if err := a.startOwnWorker(c); err != nil {
				return err
			}
			if !c.ownsServer {
				a.printer().Linef("Using the Temporal server at %s. The run uses the systems, ledger and store of that server's workers, not the variables of this terminal", c.address)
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
