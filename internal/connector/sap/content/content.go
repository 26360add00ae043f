// Package content reads function results, reports, long texts and documents through SAP's standard interfaces, as if they were tables.
// Package tablename has the names. Each function's interface is read from the system before it is called.
package content

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/connector/sap"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/bapi"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/dictionary"
	"github.com/sapmigrate/sapmigrate/internal/connector/sap/reader"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/tablename"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Allowed is what the worker's operator lets definitions run. Both functions and reports can change data.
type Allowed struct {
	Functions, Reports []string
	// Prefix begins the names of the variables that list them.
	Prefix string
}

// Source is a table reader that also takes the names of package tablename. It serves one step.
type Source struct {
	*reader.Reader
	dictionary *dictionary.Dictionary
	allowed    Allowed
	// run is used as the run's id where the context has none.
	run string

	mu    sync.Mutex
	lists map[string]*list
}

// New returns the source of a reader's system.
func New(tables *reader.Reader, allowed Allowed) *Source {
	return &Source{Reader: tables, dictionary: dictionary.New(tables), allowed: allowed, run: rand.Text(), lists: map[string]*list{}}
}

// view is a set of rows that is computed, from the rows of a base table or without one.
type view struct {
	fields []spec.Field
	// base is the table, if there is one, and where is the condition on it. Its fields come first, and split the view into partitions.
	base  system.Schema
	where filter.Expr
	// needs lists the base's fields that rows is given.
	needs []string
	// rows returns the view's rows for some of the base's. It may leave fields blank that the query does not use.
	rows func(ctx context.Context, base []system.Row, uses func(field string) bool, emit func([]system.Row) error) error
}

func (s *Source) open(ctx context.Context, table string, files system.FileStore) (v *view, err error) {
	name, err := tablename.Parse(table)
	switch {
	case err != nil:
		err = fault.Permanent(err)
	case name.Kind == tablename.Function || name.Kind == tablename.Committed:
		v, err = s.function(ctx, name)
	case name.Kind == tablename.Report || name.Kind == tablename.Transaction:
		v, err = s.report(ctx, name)
	case name.Kind == tablename.Documents:
		v, err = s.documents(ctx, name, files)
	default:
		v, err = s.texts(ctx, name)
	}
	return v, s.about(table, err)
}

func (s *Source) about(table string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", table, err)
}

// Describe implements system.Source. A CDS view's schema has the name under which the reader finds it.
func (s *Source) Describe(ctx context.Context, table string) (system.Schema, error) {
	if tablename.IsPlain(table) {
		return s.Reader.Describe(ctx, table)
	} else if name, err := tablename.Parse(table); err == nil && name.Kind == tablename.CDS {
		return s.describeCDS(ctx, name.Name)
	}
	v, err := s.open(ctx, table, nil)
	if err != nil {
		return system.Schema{}, err
	}
	return system.Schema{Table: table, Fields: v.fields}, nil
}

// describeCDS prefers the SQL view, which every generation of the read function takes. A view entity has none.
func (s *Source) describeCDS(ctx context.Context, entity string) (system.Schema, error) {
	views, err := s.lookUp(ctx, "DDLDEPENDENCY", filter.AllOf(is("DDLNAME", entity), is("STATE", "A"), is("OBJECTTYPE", "VIEW")), "OBJECTNAME")
	if len(views) == 1 {
		entity = views[0][0]
	} else if err != nil && !errors.As(err, new(*sap.NotFoundError)) && !errors.Is(err, reader.ErrNotAuthorized) {
		return system.Schema{}, err
	}
	return s.Reader.Describe(ctx, entity)
}

func is(field, value string) filter.Expr { return filter.Compare(field, filter.Equal, value) }

func (s *Source) lookUp(ctx context.Context, table string, where filter.Expr, fields ...string) ([]system.Row, error) {
	return system.Collect(ctx, s.Reader, system.Query{Schema: system.Schema{Table: table}, Fields: fields, Where: where})
}

