package main

import (
	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/console"
	"github.com/sapmigrate/sapmigrate/internal/embedded"
	"github.com/sapmigrate/sapmigrate/spec"
)

// serving is the document of a command that runs until it is stopped.
type serving struct {
	Address   string `json:"address,omitempty"`
	UI        string `json:"ui,omitempty"`
	HTTP      string `json:"http,omitempty"`
	TaskQueue string `json:"task_queue,omitempty"`
}

func (a *app) devCommand() *cobra.Command {
	var port, uiPort, httpPort uint16
	var noWorker bool
	command := &cobra.Command{
		Use:   "dev",
		Short: "Serve an embedded Temporal, its UI and HTTP API, and a worker, on loopback",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			logger, err := a.logger("warn")
			if err != nil {
				return err
			}
			c, at, err := a.embed(command.Context(), embedded.Options{Port: int(port), UIPort: int(uiPort), HTTPPort: int(httpPort), Logger: logger})
			if err == nil && !noWorker {
				err = a.serve(c)
			}
			if err != nil {
				return err
			}
			return serveUntilStopped(a, command, serving{Address: at.Address, UI: at.UIURL, HTTP: at.HTTPURL}, func(out console.Console) {
				out.Linef("Temporal: %s\nUI:       %s\nHTTP API: %s\nState:    %s", at.Address, at.UIURL, at.HTTPURL, a.env.Settings.Home)
			})
		},
	}
	command.Flags().Uint16Var(&port, "port", 7233, "Temporal's gRPC port; 0 picks a free one")
	command.Flags().Uint16Var(&uiPort, "ui-port", 8233, "the web UI's port")
	command.Flags().Uint16Var(&httpPort, "http-port", 7243, "the HTTP API's port")
	command.Flags().BoolVar(&noWorker, "no-worker", false, "leave the work to a separate sapmigrate worker")
	return command
}

func (a *app) workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "worker",
		Short: "Work for the Temporal cluster at TEMPORAL_ADDRESS, or for a running dev",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			logger, err := a.logger("info")
			if err != nil {
				return err
			}
			c, err := a.connectWith(ctx, refuse, logger)
			if err != nil {
				return err
			}
			if err := a.startWorker(c, false); err != nil {
				return err
			}
			return serveUntilStopped(a, command, serving{TaskQueue: spec.TaskQueue}, func(out console.Console) {
				out.Linef("Working on task queue %s, with the ledger %s and the store %s", spec.TaskQueue, a.env.Settings.Ledger, a.env.Settings.Store)
			})
		},
	}
}

func serveUntilStopped[T any](a *app, command *cobra.Command, document T, show func(console.Console)) error {
	if err := result(a, document, true, show); err != nil {
		return err
	}
	<-command.Context().Done()
	return nil
}
