package dryrun

import (
	"context"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
)

const orphansPerFile = 1000

// findOrphans puts into the plan the objects that are loaded or in doubt, and that the same selection no longer finds.
// Objects that only other filters have selected belong to another slice.
func (d *dryRun) findOrphans(ctx context.Context) error {
	if d.def.TakeBack != nil {
		// What an earlier undo has taken back is released, and so never selected again.
		return nil
	}
	var unselected []system.Key
	err := d.section.KeyMap(ctx, func(pair ledger.KeyPair) error {
		if !d.keys.selected(pair.Source) {
			unselected = append(unselected, pair.Source)
		}
		return nil
	})
	if err != nil {
		return err
	}
	unsettled, err := d.section.Unsettled(ctx)
	if err != nil {
		return err
	}
	for _, entry := range unsettled {
		if entry.Saved == nil && !d.keys.selected(entry.Key) {
			unselected = append(unselected, entry.Key)
		}
	}
	if err := d.recallMerges(ctx, unselected); err != nil {
		return err
	}
	if err := d.recallCorrections(ctx, unselected); err != nil {
		return err
	}
	d.writer.Manifest.Origin.SelectsAllLoaded = len(unselected) == 0
	slice := d.writer.Manifest.Slice()
	for keys := range slices.Chunk(unselected, orphansPerFile) {
		entries, err := d.section.Entries(ctx, keys)
		if err != nil {
			return err
		}
		if err := d.rekeying.checkUnselected(ctx, entries); err != nil {
			return err
		}
		if err := d.addUnselectedToControls(ctx, entries); err != nil {
			return err
		}
		var orphans, ofOtherSlices []system.Key
		for _, entry := range entries {
			if !entry.IsIn(slice) {
				ofOtherSlices = append(ofOtherSlices, entry.Key)
				continue
			}
			orphans = append(orphans, entry.Key)
			if entry.Saved != nil {
				d.preview.Delta.Gone.Add(string(entry.Key), d.def.SampleSize)
			}
		}
		if err := d.writer.Unselected(orphans, ofOtherSlices); err != nil {
			return err
		}
	}
	return nil
}
