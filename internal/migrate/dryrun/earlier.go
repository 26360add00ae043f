package dryrun

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/forecast"
	"github.com/sapmigrate/sapmigrate/internal/migrate/readback"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// useKey is transform.Env.UseKey. An object that only an earlier plan has cannot be looked for in the target.
func (d *dryRun) useKey(migration, key string) error {
	if d.forecast.UseKey(migration, key) {
		return nil
	}
	return d.references.use(migration, key)
}

// expectEarlierRows lets the check of values count what earlier plans put into check tables.
func (d *dryRun) expectEarlierRows() error {
	for _, earlier := range d.forecast.Plans {
		expect := d.values.ExpectFrom(earlier.Definition, earlier.Layout)
		if expect == nil {
			continue
		}
		err := earlier.EachObject(func(object system.Object, _ func(spec.Field) string) error {
			expect(object)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// predictedValues returns the awaited values that no check table can confirm: stand-ins, and
// the keys of objects that go through a service, which does not say in which tables it keeps them.
func (d *dryRun) predictedValues(c *candidate) (values []string) {
	for _, awaited := range c.awaited {
		isByService := func(e forecast.Earlier) bool {
			return e.Definition.Name == awaited.Migration && e.Definition.ServiceForm()
		}
		if awaited.StandIn || slices.ContainsFunc(d.forecast.Plans, isByService) {
			values = append(values, awaited.Value)
		}
	}
	return values
}

// earlierObjects names the earlier migration that will create each object, by the values of some of the root's columns.
type earlierObjects struct {
	columns  []int
	creators map[system.Key]string
}

// readEarlierObjects indexes what earlier plans send to this migration's own table, by key and by legacy reference.
func (d *dryRun) readEarlierObjects() error {
	var key []int
	for i := 0; i < len(d.layout.Key) && !d.layout.AssignsKey(); i++ {
		key = append(key, d.layout.Key[i].Column)
	}
	for _, columns := range [][]int{key, d.layout.Reference} {
		if len(columns) == 0 || d.traits.Repeatable {
			continue
		}
		creators, err := d.forecast.Creators(d.layout, columns)
		if err != nil {
			return err
		}
		if len(creators) > 0 {
			d.earlierObjects = append(d.earlierObjects, earlierObjects{columns, creators})
		}
	}
	return nil
}

// lookInEarlierPlans rejects what lookInTarget will reject once the earlier migrations are loaded.
func (d *dryRun) lookInEarlierPlans(_ context.Context, candidates []*candidate) error {
	for _, earlier := range d.earlierObjects {
		for _, c := range only(candidates, func(c *candidate) bool { return isPending(c) && c.entry.Saved == nil }) {
			if creator, found := earlier.creators[system.KeyOf(c.Object.Root().Pick(earlier.columns))]; found {
				c.reject(spec.Message{Code: readback.CodeInTarget, Text: fmt.Sprintf(
					"migration %s will load an object with the same key or legacy reference first, so this one would be a duplicate. Select it in only one of them", creator)})
			}
		}
	}
	return nil
}

// addAwaited counts a pending object once for each earlier migration that it needs.
// One that is held may have stand-ins too, so its migrations are noted without a count.
func (p *preview) addAwaited(c *candidate) {
	var counted []string
	for _, awaited := range c.awaited {
		sum := p.awaiting[awaited.Migration]
		sum.Migration, sum.StandIns = awaited.Migration, sum.StandIns || awaited.StandIn
		if isPending(c) && !slices.Contains(counted, awaited.Migration) {
			sum.Objects, counted = sum.Objects+1, append(counted, awaited.Migration)
		}
		p.awaiting[awaited.Migration] = sum
	}
}

// finishForecast marks a plan that earlier plans have shaped, so that it is never loaded.
func (d *dryRun) finishForecast() {
	for _, migration := range slices.Sorted(maps.Keys(d.preview.awaiting)) {
		d.forecast.Use(migration)
		if sum := d.preview.awaiting[migration]; sum.Objects > 0 {
			d.preview.Awaits = append(d.preview.Awaits, sum)
		}
	}
	d.writer.Manifest.Awaits = d.forecast.Used()
	d.preview.Warnings = append(d.preview.Warnings, d.forecast.Warnings()...)
}
