package dryrun

import (
	"context"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/migrate/control"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
)

func (d *dryRun) addToControls(ctx context.Context, candidates []*candidate) error {
	if d.controls == nil {
		return nil
	}
	objects := make([]control.Planned, len(candidates))
	for i, c := range candidates {
		objects[i] = d.planned(c)
		objects[i].Merged = d.mergedInto(c)
	}
	return d.controls.Add(ctx, objects)
}

func (d *dryRun) planned(c *candidate) control.Planned {
	object := control.Planned{Key: c.Object.Key, Outcome: c.outcome}
	if c.converted {
		object.Rows, object.BeforeAdding = c.Object.Rows, beforeAdding(c.source, c.uncombined)
		object.AddedTo = partsWithAddedRows(c.source)
	}
	for _, edit := range d.corrector.byKey[c.Object.Key] {
		if edit.applied {
			object.Corrections = append(object.Corrections, edit.Correction)
		}
	}
	return object
}

// unselected describes an object by the corrections of approved runs. Those of this run have not been applied to it.
func (d *dryRun) unselected(key system.Key) control.Planned {
	object := control.Planned{Key: key, Unselected: true, AddedTo: d.corrector.partsAddedToEarlier(key)}
	for _, edit := range d.corrector.byKey[key] {
		if !edit.isNew {
			object.Corrections = append(object.Corrections, edit.Correction)
		}
	}
	return object
}

// recallCorrections lets the controls look up the unselected objects that have corrections, or whose duplicates have.
func (d *dryRun) recallCorrections(ctx context.Context, unselected []system.Key) error {
	isCorrected := func(object control.Planned) bool { return len(object.Corrections)+len(object.AddedTo) > 0 }
	var corrected []system.Key
	for _, key := range unselected {
		if merged := d.merges.ofUnselected[key]; isCorrected(d.unselected(key)) || (merged != nil && slices.ContainsFunc(merged.Duplicates, isCorrected)) {
			corrected = append(corrected, key)
		}
	}
	if d.controls == nil || len(corrected) == 0 {
		return nil
	}
	return d.controls.RecallCorrections(ctx, corrected)
}

// addUnselectedToControls adds the objects that other runs of this cycle have loaded or left in doubt.
func (d *dryRun) addUnselectedToControls(ctx context.Context, entries []*ledger.Entry) error {
	if d.controls == nil {
		return nil
	}
	objects, slice := make([]control.Planned, len(entries)), d.writer.Manifest.Slice()
	for i, entry := range entries {
		objects[i] = d.unselected(entry.Key)
		objects[i].Outcome, objects[i].OtherSlice, objects[i].Merged = ledger.OutcomeSkipped, !entry.IsIn(slice), d.merges.ofUnselected[entry.Key]
		if entry.Saved == nil {
			objects[i].Outcome = ledger.OutcomeInDoubt
		}
	}
	return d.controls.Add(ctx, objects)
}

func (d *dryRun) finishControls(ctx context.Context) (err error) {
	if d.controls == nil {
		return nil
	}
	if d.preview.Controls, err = d.controls.Finish(ctx); err != nil {
		return err
	}
	if delta := d.preview.Delta; delta.Changed.Count+delta.NotInTarget.Count+delta.Gone.Count > 0 {
		for i := range d.preview.Controls {
			note := &d.preview.Controls[i].Note
			*note = strings.TrimSpace(*note + " Some objects that were loaded earlier have changed or are missing. They count here as the plan has them, so the target may not tie.")
		}
	}
	d.preview.Warnings = append(d.preview.Warnings, d.controls.Warnings(d.preview.Controls)...)
	return nil
}
