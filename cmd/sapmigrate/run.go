package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/spec"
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
			launch, err := a.launch(ctx, args[0], flags)
			if err != nil {
				return err
			}
			c, err := a.connect(ctx, embedToWork)
			if err != nil {
				return err
			}
			status, err := a.runToItsEnd(ctx, c, launch)
			if err != nil {
				return err
			}
			return a.finish(status)
		},
	}
	flags.addTo(command)
	return command
}

// runToItsEnd starts a run or attaches to the open one, shows its progress and asks for its approval.
func (a *app) runToItsEnd(ctx context.Context, c *connection, launch starter.Launch) (spec.Status, error) {
	run, attached, err := c.LaunchOrAttach(ctx, launch)
	if errors.Is(err, starter.ErrChanged) {
		return spec.Status{}, fmt.Errorf("%w. Continue it with the file and flags that started it, or stop it with `sapmigrate cancel %s`", err, run.ID)
	} else if err != nil {
		return spec.Status{}, err
	}
	if err := a.startOwnWorker(c); err != nil {
		return spec.Status{}, err
	}
	if !c.ownsServer {
		a.printer().Linef("Using the Temporal server at %s. The run uses the systems, ledger and store of that server's workers, not the variables of this terminal", c.address)
	}
	if attached {
		a.printer().Linef("Attached to the open run %s", run.ID)
	} else {
		a.printer().Linef("Started run %s", run.ID)
	}
	return a.follow(ctx, c, run, func() decider { return a.askPerson(true) })
}
