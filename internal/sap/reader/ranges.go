package reader

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sapmigrate/sapmigrate/internal/filter"
	"github.com/sapmigrate/sapmigrate/internal/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// fanOut is into how many ranges a full page is split. With 16, a key is fetched about twice.
const fanOut = 16

// keyRange holds the keys from From up to but without To, in the database's
// order. A bound is a key or its first fields; nil is no bound.
type keyRange struct {
	From system.Row `json:"from,omitempty"`
	To   system.Row `json:"to,omitempty"`
	// Rows is how many the scan saw.
	Rows int `json:"rows"`
}

func (r keyRange) condition(key []spec.Field) filter.Expr {
	// Equalities on what both bounds share let the database use its index.
	var shared []filter.Expr
	from, to := r.From, r.To
	for len(from) > 1 && len(to) > 1 && from[0] == to[0] {
		shared = append(shared, filter.Compare(key[0].Name, filter.Equal, from[0]))
		key, from, to = key[1:], from[1:], to[1:]
	}
	return filter.AllOf(append(shared,
		beyond(key, from, filter.Greater, filter.GreaterEqual),
		beyond(key, to, filter.Less, filter.Less))...)
}

// beyond compares keys with a bound field by field: k1 > a OR ( k1 = a AND k2 >= b ).
func beyond(key []spec.Field, bound system.Row, strictly, last filter.Op) filter.Expr {
	switch len(bound) {
	case 0:
		return filter.Expr{}
	case 1:
		return filter.Compare(key[0].Name, last, bound[0])
	}
	return filter.AnyOf(
		filter.Compare(key[0].Name, strictly, bound[0]),
		filter.AllOf(filter.Compare(key[0].Name, filter.Equal, bound[0]), beyond(key[1:], bound[1:], strictly, last)))
}

// scan finds key ranges that each fit a page. A page that fills is an arbitrary
// subset of its range, so it tells where to split and nothing more.
type scan struct {
	*table
	where    filter.Expr
	pageSize int
	calls    chan struct{}
}

func newScan(t *table, where filter.Expr, pageSize, parallel int) *scan {
	return &scan{table: t, where: where, pageSize: pageSize, calls: make(chan struct{}, max(1, parallel))}
}

// ranges returns adjacent ranges that cover all keys, present and future.
func (s *scan) ranges(ctx context.Context) ([]keyRange, error) {
	if len(s.key) == 0 {
		return []keyRange{{}}, nil
	}
	whole, err := s.sample(ctx, keyRange{})
	if err != nil {
		return nil, err
	}
	leaves, err := s.split(ctx, whole)
	if err != nil {
		return nil, err
	}
	merged := leaves[:1]
	for _, leaf := range leaves[1:] {
		if last := &merged[len(merged)-1]; last.Rows+leaf.Rows <= s.pageSize {
			last.To, last.Rows = leaf.To, last.Rows+leaf.Rows
		} else {
			merged = append(merged, leaf)
		}
	}
	return merged, nil
}

// sampled is a range with the places to split it at. It has none if it fits a page.
type sampled struct {
	keyRange
	pivots []system.Row
}

func (s *scan) sample(ctx context.Context, r keyRange) (sampled, error) {
	select {
	case s.calls <- struct{}{}:
		defer func() { <-s.calls }()
	case <-ctx.Done():
		return sampled{}, ctx.Err()
	}
	keys, err := s.fetchKeyed(ctx, s.key, filter.AllOf(s.where, r.condition(s.key)), s.pageSize+1)
	if r.Rows = len(keys); err != nil || len(keys) <= s.pageSize {
		return sampled{keyRange: r}, err
	}
	slices.SortFunc(keys, s.compareKeys)
	// A key that cannot be written in a condition is no bound. If there is no other,
	// the range is read whole: a larger answer, but a complete one.
	candidates := slices.CompactFunc(keys, slices.Equal)[1:]
	candidates = slices.DeleteFunc(candidates, func(key system.Row) bool {
		return slices.Equal(key, r.From) || slices.ContainsFunc(key, func(value string) bool { return !usable(value) })
	})
	result := sampled{keyRange: r}
	for i, count := 0, min(fanOut-1, len(candidates)); i < count; i++ {
		result.pivots = append(result.pivots, candidates[(i+1)*len(candidates)/(count+1)])
	}
	result.pivots = slices.CompactFunc(result.pivots, slices.Equal)
	return result, nil
}

// split returns the leaves below a range, in order.
//
// The pivots are sorted here, but compared by the database, whose collation may
// differ; the parts would then overlap. A part holds its own lower pivot unless
// the database puts its bounds the other way round, so an empty part gives that
// away. One pivot alone splits exactly in any collation.
func (s *scan) split(ctx context.Context, r sampled) ([]keyRange, error) {
	if len(r.pivots) == 0 {
		return []keyRange{r.keyRange}, nil
	}
	bounds := slices.Concat([]system.Row{r.From}, r.pivots, []system.Row{r.To})
	parts, err := inParallel(ctx, len(bounds)-1, func(ctx context.Context, i int) (sampled, error) {
		return s.sample(ctx, keyRange{From: bounds[i], To: bounds[i+1]})
	})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(parts[1:len(parts)-1], func(part sampled) bool { return part.Rows == 0 }) {
		r.pivots = r.pivots[len(r.pivots)/2:][:1]
		return s.split(ctx, r)
	}
	leaves, err := inParallel(ctx, len(parts), func(ctx context.Context, i int) ([]keyRange, error) {
		return s.split(ctx, parts[i])
	})
	return slices.Concat(leaves...), err
}

func inParallel[T any](ctx context.Context, count int, work func(context.Context, int) (T, error)) ([]T, error) {
	results := make([]T, count)
	group, ctx := errgroup.WithContext(ctx)
	for i := range count {
		group.Go(func() (err error) {
			results[i], err = work(ctx, i)
			return err
		})
	}
	return results, group.Wait()
}
