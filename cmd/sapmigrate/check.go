package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap/diagnose"
	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
)

// checkResult is the JSON result of check. It names no host and no user, so it can go into a bug report.
type checkResult struct {
	Sapmigrate string `json:"sapmigrate"`
	System     string `json:"system"`
	diagnose.Report
}

func (a *app) checkCommand() *cobra.Command {
	var tables []string
	command := &cobra.Command{
		Use:   "check SYSTEM",
		Short: "Test the connection, the logon and the authorizations for a system",
		Args:  needs("SYSTEM"),
		RunE: func(command *cobra.Command, args []string) error {
			anonymous, err := a.env.Anonymous(args[0])
			if err != nil {
				return err
			}
			for i := range tables {
				tables[i] = sapName(tables[i])
			}
			found := checkResult{Sapmigrate: thisBuild().String(), System: args[0]}
			if found.Report, err = a.diagnose(command.Context(), args[0], tables); err != nil {
				return err
			}
			found.SystemID = anonymous(found.SystemID)
			for i := range found.Checks {
				found.Checks[i].Message = anonymous(found.Checks[i].Message)
			}
			return result(a, found, found.Passed(), found.show)
		},
	}
	command.Flags().StringSliceVar(&tables, "tables", nil, "the `names` of more tables that the SAP user must be able to read, separated by commas")
	return command
}

func (a *app) diagnose(ctx context.Context, name string, tables []string) (diagnose.Report, error) {
	source, err := a.env.Systems().Source(name)
	if err != nil {
		return diagnose.Report{}, err
	}
	if own, err := a.env.Systems().SAP(name); err == nil {
		return diagnose.Run(ctx, own, tables), nil
	}
	return diagnose.Tables(ctx, name, source, tables), nil
}

func (c checkResult) show(out terminal.Printer) {
	fact := func(name, value string) {
		if value != "" {
			out.Linef("%-12s %s", name+":", value)
		}
	}
	fact("sapmigrate", c.Sapmigrate)
	fact("System", strings.TrimSuffix(c.System+", by "+c.Connection, ", by "))
	fact("System id", c.SystemID)
	fact("Client", c.Client)
	fact("Product", c.Product)
	if c.Release != "" {
		fact("Release", fmt.Sprintf("Basis %s, kernel %s, database %s, code page %s", c.Release, c.Kernel, c.Database, c.CodePage))
	}
	if c.RoundTrip > 0 {
		fact("Round trip", c.RoundTrip.Std().String())
	}
	if r := c.Reader; r != nil {
		fact("Reader", fmt.Sprintf("%s, generation %s, rows of %d characters, GET_SORTED %t, ET_DATA %t", r.Function, r.Generation, r.RowWidth, r.Sorted, r.Strings))
	}
	for _, check := range c.Checks {
		if check.Passed {
			out.Linef("ok       %s", check.Name)
		} else {
			out.Linef("%-8s %s: %s", check.Severity, check.Name, check.Message)
		}
	}
	if len(c.Missing) > 0 {
		out.Linef("Missing authorizations: %s", strings.Join(c.Missing, ", "))
	}
	if c.Connection != "" {
		out.Linef("BAPIs and BAPI_TRANSACTION_COMMIT were not tested, because they would change data")
	}
}
