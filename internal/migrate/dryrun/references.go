package dryrun

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/lookup"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
)

const codeReferenceLost = "reference_lost"

// references holds the source keys that xref has looked up, by migration. The first pass over the
// objects gathers them. Each then gets a text if the target has lost its object, and the second pass rejects by that.
type references map[string]map[system.Key]string

// use is transform.Env.UseKey. It is not safe for concurrent use.
func (r references) use(migration, key string) error {
	if r[migration] == nil {
		r[migration] = map[system.Key]string{}
	}
	if lost := r[migration][system.Key(key)]; lost != "" {
		return abap.Unfitf(codeReferenceLost, "refers to %s. Repair it there, or release it and load it again", lost)
	}
	r[migration][system.Key(key)] = ""
	return nil
}

// checkReferences looks for the referenced objects in the target, and puts those that it finds into the plan.
func (d *dryRun) checkReferences(ctx context.Context, systems system.Directory) error {
	layouts, err := d.section.Layouts(ctx)
	if err != nil {
		return err
	}
	for _, migration := range slices.Sorted(maps.Keys(d.references)) {
		used, unsure := d.references[migration], false
		err := lookup.EachReferences(ctx, d.def, d.section, migration, slices.Sorted(maps.Keys(used)), func(page lookup.References) error {
			layout := layouts[page.Layout]
			unsure = unsure || (layout.AssignsKey() && len(layout.Reference) == 0)
			lost, err := page.Lost(ctx, d.def, systems, layout)
			if err != nil {
				return err
			}
			for _, object := range lost {
				used[object.Key] = object.Text
			}
			page.Objects = slices.DeleteFunc(page.Objects, func(object lookup.Referenced) bool { return used[object.Key] != "" })
			return d.writer.Refer(page)
		})
		if err != nil {
			return err
		}
		if unsure {
			d.preview.Warnings = append(d.preview.Warnings, fmt.Sprintf("migration %s has no legacy reference, so xref can only check that its numbers exist in the target. "+
				"If the target has been refreshed or restored, they may belong to other objects", migration))
		}
	}
	return nil
}
