package forecast

import (
	"maps"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/migrate/lookup"
	"github.com/sapmigrate/sapmigrate/internal/migrate/plan"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// keyMap maps an earlier migration's source keys to one field of the target.
type keyMap struct {
	field string
	// loaded is the ledger's map, and planned is that of the plan. An object that is sent again is in both, and keeps its key.
	loaded, planned, whole map[string]string
	assigned               bool
}

func (f *Forecast) keyMap(ofLedger func(migration, field string) (map[string]string, error), migration, field string) (map[string]string, error) {
	if at := slices.IndexFunc(f.keys[migration], func(known keyMap) bool { return known.field == field }); at >= 0 {
		return f.keys[migration][at].whole, nil
	}
	loaded, err := ofLedger(migration, field)
	at := slices.IndexFunc(f.Plans, func(e Earlier) bool { return e.Definition.Name == migration })
	if err != nil || at < 0 {
		return loaded, err
	}
	earlier, planned := f.Plans[at], lookup.NewPlannedKeys(f.def, migration, field)
	err = earlier.EachObject(func(object system.Object, standIn func(spec.Field) string) error {
		return planned.Add(earlier.Layout, object, standIn)
	})
	if err != nil {
		return nil, retryable(err)
	}
	m := keyMap{field: field, loaded: loaded, planned: planned.Map(), whole: planned.Map(), assigned: earlier.Layout.AssignsKey()}
	if len(loaded) > 0 {
		m.whole = maps.Clone(m.planned)
		maps.Copy(m.whole, loaded)
	}
	if err := earlier.EachMerged(m.addMerged); err != nil {
		return nil, retryable(err)
	}
	f.keys[migration] = append(f.keys[migration], m)
	return m.whole, nil
}

// addMerged gives the keys of duplicates the values of their survivors' keys, unless the ledger has those merges already.
func (m keyMap) addMerged(merged []plan.Merged) error {
	for _, duplicate := range merged {
		for from, to := range duplicate.Redirects() {
			_, recorded := m.loaded[string(from)]
			if value, found := m.whole[string(to)]; found && !recorded {
				m.planned[string(from)], m.whole[string(from)] = value, value
			}
		}
	}
	return nil
}

// UseKey notes a source key that xref has found. It reports whether only an earlier plan has it, and not the ledger.
func (f *Forecast) UseKey(migration, key string) (onlyPlanned bool) {
	for _, m := range f.keys[migration] {
		if _, planned := m.planned[key]; !planned {
			continue
		}
		// An object that is sent again is awaited too: it may get the very part that is needed, such as a plant.
		_, loaded := m.loaded[key]
		value := m.whole[key]
		f.used = appendOnce(f.used, Awaited{Migration: migration, Value: value, StandIn: !loaded && (m.assigned || strings.HasPrefix(value, standInMark))})
		onlyPlanned = onlyPlanned || !loaded
	}
	return onlyPlanned
}

// TakeAwaited returns what the object that was converted last has taken from earlier plans.
func (f *Forecast) TakeAwaited(object system.Object) []Awaited {
	awaited := f.used
	f.used = nil
	if len(f.lookedUp) == 0 {
		return awaited
	}
	for _, row := range slices.Concat(object.Rows...) {
		for _, value := range row {
			if one, found := f.lookedUp[value]; found {
				awaited = appendOnce(awaited, one)
			}
		}
	}
	return awaited
}
