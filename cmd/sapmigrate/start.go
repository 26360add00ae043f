package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/starter"
)

func (a *app) startCommand() *cobra.Command {
	var flags runFlags
	var requestID string
	command := &cobra.Command{
		Use:   "start FILE",
		Short: "Start a migration, a wave or a replication on a running server and print its id",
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
			if command.Flags().Changed("request-id") {
				return a.started(c.LaunchOnce(command.Context(), launch, requestID))
			}
			return a.started(c.Launch(command.Context(), launch))
		},
	}
	flags.addTo(command)
	command.Flags().StringVar(&requestID, "request-id", "", "makes a repeat harmless: the same `id` gives the same run")
	return command
}

// started prints the id of a run that has been started, or points to the one in its way.
func (a *app) started(run starter.Run, err error) error {
	if errors.Is(err, starter.ErrAlreadyOpen) {
		return fmt.Errorf("%w: see `sapmigrate status %s`", err, run.ID)
	} else if err != nil {
		return err
	}
	return result(a, run, true, func(out terminal.Printer) { out.Linef("%s", run.ID) })
}
