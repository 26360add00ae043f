// Package diagnose tries, read-only, each thing that sapmigrate needs of an SAP system.
package diagnose

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/dictionary"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/reader"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Report is what a system has answered. It holds no business data.
type Report struct {
	Connection string `json:"connection,omitempty"`
	SystemID   string `json:"system_id,omitempty"`
	Client     string `json:"client"`
	// Release is that of SAP Basis. Product is read from the installed components.
	Release  string `json:"release,omitempty"`
	Product  string `json:"product,omitempty"`
	Kernel   string `json:"kernel,omitempty"`
	Database string `json:"database,omitempty"`
	CodePage string `json:"code_page,omitempty"`
	// RoundTrip is the median time of an empty call.
	RoundTrip spec.Duration    `json:"round_trip,omitempty"`
	Reader    *reader.Features `json:"reader,omitempty"`

	Checks []spec.Check `json:"checks"`
	// Missing lists the authorizations that the user lacks, such as "S_RFC RFC_READ_TABLE".
	Missing []string `json:"missing_authorizations"`
}

// Passed reports whether no check has failed with an error.
func (r Report) Passed() bool {
	return !slices.ContainsFunc(r.Checks, func(c spec.Check) bool { return !c.Passed && c.Severity == spec.SeverityError })
}

// The tables that converters read, and the one that names the product.
const currencies, units, components = "TCURX", "T006", "CVERS"

var ping = &sap.Function{Name: "RFC_PING"}

type diagnosis struct {
	Report
	system *reader.Reader
}

// Run diagnoses a system, and tries reading some more tables. It goes on after a
// failure wherever it can, so that one report names all that is missing.
func Run(ctx context.Context, s *reader.Reader, tables []string) Report {
	d := &diagnosis{system: s, Report: Report{Connection: "native RFC", Client: s.Connector().Client(), Missing: []string{}}}
	overSOAP, isSOAP := s.Connector().(interface{ KeepsSessions() bool })
	if isSOAP {
		d.Connection = "SOAP RFC"
	}
	if err := d.logOn(ctx); !d.record("logon", spec.SeverityError, err) && !errors.As(err, new(*sap.DeniedError)) {
		return d.Report
	}
	d.record("system information", spec.SeverityError, d.readInfo(ctx))
	_, err := s.Describe(ctx, currencies)
	describes := d.record("dictionary", spec.SeverityError, err)
	_, err = s.Function(ctx, sap.Commit.Name, func(sap.Param) bool { return false })
	if d.record("function interfaces", spec.SeverityError, err) && describes {
		d.readTables(ctx, tables)
	}
	// In a session that has sent nothing, a rollback changes nothing.
	_, err = s.Call(ctx, sap.Rollback, sap.Params{})
	d.record("rollback", spec.SeverityWarning, err)
	if isSOAP {
		err = nil
		if !overSOAP.KeepsSessions() {
			err = errors.New("the service keeps no session between calls. The system can be read, but a load would stop at its first commit. Use rfc:// to load")
		}
		d.record("sessions", spec.SeverityWarning, err)
	}
	return d.Report
}

func (d *diagnosis) record(name string, severity spec.Severity, err error) bool {
	check := spec.Check{Name: name, Severity: severity, Passed: err == nil}
	if err != nil {
		check.Message = err.Error()
	}
	if denied, found := errors.AsType[*sap.DeniedError](err); found {
		d.lacks("S_RFC " + denied.Function)
	}
	d.Checks = append(d.Checks, check)
	return check.Passed
}

func (d *diagnosis) lacks(authorization string) {
	if !slices.Contains(d.Missing, authorization) {
		d.Missing = append(d.Missing, authorization)
	}
}

func (d *diagnosis) logOn(ctx context.Context) error {
	const calls = 5
	times := make([]time.Duration, calls)
	for i := range times {
		began := time.Now()
		if _, err := d.system.Call(ctx, ping, sap.Params{}); err != nil {
			return err
		}
		times[i] = time.Since(began)
	}
	slices.Sort(times)
	d.RoundTrip = spec.Duration(times[calls/2].Round(10 * time.Microsecond))
	return nil
}