// baseQuery has the database apply those of a query's conditions that are on the base's fields alone.
func (v *view) baseQuery(query system.Query) system.Query {
	where := v.where
	for _, condition := range query.Where.Conjuncts() {
		if !slices.ContainsFunc(condition.Fields(), func(name string) bool { return !slices.Contains(v.needs, name) }) {
			where = filter.AllOf(where, condition)
		}
	}
	return system.Query{Schema: v.base, Fields: v.needs, Where: where, PageSize: query.PageSize}
}

// HasRows implements system.Source. It runs nothing to find out, and so may say yes to an empty result.
func (s *Source) HasRows(ctx context.Context, query system.Query) (bool, error) {
	if tablename.IsPlain(query.Schema.Table) {
		return s.Reader.HasRows(ctx, query)
	}
	v, err := s.open(ctx, query.Schema.Table, nil)
	if err != nil || v.needs == nil {
		return err == nil, err
	}
	return s.Reader.HasRows(ctx, v.baseQuery(query))
}

// Partitions implements system.Source.
func (s *Source) Partitions(ctx context.Context, query system.Query, parallel int) ([]system.Partition, error) {
	if tablename.IsPlain(query.Schema.Table) {
		return s.Reader.Partitions(ctx, query, parallel)
	}
	v, err := s.open(ctx, query.Schema.Table, nil)
	if err != nil || v.needs == nil {
		return []system.Partition{system.Partition(`{}`)}, err
	}
	return s.Reader.Partitions(ctx, v.baseQuery(query), parallel)
}

// Read implements system.Source.
func (s *Source) Read(ctx context.Context, query system.Query, partition system.Partition, visit func([]system.Row) error) error {
	return s.read(ctx, query, nil, visit, s.inPartition(ctx, partition))
}

// SavingFilesTo implements system.FileSource.
func (s *Source) SavingFilesTo(files system.FileStore) system.Source { return savingFiles{s, files} }

type savingFiles struct {
	*Source
	files system.FileStore
}

func (s savingFiles) Read(ctx context.Context, query system.Query, partition system.Partition, visit func([]system.Row) error) error {
	return s.read(ctx, query, s.files, visit, s.inPartition(ctx, partition))
}

// tableRead reads some rows of a table, which may be the base of a view.
type tableRead func(table system.Query, visit func([]system.Row) error) error

func (s *Source) inPartition(ctx context.Context, partition system.Partition) tableRead {
	return func(table system.Query, visit func([]system.Row) error) error {
		return s.Reader.Read(ctx, table, partition, visit)
	}
}

func (s *Source) read(ctx context.Context, query system.Query, files system.FileStore, visit func([]system.Row) error, readTable tableRead) error {
	if tablename.IsPlain(query.Schema.Table) {
		return readTable(query, visit)
	}
	v, err := s.open(ctx, query.Schema.Table, files)
	if err != nil {
		return err
	}
	used, schema := slices.Concat(query.Fields, query.Where.Fields()), system.Schema{Fields: v.fields}
	positions := make([]int, len(used))
	for i, name := range used {
		positions[i] = schema.Index(name)
		if positions[i] < 0 {
			return s.about(query.Schema.Table, fault.Permanentf("there is no field %s", name))
		} else if files != nil && i >= len(query.Fields) && !slices.Contains(v.needs, name) {
			return s.about(query.Schema.Table, fault.Permanentf("a filter on %s would apply only after the file is stored. Use the options name, min_size and max_size instead", name))
		}
	}
	selects := filter.Matcher(query.Where, v.fields)
	derive := func(base []system.Row) error {
		return v.rows(ctx, base, func(field string) bool { return slices.Contains(used, field) }, func(rows []system.Row) error {
			var kept []system.Row
			for _, row := range rows {
				if selects(row) {
					kept = append(kept, row.Pick(positions[:len(query.Fields)]))
				}
			}
			return visit(kept)
		})
	}
	if v.needs == nil {
		return s.about(query.Schema.Table, derive(nil))
	}
	return s.about(query.Schema.Table, readTable(v.baseQuery(query), derive))
}

