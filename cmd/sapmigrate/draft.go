package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/draft"
	"github.com/sapmigrate/sapmigrate/internal/model/tablename"
	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/spec"
)

// draftFlags are the flags of init that ask for a draft in place of an example.
type draftFlags struct {
	function, service, targetTable, source, target string
	tables                                         []string
}

// draftResult is the JSON result of init for a draft.
type draftResult struct {
	Files []string `json:"files"`
	draft.Draft
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

func (d *draftFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&d.function, "bapi", "", "draft a definition that loads through the function of this `name`")
	flags.StringVar(&d.service, "service", "", "draft a definition that loads through the OData service of this `name` or path")
	flags.StringSliceVar(&d.tables, "table", nil, "the source `table` of a draft; more tables after commas replace the search for its children")
	flags.StringVar(&d.targetTable, "target-table", "", "the `table` or entity set in which the target keeps the objects, if the draft has chosen another")
	flags.StringVar(&d.source, "source", "ecc", "the source `system` of a draft")
	flags.StringVar(&d.target, "target", "s4", "the target `system` of a draft")
}

func (d *draftFlags) areGiven(command *cobra.Command) bool {
	return slices.ContainsFunc([]string{"bapi", "service", "table", "target-table", "source", "target"}, command.Flags().Changed)
}

func (d *draftFlags) check(args []string) error {
	switch request := d.request(args); {
	case (request.Function == "") == (request.Service == ""):
		return errors.New("a draft needs either --bapi or --service, which says how the objects are loaded")
	case len(request.Tables) == 0:
		return errors.New("a draft needs --table, which names the source table of the objects")
	case len(args) > 1:
		return fmt.Errorf("a draft takes one name, but was given %s. Write several tables with commas and without spaces", spec.Plural(len(args), "argument"))
	case slices.ContainsFunc(request.Tables, func(name string) bool { return !tablename.IsPlain(name) }):
		return errors.New("--table takes the names of tables. A function, a long text or a report cannot be drafted from")
	}
	return nil
}

func (d *draftFlags) request(args []string) draft.Request {
	request := draft.Request{
		SourceSystem: d.source, TargetSystem: d.target, TargetTable: strings.TrimSpace(d.targetTable),
		Function: strings.ToUpper(strings.TrimSpace(d.function)), Service: strings.TrimSpace(d.service),
	}
	if request.Function != "" {
		request.TargetTable = strings.ToUpper(request.TargetTable)
	}
	for _, table := range d.tables {
		if name := tablename.Canonical(strings.TrimSpace(table)); name != "" && !slices.Contains(request.Tables, name) {
			request.Tables = append(request.Tables, name)
			request.Name = cmp.Or(request.Name, strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "-"), "-"))
		}
	}
	if len(args) > 0 {
		request.Name = strings.TrimSuffix(args[0], ".yaml")
	}
	return request
}

// openQuestions counts the questions that are left in a file that began as a draft.
func openQuestions(file string) (int, error) {
	text, err := os.ReadFile(file)
	return draft.OpenQuestions(text), err
}

func (a *app) writeDraft(ctx context.Context, flags draftFlags, args []string) error {
	request := flags.request(args)
	made, err := draft.Make(ctx, a.env.Systems(), request)
	if err != nil {
		return asUsageError(err)
	}
	file := request.Name + ".yaml"
	if err := writeInto(".", file, made.Text); err != nil {
		return err
	}
	return result(a, draftResult{[]string{file}, made}, true, func(out terminal.Printer) {
		out.Linef("Wrote %s. It pairs %s of %s.", file, spec.Plural(made.Pairs, "field"), strings.Join(made.Tables, ", "))
		out.Linef("It is a draft with %s. Search the file for QUESTION, and keep dry_run: true until all are answered.", spec.Plural(len(made.Questions), "open question"))
		out.Linef("When you have answered them: sapmigrate validate %s", file)
	})
}
