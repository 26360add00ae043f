// Package forecast lets a migration in a wave's dry run see the target as the migrations before it will leave it.
// It takes their objects from their plans, and writes nothing.
package forecast

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/store"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

// Forecast holds the plans that come before one migration. Without any, it changes nothing.
type Forecast struct {
	// Plans holds those that have something to send or to merge in the migration's own system and client.
	Plans []Earlier

	def spec.Definition
	// keys holds the key maps that xref has asked for, by migration.
	keys map[string][]keyMap
	// used holds what xref has looked up since the last TakeAwaited.
	used []Awaited
	// lookedUp holds the values that earlier plans have added to value maps.
	lookedUp map[string]Awaited
	// usedPlans names the migrations that have decided anything.
	usedPlans map[string]bool
	warnings  []string
}

// Earlier is the plan of an earlier migration.
type Earlier struct {
	*plan.Plan
	// before is at least the number of objects in the plans before it, so that no two objects get the same stand-in.
	before int
}

// Open opens the plans with these ids, for the migration of a definition.
func Open(s *store.Store, ids []string, def spec.Definition, target spec.Identity) (*Forecast, error) {
	f := &Forecast{def: def, keys: map[string][]keyMap{}, lookedUp: map[string]Awaited{}, usedPlans: map[string]bool{}}
	before := 0
	for _, id := range ids {
		earlier, err := plan.Open(s, id)
		if err != nil {
			return nil, fmt.Errorf("reading the plan of an earlier migration of the wave: %w", err)
		}
		if len(earlier.Batches)+len(earlier.Merged) > 0 && earlier.Target.SystemID == target.SystemID && earlier.Target.Client == target.Client {
			f.Plans = append(f.Plans, Earlier{Plan: earlier, before: before})
			before += len(earlier.Batches) * earlier.Definition.BatchSize
		}
	}
	return f, nil
}

// EachObject calls visit with each object that the plan sends, and with what gives that object's stand-ins.
func (e Earlier) EachObject(visit func(object system.Object, standIn func(spec.Field) string) error) error {
	number := e.before
	standIn := func(field spec.Field) string { return standInFor(field, number) }
	for batch := range e.Batches {
		objects, err := e.Objects(batch)
		if err != nil {
			return fmt.Errorf("reading the plan of %s: %w", e.Definition.Name, err)
		}
		for _, object := range objects {
			number++
			if err := visit(object, standIn); err != nil {
				return err
			}
		}
	}
	return nil
}

// Extend adds the earlier plans' objects to the key maps of env, and to the value maps that it reads from the target.
func (f *Forecast) Extend(ctx context.Context, systems system.Directory, env transform.Env) transform.Env {
	if len(f.Plans) == 0 {
		return env
	}
	loaded, stored := env.KeyMap, env.ValueTable
	env.KeyMap = func(migration, field string) (map[string]string, error) { return f.keyMap(loaded, migration, field) }
	tables := map[string]map[string]string{}
	env.ValueTable = func(from spec.ValueTable) (table map[string]string, err error) {
		id := fmt.Sprintf("%q", from)
		if table = tables[id]; table != nil {
			return table, nil
		}
		if table, err = stored(from); err == nil {
			table, err = f.valueTable(ctx, systems, from, table)
		}
		tables[id] = table
		return table, err
	}
	env.FitStandIn = f.fitStandIn
	f.warnOfSources()
	return env
}

// Use notes that an earlier migration's objects have decided something.
func (f *Forecast) Use(migration string) { f.usedPlans[migration] = true }

// Used names the earlier migrations whose objects have decided anything, in alphabetical order.
func (f *Forecast) Used() []string { return slices.Sorted(maps.Keys(f.usedPlans)) }

// Warnings say what could not be foreseen.
func (f *Forecast) Warnings() []string { return f.warnings }