// derivedFrom returns a view that begins with some of a table's fields.
func (s *Source) derivedFrom(ctx context.Context, table string, names ...string) (v *view, err error) {
	v = &view{needs: names}
	if v.base, err = s.Reader.Describe(ctx, table); err != nil {
		return nil, err
	}
	for _, name := range names {
		field, found := v.base.Field(name)
		if !found {
			return nil, fault.Permanentf("system %s: table %s has no field %s, which is needed to read this content", s.Name(), table, name)
		}
		v.fields = append(v.fields, field)
	}
	return v, nil
}

// expect describes a function, and checks that it has what is needed of it: each a PARAMETER or PARAMETER-FIELD.
func (s *Source) expect(ctx context.Context, name string, needed ...string) (*sap.Function, error) {
	function, err := s.Function(ctx, name, func(p sap.Param) bool {
		return bapi.MayHoldMessages(p) || slices.ContainsFunc(needed, func(n string) bool { return strings.Split(n, "-")[0] == p.Name })
	})
	if err != nil {
		return nil, err
	}
	lacking := slices.DeleteFunc(slices.Clone(needed), func(need string) bool {
		parameter, field, isField := strings.Cut(need, "-")
		p := function.Param(parameter)
		if p == nil || !isField {
			return p != nil && p.Shape == sap.Scalar
		}
		_, has := p.Field(field)
		return has && p.Shape != sap.Scalar
	})
	if len(lacking) > 0 {
		return nil, fault.Permanentf("system %s: %s does not have the interface that sapmigrate expects: it lacks %s. Run `sapmigrate describe %[1]s %[2]s` to see its parameters",
			s.Name(), name, strings.Join(lacking, ", "))
	}
	return function, nil
}

// caller is a pool, or one of its sessions.
type caller interface {
	Call(ctx context.Context, function *sap.Function, in sap.Params) (sap.Params, error)
}

// call turns a message of type E, A or X into an error. It asks for all described tables, and requires them in the answer.
func (s *Source) call(ctx context.Context, on caller, function *sap.Function, in sap.Params) (sap.Params, error) {
	if in.Tables == nil {
		in.Tables = map[string][]sap.Record{}
	}
	for _, p := range function.Params {
		if _, given := in.Tables[p.Name]; p.Class == sap.Tables && p.Fields != nil && !given {
			in.Tables[p.Name] = nil
		}
	}
	out, err := on.Call(ctx, function, in)
	if err != nil {
		return out, err
	}
	for name := range in.Tables {
		if _, answered := out.Tables[name]; !answered && function.Param(name).IsOutput() {
			return out, fault.Permanentf("system %s: the answer of %s lacks %s", s.Name(), function.Name, name)
		}
	}
	failures, err := bapi.Failures(function, out)
	if err == nil && len(failures) > 0 {
		err = fault.Permanentf("system %s: %s: %s (%s)", s.Name(), function.Name, failures[0].Text, failures[0].Code)
	}
	return out, err
}

// paced is a pool whose calls count as reads, of which a slow system gets fewer at once.
type paced struct{ *Source }

func (p paced) Call(ctx context.Context, function *sap.Function, in sap.Params) (out sap.Params, err error) {
	err = p.Pace.Do(ctx, func() (kind string, err error) {
		out, err = p.Pool.Call(ctx, function, in)
		return "", err
	})
	return out, err
}

func (s *Source) allow(listed []string, variable, name string) error {
	if slices.ContainsFunc(listed, func(allowed string) bool { return strings.EqualFold(strings.TrimSpace(allowed), name) }) {
		return nil
	}
	return fault.Permanentf("%s could change data in SAP, so the worker's operator has to allow it. To do so, add it to %s%s", name, s.allowed.Prefix, variable)
}
