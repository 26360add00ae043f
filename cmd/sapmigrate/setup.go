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

// registered is the document of setup.
type registered struct {
	Namespace        string   `json:"namespace"`
	SearchAttributes []string `json:"search_attributes"`
}

func (a *app) setupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "setup",
		Short: "Register the search attributes on the Temporal cluster, so that runs can be filtered by state",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			c, err := a.connect(command.Context(), refuse)
			if err != nil {
				return err
			}
			names := strings.Join(spec.Attributes(), ", ")
			request := &operatorservice.AddSearchAttributesRequest{Namespace: c.namespace, SearchAttributes: map[string]enums.IndexedValueType{}}
			for _, name := range spec.Attributes() {
				request.SearchAttributes[name] = enums.INDEXED_VALUE_TYPE_KEYWORD
			}
			// The server leaves alone those that it has already.
			if _, err := c.temporal.OperatorService().AddSearchAttributes(command.Context(), request); err != nil {
				return fmt.Errorf("%w; have the cluster's administrator add %s as Keyword, or run without them", err, names)
			}
			return result(a, registered{c.namespace, spec.Attributes()}, true, func(out terminal.Printer) {
				out.Linef("Namespace %s has the search attributes %s; runs that start from now on set them", c.namespace, names)
			})
		},
	}
}
