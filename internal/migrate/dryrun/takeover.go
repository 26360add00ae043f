package dryrun

import (
	"context"
	"fmt"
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
	// dropped names the amounts and quantities of the root and of the rows that are not taken over.
	dropped []string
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

// takeOver compares a duplicate's child rows with its survivor's, as the target would get them. It returns a refusal if a row or an amount would be lost.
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
	t.dropped = d.converter.Amounts(0, duplicate.Rows[0][0])
	var refusal []spec.Message
	for p := 1; p < parts; p++ {
		child := d.def.Children[p-1].Name
		for r, row := range moved.Rows[p] {
			found, differing := d.converter.Counterpart(p, theirs.Object.Rows[p][r], ours.Rows[p])
			if found {
				t.dropped = append(t.dropped, d.converter.Amounts(p, duplicate.Rows[p][r])...)
			}
			switch {
			case !found:
				row.ID, row.Added, row.TakenOver = string(duplicate.Key)+":"+row.ID, false, true
				t.taken[p] = append(t.taken[p], row)
			case len(differing) == 0:
				t.equal[p]++
			case d.converter.IsReferenced(p, duplicate.Rows[p][r]):
				refusal = append(refusal, conflict(row, child, survivor.Key, differing, fmt.Sprintf(
					"Other objects name this row by %[1]s, and would get the survivor's in its place, so it cannot be given up. "+
						"Make them equal, or give it another %[1]s in the source and in those objects", d.def.Children[p-1].ReferencedBy)))
			case slices.Contains(d.def.Merge.PreferSurvivor, child):
				t.givenUp[p] = append(t.givenUp[p], row.ID)
			default:
				refusal = append(refusal, conflict(row, child, survivor.Key, differing, "Make them equal, or name the child in merge.prefer_survivor to give this row up"))
			}
		}
	}
	if len(refusal) == 0 && t.takesRows() {
		refusal = d.checkCombined(duplicate, t.addTo(survivor))
	}
	if t.dropped = slices.Compact(slices.Sorted(slices.Values(t.dropped))); len(t.dropped) > 0 && !d.def.Merge.DropAmounts {
		refusal = append(refusal, spec.Message{Code: codeMergeDropsAmount, Field: t.dropped[0], Text: fmt.Sprintf(
			"a merge adds nothing up, so the target would not get its %s. Add these to %s in the source. "+
				"If they only describe the object, as a weight or a price does, set merge.drop_amounts", strings.Join(t.dropped, ", "), survivor.Key)})
	}
	return t, refusal, nil
}

func conflict(row system.SourceRow, child string, survivor system.Key, differing []string, remedy string) spec.Message {
	return spec.Message{Code: codeMergeConflict, Field: differing[0], Text: fmt.Sprintf("its row %s of child %s and a row of %s have one key in the target, and differ in %s. %s",
		system.ShowKey(row.ID), child, survivor, strings.Join(differing, ", "), remedy)}
}

// warnOfLosses tells the approver what the merged duplicates have and the target will not get.
func (p *preview) warnOfLosses(merged []*duplicate) {
	var amounts, children []string
	var withAmounts, withRows int
	for _, dup := range merged {
		if len(dup.dropped) > 0 {
			amounts, withAmounts = append(amounts, dup.dropped...), withAmounts+1
		}
		before := len(children)
		for part, ids := range dup.givenUp {
			if len(ids) > 0 {
				children = append(children, p.def.Children[part-1].Name)
			}
		}
		if len(children) > before {
			withRows++
		}
	}
	list := func(names []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
	}
	p.warn(withAmounts, "will be merged without adding these amounts or quantities to the survivor's: "+list(amounts))
	p.warn(withRows, "will be merged without rows that differ from the survivor's, in "+list(children)+
		". Whatever names such a row by its key will get the survivor's. `sapmigrate left-out` lists the rows")
}

func (p *preview) addCombined(c *candidate) {
	if c.Combined == nil {
		return
	}
	p.combined.Add(string(c.Object.Key), p.def.SampleSize)
	for i, child := range p.def.Children {
		if len(c.Combined[i+1]) < len(c.uncombined[i+1]) && !slices.Contains(p.combinedIn, child.Name) {
			p.combinedIn = append(p.combinedIn, child.Name)
		}
	}
}

func (p *preview) warnOfCombined() {
	p.warn(p.combined.Count, "will get one row in place of several that a merge has made the same, in "+strings.Join(p.combinedIn, ", ")+": "+strings.Join(system.ShowKeys(p.combined), ", "))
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