func (d *diagnosis) readInfo(ctx context.Context) error {
	info, err := d.system.Info(ctx)
	d.SystemID, d.Release, d.Kernel, d.Database, d.CodePage = info["RFCSYSID"], info["RFCSAPRL"], info["RFCKERNRL"], info["RFCDBSYS"], info["RFCCHARTYP"]
	return err
}

func (d *diagnosis) readTables(ctx context.Context, more []string) {
	features, err := d.system.Features(ctx)
	if d.record("table reader", spec.SeverityError, err) {
		d.Reader = &features
	}
	try := func(table string, severity spec.Severity, err error) {
		d.record("table "+table, severity, err)
		if errors.Is(err, reader.ErrNotAuthorized) {
			d.lacks("S_TABU_NAM " + table)
		}
	}
	try(components, spec.SeverityWarning, d.readProduct(ctx))
	try(currencies, spec.SeverityError, d.compareReads(ctx))
	for _, table := range append([]string{units}, more...) {
		try(table, spec.SeverityError, d.readOneKey(ctx, table))
	}
	for _, table := range dictionary.Tables {
		if !slices.Contains(more, table) {
			try(table, spec.SeverityWarning, d.readOneKey(ctx, table))
		}
	}
}

func (d *diagnosis) read(ctx context.Context, table string, fields ...string) (system.Query, []system.Row, error) {
	query, err := system.NewQuery(ctx, d.system, spec.Source{System: d.system.Name(), Table: table}, fields)
	if err != nil {
		return query, nil, err
	}
	all, err := system.Collect(ctx, d.system, query)
	return query, all, err
}

func (d *diagnosis) readProduct(ctx context.Context) error {
	_, rows, err := d.read(ctx, components, "COMPONENT", "RELEASE")
	for _, row := range rows {
		if row[0] == "S4CORE" {
			d.Product = "S/4HANA (S4CORE " + row[1] + ")"
		} else if row[0] == "SAP_APPL" && !strings.HasPrefix(d.Product, "S/4") {
			d.Product = "ECC (SAP_APPL " + row[1] + ")"
		}
	}
	return err
}

// compareReads reads one small table in each way that a migration does. It is
// where a system that treats conditions differently from what is expected is found out.
func (d *diagnosis) compareReads(ctx context.Context) error {
	query, whole, err := d.read(ctx, currencies, "CURRKEY", "CURRDEC")
	if err != nil || len(whole) == 0 {
		return err
	}
	keys := make([]system.Row, len(whole))
	for i, row := range whole {
		keys[i] = row[:1]
	}
	found, err := d.system.Find(ctx, query, keys)
	if err != nil {
		return fmt.Errorf("reading by a list of keys: %w", err)
	}
	pageSize := d.system.PageSize
	d.system.PageSize = len(whole)/3 + 1
	defer func() { d.system.PageSize = pageSize }()
	_, paged, err := d.read(ctx, currencies, query.Fields...)
	if err != nil {
		return fmt.Errorf("reading in key ranges: %w", err)
	}
	for _, rows := range [][]system.Row{whole, found, paged} {
		slices.SortFunc(rows, slices.Compare)
		if !slices.EqualFunc(rows, whole, slices.Equal) {
			return fault.Permanentf("the table has %d rows when read whole, %d by a list of keys and %d in key ranges, and the rows differ. "+
				"Do not migrate with this system, and please report this output", len(whole), len(found), len(paged))
		}
	}
	return nil
}

func (d *diagnosis) readOneKey(ctx context.Context, table string) error {
	schema, err := d.system.Describe(ctx, table)
	if err != nil {
		return err
	}
	_, err = d.system.HasRows(ctx, system.Query{Schema: schema, Fields: system.Names(schema.Key())})
	return err
}
