package control

import (
	"context"

	"github.com/sapmigrate/sapmigrate/internal/migrate/lookup"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

// WatchMaps reads the source's side of each control whose watcher sees values, and passes its rows in scope through their value maps.
func (s *Set) WatchMaps(ctx context.Context, files *store.Store, watcher func(source, target *snapshot.Model) transform.MapWatcher) error {
	for _, c := range s.controls {
		if c.source == nil {
			continue
		}
		m, watch, watched := s.migrationFor(c), watcher(c.source.Model, c.target.Model), false
		env := lookup.For(ctx, m.Definition, s.Systems, nil).Env
		env.WatchMap = func(named spec.ValueMap, source, target spec.Field) func(string) {
			see := watch(named, source, target)
			watched = watched || see != nil
			return see
		}
		err := c.compileGroups(m, env)
		if err == nil && watched {
			err = c.source.eachRowNow(ctx, files, s.Systems, func(row snapshot.SideRow) error {
				for i := 0; i < c.source.groups && !row.OutOfScope; i++ {
					c.source.convert[i](row.Values[i])
				}
				return nil
			})
		}
		if err != nil {
			return c.explain(err)
		}
	}
	return nil
}
