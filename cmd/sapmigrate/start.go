package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/console"
	"github.com/sapmigrate/sapmigrate/starter"
)

func (a *app) startCommand() *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use:   "start FILE",
		Short: "Start a migration or a wave on a running server and print its id",
		Args:  needs("FILE"),
		RunE: func(command *cobra.Command, args []string) error {
			launch, err := a.launch(args[0], flags)
			if err != nil {
				return err
			}
			c, err := a.connect(command.Context(), refuse)
			if err != nil {
				return err
			}
			run, err := c.Launch(command.Context(), launch)
			if errors.Is(err, starter.ErrAlreadyOpen) {
				return fmt.Errorf("%w: see `sapmigrate status %s`", err, run.ID)
			} else if err != nil {
				return err
			}
			return result(a, run, true, func(out console.Console) { out.Linef("%s", run.ID) })
		},
	}
	flags.addTo(command)
	return command
}
