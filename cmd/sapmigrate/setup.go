package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"

	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/spec"
)

// setupResult is the JSON result of setup.
type setupResult struct {
	Namespace        string   `json:"namespace"`
	SearchAttributes []string `json:"search_attributes"`
}

func (a *app) setupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "setup",
		Short: "Register the search attributes by which a Temporal cluster can filter runs",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			c, err := a.connect(command.Context(), requireServer)
			if err != nil {
				return err
			}
			names := strings.Join(spec.Attributes(), ", ")
			request := &operatorservice.AddSearchAttributesRequest{Namespace: c.namespace, SearchAttributes: map[string]enums.IndexedValueType{}}
			for _, name := range spec.Attributes() {
				request.SearchAttributes[name] = enums.INDEXED_VALUE_TYPE_KEYWORD
			}
			// The server ignores the attributes that it has already.
			if _, err := c.temporal.OperatorService().AddSearchAttributes(command.Context(), request); err != nil {
				return fmt.Errorf("the search attributes cannot be registered: %w. Ask the cluster's administrator to add %s with the type Keyword. Runs also work without them", err, names)
			}
			return result(a, setupResult{c.namespace, spec.Attributes()}, true, func(out terminal.Printer) {
				out.Linef("Namespace %s has the search attributes %s. Runs that start from now on can be filtered by them", c.namespace, names)
			})
		},
	}
}
