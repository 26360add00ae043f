package snapshot

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
)

// Scope says which of the rows that were read from a table are in an object.
type Scope struct {
	Read int
	// ReadBy names the keys by which the table was read, if it was.
	ReadBy string
	// Traced is false if the rows cannot be followed into objects. Rows then has all that were read.
	Traced bool
	// Rows is a FROM clause for an engine that may read files, with all extracted fields as text. It is empty if there is no file.
	Rows string
}

// Scope finds the rows of a table that are in an object. With a store on disk, the result lasts as long as the snapshot.
func (s *Shaper) Scope(ctx context.Context, from Snapshot, t int) (Scope, error) {
	trace := s.model.trace(t)
	scope := Scope{ReadBy: s.readBy[t], Traced: len(trace.users) > 0 && trace.obstacle() == ""}
	files, err := from.files(s.model, []rowSet{{index: t}}, s.Scratch)
	if err != nil || len(files[t]) == 0 {
		return scope, err
	}
	scope.Rows = duck.Parquet(files[t])
	if scope.Read, err = s.Count(ctx, "SELECT count(*) FROM "+rawTable(t)); err != nil || !scope.Traced || trace.takesEveryRow() {
		return scope, err
	}
	if leftOut, err := s.Count(ctx, "SELECT count(*) FROM "+trace.rows()); err != nil || leftOut == 0 {
		return scope, err
	}
	used, err := s.keepUsed(ctx, from, trace)
	scope.Rows = scope.Rows + " own SEMI JOIN " + duck.Parquet([]string{used}) + " used ON " +
		duck.List(trace.identifyingFields(), " AND ", func(name string) string {
			field, _ := s.model.Tables[t].Query.Schema.Field(name)
			return "own." + duck.Name(name) + "::" + typeOf(field) + "::VARCHAR = used." + duck.Name(name)
		})
	return scope, err
}

// keepUsed writes the keys of a table's rows that are in an object to a file, and returns its path. The shaper's own engine may not touch files.
func (s *Shaper) keepUsed(ctx context.Context, from Snapshot, t trace) (string, error) {
	name, err := from.Keep(t.identifyingFields(), func(write func([]system.Row) error) error {
		var page []system.Row
		err := s.Each(ctx, func(cells []*string) (err error) {
			if slices.Contains(cells, nil) {
				return nil
			}
			key := make(system.Row, len(cells))
			for i, cell := range cells {
				key[i] = *cell
			}
			page = append(page, key)
			if len(page) == leftOutPerPage {
				err, page = write(page), nil
			}
			return err
		}, t.used())
		if err != nil {
			return err
		}
		return write(page)
	})
	if err != nil {
		return "", err
	}
	return from.Store.Local(name, s.Scratch)
}

// ReadUnfiltered reads some fields of an extracted table from its source again, without its filters.
// A table that was read by keys is read by the same keys. visit gets the fields in their order, and may be called by several sessions at once.
func (s Snapshot) ReadUnfiltered(ctx context.Context, m *Model, t int, source system.Source, fields []string, visit func([]system.Row) error) error {
	by, err := s.readSplit(t)
	if err != nil {
		return err
	}
	c := tableCopy{source: source, query: m.Tables[t].Query, link: m.Tables[t].link}
	c.query.Where, c.query.Fields = filter.Expr{}, slices.Clone(fields)
	group, reading := errgroup.WithContext(ctx)
	group.SetLimit(m.def.Sessions)
	if by.ByKeys != nil {
		for _, field := range c.link.fields {
			if !slices.Contains(fields, field.Name) {
				c.query.Fields = append(c.query.Fields, field.Name)
			}
		}
		if by.ByKeys.PerList > 0 {
			for keys := range slices.Chunk(by.ByKeys.Keys, by.ByKeys.PerList) {
				group.Go(func() error { return c.readList(reading, keys, visit) })
			}
			return group.Wait()
		}
		visit = c.only(by.ByKeys.Keys, visit)
	}
	partitions, err := source.Partitions(ctx, c.query, m.def.Sessions)
	if err != nil {
		return err
	}
	for _, partition := range partitions {
		group.Go(func() error { return source.Read(reading, c.query, partition, visit) })
	}
	return group.Wait()
}
