package main

import (
	"context"
	"path"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/connector/odata"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
)

// describeServiceResult is the JSON result of describe with --service.
type describeServiceResult struct{ odata.Description }

func (a *app) describeInService(ctx context.Context, systemName, serviceName, name string) error {
	service, err := a.env.Systems().Service(systemName, serviceName)
	if err != nil {
		return asUsageError(err)
	}
	if !strings.Contains(name, "*") {
		found, err := service.Description(ctx, name)
		if err != nil {
			return asUsageError(err)
		}
		document := describeServiceResult{found}
		return result(a, document, true, document.show)
	}
	sets, err := service.Sets(ctx)
	if err != nil {
		return asUsageError(err)
	}
	var matches []system.Found
	for _, set := range sets {
		if fits, _ := path.Match(strings.ToUpper(name), strings.ToUpper(set)); fits {
			matches = append(matches, system.Found{Name: set, Kind: "entity set"})
		}
	}
	return a.showMatches(matches)
}

func (d describeServiceResult) show(out terminal.Printer) {
	allowed := func(creatable, updatable bool) string {
		return map[[2]bool]string{{true, true}: "create, change", {true, false}: "create", {false, true}: "change", {false, false}: "read only"}[[2]bool{creatable, updatable}]
	}
	out.Linef("%s: %s", system.Described(d.Name, d.Description.Description), allowed(d.Creatable, d.Updatable))
	var rows [][]string
	for _, p := range d.Properties {
		role := ""
		if p.Key {
			role = "key"
		}
		rows = append(rows, []string{p.Name, role, p.TypeText(), p.EdmType, allowed(p.Creatable, p.Updatable), p.Description})
	}
	for _, n := range d.Navigations {
		to := "one "
		if n.Many {
			to = "many "
		}
		rows = append(rows, []string{n.Name, "navigation", to + n.To})
	}
	out.Table([]string{"NAME", "ROLE", "TYPE", "ODATA TYPE", "MAY BE SENT TO", "DESCRIPTION"}, rows)
}
