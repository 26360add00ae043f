package odata

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Source implements system.Source. It reads $metadata once.
type Source struct {
	client *Client

	mu       sync.Mutex
	metadata *metadata
}

func (s *Source) model(ctx context.Context) (*metadata, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.metadata != nil {
		return s.metadata, nil
	}
	got, err := s.client.get(ctx, link{resource: "$metadata"}, http.Header{"Accept": {"application/xml"}})
	if err != nil {
		return nil, err
	}
	if s.metadata, err = parseMetadata(got.body); err != nil {
		return nil, fault.Permanentf("system %s: %w", s.client.name, err)
	}
	return s.metadata, nil
}

// Identity implements system.Source. OData has no name for a system but its address.
func (s *Source) Identity(ctx context.Context) (spec.Identity, error) {
	_, err := s.model(ctx)
	return s.client.addressIdentity(), err
}

func (c *Client) addressIdentity() spec.Identity {
	return spec.Identity{Name: c.name, SystemID: c.root.Host + strings.TrimSuffix(c.root.Path, "/"), Client: c.fixed.Get("sap-client")}
}

// Tables lists the entity sets, in capitals.
func (s *Source) Tables(ctx context.Context) ([]string, error) {
	m, err := s.model(ctx)
	if err != nil {
		return nil, err
	}
	return m.names(), nil
}

func (m *metadata) names() []string {
	names := make([]string, len(m.sets))
	for i, set := range m.sets {
		names[i] = strings.ToUpper(set.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *Source) table(ctx context.Context, name string) (*table, error) {
	m, err := s.model(ctx)
	if err != nil {
		return nil, err
	}
	sets := slices.DeleteFunc(slices.Clone(m.sets), func(set edmSet) bool { return !strings.EqualFold(set.Name, name) })
	if len(sets) == 0 {
		return nil, fault.Permanentf("system %s has no table %s. Its entity sets are: %.2000s", s.client.name, name, strings.Join(m.names(), ", "))
	}
	t, err := m.table(sets[0])
	if len(sets) > 1 {
		err = fmt.Errorf("the entity sets %s and %s have the same name in capitals, so they cannot be told apart", sets[0].Name, sets[1].Name)
	}
	return t, s.about(name, fault.Permanent(err))
}

func (s *Source) about(table string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("system %s, table %s: %w", s.client.name, table, err)
}

// Describe implements system.Source. A view's parameters are its first fields.
func (s *Source) Describe(ctx context.Context, name string) (system.Schema, error) {
	t, err := s.table(ctx, name)
	if err != nil {
		return system.Schema{}, err
	}
	return t.schema(), nil
}

func (s *Source) selection(ctx context.Context, query system.Query) (*selection, error) {
	t, err := s.table(ctx, query.Schema.Table)
	if err != nil {
		return nil, err
	}
	selected, err := t.selection(query)
	return selected, s.about(query.Schema.Table, fault.Permanent(err))
}

var errEnough = errors.New("a row is found")

// HasRows implements system.Source. With a condition that is applied here, it reads up to the first row that passes.
func (s *Source) HasRows(ctx context.Context, query system.Query) (bool, error) {
	selected, err := s.selection(ctx, query)
	if err != nil {
		return false, err
	}
	first := selected.link()
	if selected.kept.IsZero() && selected.topable {
		first = first.with("$top", "1")
	}
	err = s.read(ctx, query, selected, first, func([]system.Row) error { return errEnough })
	if errors.Is(err, errEnough) {
		return true, nil
	}
	return false, err
}

// Partitions implements system.Source. There is one, since only the service knows where a page ends.
func (s *Source) Partitions(context.Context, system.Query, int) ([]system.Partition, error) {
	return []system.Partition{system.Partition(`{}`)}, nil
}

// Read implements system.Source.
func (s *Source) Read(ctx context.Context, query system.Query, _ system.Partition, visit func([]system.Row) error) error {
	selected, err := s.selection(ctx, query)
	if err != nil {
		return err
	}
	if selected.canSkip() {
		return s.readInWindows(ctx, query, selected, visit)
	}
	return s.read(ctx, query, selected, selected.whole(), visit)
}

func (s *Source) read(ctx context.Context, query system.Query, selected *selection, first link, visit func([]system.Row) error) error {
	received := newReadCheck(selected)
	if err := s.readPages(ctx, query, received, first, visit); err != nil {
		return err
	}
	return s.about(query.Schema.Table, received.complete())
}

func (s *Source) readPages(ctx context.Context, query system.Query, received *readCheck, first link, visit func([]system.Row) error) error {
	return s.client.pages(ctx, pagedRequest{first, received.version, []string{pageSize(query.PageSize)}}, func(p page) error {
		rows, err := received.add(p)
		if err != nil || len(rows) == 0 {
			return s.about(query.Schema.Table, err)
		}
		return visit(rows)
	})
}
