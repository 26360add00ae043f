package odata

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Source returns the service at the address, and reads $metadata again. If the address has no path, a table is named SERVICE/SET.
func (g *Gateway) Source() system.Source {
	own := &Source{client: g.own()}
	if g.NamesService() {
		return own
	}
	return &services{Source: own, byName: map[string]*Source{}}
}

// services is a source with all V2 services of a host. A table without a service's name is one of the service at the host's root.
type services struct {
	*Source
	mu     sync.Mutex
	byName map[string]*Source
}

func (s *services) of(table string) (source *Source, set string) {
	name, set, found := strings.Cut(table, "/")
	if !found {
		return s.Source, table
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byName[name] == nil {
		s.byName[name] = &Source{client: s.client.service(name)}
	}
	return s.byName[name], set
}

// Identity reaches no service, since it knows none.
func (s *services) Identity(context.Context) (spec.Identity, error) {
	return s.client.addressIdentity(), nil
}

func (s *services) Describe(ctx context.Context, table string) (system.Schema, error) {
	source, set := s.of(table)
	schema, err := source.Describe(ctx, set)
	if err != nil && source == s.Source {
		err = errors.Join(err, errors.New("the system's URL names no service, so name a table as SERVICE/ENTITYSET"))
	}
	schema.Table = strings.ToUpper(table)
	return schema, err
}

func (s *services) Explain(ctx context.Context, table string) (system.Meanings, error) {
	source, set := s.of(table)
	return source.Explain(ctx, set)
}

func (s *services) HasRows(ctx context.Context, query system.Query) (bool, error) {
	var source *Source
	source, query.Schema.Table = s.of(query.Schema.Table)
	return source.HasRows(ctx, query)
}

func (s *services) Read(ctx context.Context, query system.Query, partition system.Partition, visit func([]system.Row) error) error {
	var source *Source
	source, query.Schema.Table = s.of(query.Schema.Table)
	return source.Read(ctx, query, partition, visit)
}

func (s *services) KeyLimits(ctx context.Context, query system.Query, keys system.KeyList) (system.KeyLimits, error) {
	var source *Source
	source, query.Schema.Table = s.of(query.Schema.Table)
	return source.KeyLimits(ctx, query, keys)
}

func (s *services) ReadKeys(ctx context.Context, query system.Query, keys system.KeyList, visit func([]system.Row) error) error {
	var source *Source
	source, query.Schema.Table = s.of(query.Schema.Table)
	return source.ReadKeys(ctx, query, keys, visit)
}

func (s *services) Changes(ctx context.Context, query system.Query, since system.Since, visit func([]system.Change) error) (system.Delta, error) {
	var source *Source
	source, query.Schema.Table = s.of(query.Schema.Table)
	return source.Changes(ctx, query, since, visit)
}
