package reader

import (
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/sapmigrate/sapmigrate/internal/model/filter"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// keyRange holds the keys from From up to but without To, in the database's
// order. A bound is a key or its first fields; nil is no bound.
type keyRange struct {
	From system.Row `json:"from,omitempty"`
	To   system.Row `json:"to,omitempty"`
	// Only narrows the range where no bound can.
	Only filter.Expr `json:"only,omitzero"`
	// Rows is how many rows the scan found in the range.
	Rows int `json:"rows"`
}

func (r keyRange) condition(key []spec.Field) filter.Expr {
	// Equalities on what both bounds share let the database use its index.
	shared := []filter.Expr{r.Only}
	from, to := r.From, r.To
	for len(from) > 1 && len(to) > 1 && from[0] == to[0] {
		shared = append(shared, filter.Compare(key[0].Name, filter.Equal, from[0]))
		key, from, to = key[1:], from[1:], to[1:]
	}
	return filter.AllOf(append(shared,
		beyond(key, from, filter.Greater, filter.GreaterEqual),
		beyond(key, to, filter.Less, filter.Less))...)
}

func (r keyRange) splitAt(pivots ...system.Row) []keyRange {
	bounds := slices.Concat([]system.Row{r.From}, pivots, []system.Row{r.To})
	parts := make([]keyRange, len(bounds)-1)
	for i := range parts {
		parts[i] = keyRange{From: bounds[i], To: bounds[i+1], Only: r.Only}
	}
	return parts
}

func (r keyRange) splitBy(condition filter.Expr) []keyRange {
	return []keyRange{
		{From: r.From, To: r.To, Only: filter.AllOf(r.Only, condition)},
		{From: r.From, To: r.To, Only: filter.AllOf(r.Only, filter.Expr{Op: filter.Not, Operands: []filter.Expr{condition}})},
	}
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

// scan finds key ranges that each fit a page.
type scan struct {
	*table
	where    filter.Expr
	pageSize int
	calls    chan struct{}
	// disordered is set once the database has put several bounds in another order.
	disordered atomic.Bool
}

func newScan(t *table, where filter.Expr, pageSize, parallel int) *scan {
	return &scan{table: t, where: where, pageSize: pageSize, calls: make(chan struct{}, max(1, parallel))}
}

// ranges returns ranges that cover all keys, present and future, and each key once.
func (s *scan) ranges(ctx context.Context) ([]keyRange, error) {
	if len(s.key) == 0 {
		return []keyRange{{}}, nil
	}
	var leaves []keyRange
	if s.function.sorted {
		var err error
		if leaves, err = s.walk(ctx); err != nil || (len(leaves) > 0 && leaves[len(leaves)-1].To == nil) {
			return leaves, err
		}
	}
	var rest keyRange
	if len(leaves) > 0 {
		rest.From = leaves[len(leaves)-1].To
	}
	whole, err := s.sample(ctx, rest)
	if err != nil {
		return nil, err
	}
	more, err := s.split(ctx, whole)
	if err != nil {
		return nil, err
	}
	return s.merge(append(leaves, more...)), nil
}

func (s *scan) merge(leaves []keyRange) []keyRange {
	merged := leaves[:1]
	for _, leaf := range leaves[1:] {
		if last := &merged[len(merged)-1]; last.Rows+leaf.Rows <= s.pageSize && last.Only.IsZero() && leaf.Only.IsZero() {
			last.To, last.Rows = leaf.To, last.Rows+leaf.Rows
		} else {
			merged = append(merged, leaf)
		}
	}
	return merged
}

// keysIn returns one key more than a page holds, if there are so many.
func (s *scan) keysIn(ctx context.Context, r keyRange, sorted bool) ([]system.Row, error) {
	select {
	case s.calls <- struct{}{}:
		defer func() { <-s.calls }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p, err := s.fetch(ctx, request{group: s.keys, where: filter.AllOf(s.where, r.condition(s.key)), limit: s.pageSize + 1, sorted: sorted})
	return p.rows, err
}

// walk lets the database sort, and takes the end of each page as the next bound.
// It stops early where no key of a page can be used as a bound.
func (s *scan) walk(ctx context.Context) ([]keyRange, error) {
	var leaves []keyRange
	var from system.Row
	for {
		keys, err := s.keysIn(ctx, keyRange{From: from}, true)
		switch {
		case err != nil:
			return nil, err
		case from != nil && (len(keys) == 0 || !slices.Equal(keys[0], from)):
			// The key is gone, or means something else as a literal: its place in the order is unproven.
			return leaves[:len(leaves)-1], nil
		case len(keys) <= s.pageSize:
			return append(leaves, keyRange{From: from, Rows: len(keys)}), nil
		}
		next := s.pageSize
		for next > 0 && !s.isBound(keys[next]) {
			next--
		}
		if slices.Equal(keys[next], keys[0]) {
			return leaves, nil
		}
		leaves = append(leaves, keyRange{From: from, To: keys[next], Rows: next})
		from = keys[next]
	}
}

// sampled is a range with the ways to split it. It has none if it fits a page.
type sampled struct {
	keyRange
	splits [][]keyRange
}

// sample reads an arbitrary subset of a range. If that fills a page, it only serves to choose where to split.
func (s *scan) sample(ctx context.Context, r keyRange) (sampled, error) {
	keys, err := s.keysIn(ctx, r, false)
	r.Rows = len(keys)
	if err != nil || len(keys) <= s.pageSize {
		return sampled{keyRange: r}, err
	}
	return sampled{keyRange: r, splits: s.splits(r, keys)}, nil
}

// split returns the leaves below a range.
//
// Bounds are chosen here, but compared by the database, whose collation may
// differ; the parts would then overlap. So a split counts only if every part
// holds a row, which proves that its bounds ascend and that it is smaller than
// the whole. If none does, the range is read whole: a larger answer, but a complete one.
func (s *scan) split(ctx context.Context, r sampled) ([]keyRange, error) {
	for _, split := range r.splits {
		manyWays := len(split) > 2
		if manyWays && s.disordered.Load() {
			continue
		}
		parts, err := inParallel(ctx, len(split), func(ctx context.Context, i int) (sampled, error) { return s.sample(ctx, split[i]) })
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(parts, func(part sampled) bool { return part.Rows == 0 }) {
			s.disordered.CompareAndSwap(false, manyWays)
			continue
		}
		leaves, err := inParallel(ctx, len(parts), func(ctx context.Context, i int) ([]keyRange, error) { return s.split(ctx, parts[i]) })
		return slices.Concat(leaves...), err
	}
	return []keyRange{r.keyRange}, nil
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
