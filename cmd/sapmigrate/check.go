package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap/diagnose"
	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/spec"
)

// checkResult is the JSON result of check. It names no host and no user, so it can go into a bug report.
type checkResult struct {
	Sapmigrate string `json:"sapmigrate"`
	System     string `json:"system"`
	diagnose.Report
}

func (a *app) checkCommand() *cobra.Command {
	var tables, services []string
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
			a.diagnoseServices(command.Context(), &found.Report, args[0], services)
			found.SystemID = anonymous(found.SystemID)
			for i := range found.Checks {
				found.Checks[i].Message = anonymous(found.Checks[i].Message)
			}
			return result(a, found, found.Passed(), found.show)
		},
	}
	command.Flags().StringSliceVar(&tables, "tables", nil, "the `names` of more tables that the SAP user must be able to read, separated by commas")
	command.Flags().StringSliceVar(&services, "services", nil, "the `names` or paths of the OData services that must be usable, separated by commas")
	return command
}

// shippedServices are those that the definitions of init load through.
var shippedServices = []string{"API_BUSINESS_PARTNER", "API_PRODUCT_SRV", "API_SALES_ORDER_SRV"}

// diagnoseServices tries the shipped services unless some are named, in a system that can be expected to have them.
func (a *app) diagnoseServices(ctx context.Context, report *diagnose.Report, systemName string, names []string) {
	severity, needed := spec.SeverityError, a.env.DependsOnServices(systemName)
	if len(names) == 0 {
		if !needed && !strings.HasPrefix(report.Product, "S/4") {
			return
		}
		names, severity = shippedServices, spec.SeverityWarning
	}
	systems, services := a.env.Systems(), make([]diagnose.Service, len(names))
	for i, name := range names {
		services[i].Name = strings.TrimSpace(name)
		services[i].Target, services[i].Err = systems.Service(systemName, services[i].Name)
	}
	report.AddServices(ctx, services, severity, needed)
}

func (a *app) diagnose(ctx context.Context, name string, tables []string) (diagnose.Report, error) {
	source, err := a.env.Systems().Source(name)
	if err != nil {
		return diagnose.Report{}, err
	}
	if own, err := a.env.Systems().SAP(name); err == nil {
		return diagnose.Run(ctx, own, tables), nil
	}
	if a.env.DependsOnServices(name) {
		return diagnose.OnlyServices(ctx, name, source, tables), nil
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
		out.Linef("Nothing was written, so the rights to load and to commit were not tested")
	}
}
