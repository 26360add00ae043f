package dryrun

import (
	"context"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// takeover is what becomes of a duplicate's child rows. Each list has an element for each part.
type takeover struct {
	// taken holds the source rows that the survivor lacks, and givenUp the ids of those that it has with other values.
	taken   [][]system.SourceRow
	givenUp [][]string
	equal   []int
	// underSurvivor holds all its rows, converted with the survivor's root.
	underSurvivor [][]system.Row
}

func (t takeover) takesRows() bool {
	return slices.ContainsFunc(t.taken, func(rows []system.SourceRow) bool { return len(rows) > 0 })
}

// addTo returns an object with the rows that are taken over. Corrections change rows in place, so these are copies.
func (t takeover) addTo(survivor system.SourceObject) system.SourceObject {
	survivor.Rows = slices.Clone(survivor.Rows)
	for p, rows := range t.taken {
		survivor.Rows[p] = slices.Clip(survivor.Rows[p])
		for _, row := range rows {
			row.Values = slices.Clone(row.Values)
			survivor.Rows[p] = append(survivor.Rows[p], row)
		}
	}
	return survivor
}

// takeOver compares a duplicate's child rows with its survivor's, as the target would get them. It returns a refusal if a row would be lost.
func (d *dryRun) takeOver(ctx context.Context, duplicate, survivor system.SourceObject) (takeover, []spec.Message, error) {
	parts := len(duplicate.Rows)
	t := takeover{taken: make([][]system.SourceRow, parts), givenUp: make([][]string, parts), equal: make([]int, parts)}
	moved, err := d.shaper.UnderRoot(ctx, duplicate, survivor)
	if err != nil {
		return t, nil, err
	}
	theirs, ours := d.candidateOf(moved), d.candidateOf(survivor).Object
	if len(theirs.Messages) > 0 {
		return t, theirs.Messages, nil
	}
	t.underSurvivor = theirs.Object.Rows
	var refusal []spec.Message
	for p := 1; p < parts; p++ {
		child := d.def.Children[p-1].Name
		for r, row := range moved.Rows[p] {
			found, differing := d.converter.Counterpart(p, theirs.Object.Rows[p][r], ours.Rows[p])
			switch {
			case !found:
				row.ID, row.Added, row.TakenOver = string(duplicate.Key)+":"+row.ID, false, true
				t.taken[p] = append(t.taken[p], row)
			case len(differing) == 0:
				t.equal[p]++
			case slices.Contains(d.def.Merge.PreferSurvivor, child):
				t.givenUp[p] = append(t.givenUp[p], row.ID)
			default:
				refusal = append(refusal, refusalf(codeMergeConflict, "its row %s of child %s and a row of %s have one key in the target, and differ in %s. "+
					"Make them equal, or name the child in merge.prefer_survivor to give this row up", system.ShowKey(row.ID), child, survivor.Key, strings.Join(differing, ", "))...)
				refusal[len(refusal)-1].Field = differing[0]
			}
		}
	}
	if len(refusal) == 0 && t.takesRows() {
		refusal = d.checkCombined(duplicate, t.addTo(survivor))
	}
	return t, refusal, nil
}

// checkCombined refuses rows that would mean something else under the survivor, or that make it unfit to be sent.
func (d *dryRun) checkCombined(duplicate, combined system.SourceObject) []spec.Message {
	for i, field := range d.shaper.Kept[0].Fields {
		theirs, ours := duplicate.Rows[0][0].Values[i], combined.Rows[0][0].Values[i]
		if (field.Type == spec.Cuky || field.Type == spec.Unit) && theirs != "" && theirs != ours {
			refusal := refusalf(codeMergeConflict, "it has another %s than %s, so the amounts or quantities of its rows could change their meaning there. Make them equal", field.Name, combined.Key)
			refusal[0].Field = field.Name
			return refusal
		}
	}
	if messages := d.candidateOf(combined).Messages; len(messages) > 0 {
		return refusalf(codeMergeConflict, "%s cannot take over its rows: %s", combined.Key, messages[0].Text)
	}
	return nil
}
