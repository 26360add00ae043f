package snapshot

import (
	"context"
	"fmt"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/duck"
)

// keysFrom works out the keys of all tables that are read by the same rows. What those rows depend on has been extracted.
func (s Snapshot) keysFrom(ctx context.Context, m *Model, from rowSet) (map[*link][]system.Row, error) {
	needed := m.withInputs(from)
	e, err := s.open(ctx, m, needed, m.columns())
	if err != nil {
		return nil, err
	}
	defer e.Close()
	for p, part := range m.parts {
		if !slices.Contains(needed, rowSet{isPart: true, index: p}) {
			continue
		}
		if err := e.Exec(ctx, m.createPart(p)); err != nil {
			return nil, fmt.Errorf("%ssql: %w", part.place, err)
		}
	}
	keys := map[*link][]system.Row{}
	for _, table := range m.Tables {
		if l := table.link; l != nil && l.from.rowSet == from {
			if keys[l], err = l.keysIn(ctx, e, from); err != nil {
				return nil, err
			}
		}
	}
	return keys, nil
}

// keysIn returns the distinct keys that some rows have, sorted. NULL equals nothing, so it is no key.
func (l *link) keysIn(ctx context.Context, e *duck.Engine, rows rowSet) (keys []system.Row, err error) {
	query := "SELECT DISTINCT " + duck.List(l.fromFields, ", ", func(name string) string { return duck.Name(name) + "::VARCHAR" }) + " FROM " + rows.sqlName()
	err = e.Each(ctx, func(cells []*string) error {
		if slices.Contains(cells, nil) {
			return nil
		}
		key := make(system.Row, len(cells))
		for i, cell := range cells {
			key[i] = *cell
		}
		keys = append(keys, l.spell(key))
		return nil
	}, query)
	slices.SortFunc(keys, slices.Compare)
	return slices.CompactFunc(keys, slices.Equal), err
}

func hasKey(sorted []system.Row, key system.Row) bool {
	_, found := slices.BinarySearchFunc(sorted, key, slices.Compare)
	return found
}

// checkKeysRead proves that each table was read for all keys that the objects turn out to have. An object
// would otherwise lack rows unnoticed. It notes the tables that were read by keys.
func (s *Shaper) checkKeysRead(ctx context.Context, from Snapshot) error {
	m := s.model
	for t, table := range m.Tables {
		l := table.link
		if l == nil {
			continue
		}
		read, err := from.readSplit(t)
		if err != nil {
			return err
		} else if read.ByKeys == nil {
			continue
		}
		s.readBy[t] = l.String()
		if missed, err := s.missedKeys(ctx, l, l.from.rowSet, read.ByKeys.Keys); err != nil {
			return err
		} else if missed > 0 {
			return fault.Permanentf("%stable %s was read by %s, but a second run of the sql gave other values (%d). "+
				"Make the sql return the same rows each time: use no sample and no current time, and order by a key before LIMIT", table.place, table.Table, l, missed)
		}
		if !l.standsInForRoot || !m.hasFields(rootResult, l.fromFields) {
			continue
		}
		if missed, err := s.missedKeys(ctx, l, rootResult, read.ByKeys.Keys); err != nil {
			return err
		} else if missed > 0 {
			return m.refuseReadBy(t, fmt.Errorf("table %s was read by %s, but the root's sql returns other values too (%d). "+
				"Name the table that has the keys, as TABLE.FIELD", table.Table, l, missed))
		}
	}
	return nil
}

func (s *Shaper) missedKeys(ctx context.Context, l *link, in rowSet, read []system.Row) (int, error) {
	keys, err := l.keysIn(ctx, s.Engine, in)
	return len(slices.DeleteFunc(keys, func(key system.Row) bool { return hasKey(read, key) })), err
}
