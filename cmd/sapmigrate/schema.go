package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/spec"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of definitions, for editors and other programs",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			a.printed = true
			_, err := os.Stdout.WriteString(spec.Schema)
			return err
		},
	}
}
