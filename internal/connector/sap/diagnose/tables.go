package diagnose

import (
	"context"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Tables diagnoses a system that is not called by RFC: whether it answers, and whether some tables can be read.
func Tables(ctx context.Context, name string, source system.Source, tables []string) Report {
	d := &diagnosis{Report: Report{Missing: []string{}}}
	identity, err := source.Identity(ctx)
	if lister, lists := source.(system.Lister); lists && err == nil {
		_, err = lister.Tables(ctx)
	}
	d.SystemID, d.Client = identity.SystemID, identity.Client
	if !d.record("logon", spec.SeverityError, err) {
		return d.Report
	}
	d.tryTables(ctx, name, source, tables)
	return d.Report
}

// OnlyServices is Tables for a system that can be reached only through its services. AddServices tries the logon.
func OnlyServices(ctx context.Context, name string, source system.Source, tables []string) Report {
	d := &diagnosis{Report: Report{Connection: "OData", Missing: []string{}}}
	d.tryTables(ctx, name, source, tables)
	return d.Report
}

func (d *diagnosis) tryTables(ctx context.Context, name string, source system.Source, tables []string) {
	for _, table := range tables {
		query, err := system.NewQuery(ctx, source, spec.Source{System: name, Table: table}, nil)
		if err == nil {
			_, err = source.HasRows(ctx, query)
		}
		d.record("table "+table, spec.SeverityError, err)
	}
}
