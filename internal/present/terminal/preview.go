package terminal

import (
	"fmt"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/cause"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/present/explain"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Preview writes the result of step 4. What needs a decision comes last, next to the prompt.
func (out Printer) Preview(p *spec.Preview, digest string) {
	if p.Undoes == "" {
		out.Linef("Step 4, dry run: plan %s, from %s to %s", digest, p.Source, p.Target)
	} else {
		out.Linef("Step 4, dry run: plan %s, to take %s back in %s", digest, p.Undoes, p.Target)
	}
	out.samples(p.Samples)
	out.tablesRead(p.Tables)
	if p.Ledger.New && p.Undoes == "" {
		out.detailf("Ledger: %s (it has no objects of this migration, cycle and target yet)", p.Ledger.Location)
	} else {
		out.detailf("Ledger: %s", p.Ledger.Location)
	}
	out.detailf("Test run: %s", p.TestRun.Note)
	for _, group := range p.Undecided {
		out.detailf(indent+"Not counted as a reject, %s such as %s: %s", spec.Plural(group.Count, "object"), system.ShowKey(group.Examples[0].Key), cause.Line(group))
	}
	if awaits := explain.Awaits(p); awaits != "" {
		out.detailf("%s", awaits)
	}
	if len(p.NotReconciled) > 0 {
		out.detailf("Sent but not reconciled: %s", strings.Join(p.NotReconciled, ", "))
	}
	for _, loss := range p.Losses {
		out.detailf("Characters are cut or removed in %s: %s", loss.Field, spec.Plural(loss.Count, "value"))
	}
	out.corrections(p.Corrections)
	out.merges(p)
	out.keys("Changed in the source, and will be sent again", p.Delta.Resent)
	out.keys("Changed in the source, but will not be sent again", p.Delta.Changed)
	out.keys("Loaded earlier, but no longer selected in the source", p.Delta.Gone)
	out.keys("Loaded earlier, but not found in the target", p.Delta.NotInTarget)
	out.keys("Changed in the target since the load", p.Delta.EditedInTarget)
	out.rejects(p.Rejects)
	for _, missing := range p.MissingValues {
		values := make([]string, len(missing.Values))
		for i, value := range missing.Values {
			values[i] = fmt.Sprintf("%q (%d)", value.Value, value.Count)
		}
		out.detailf("Values of %s that could not be mapped: %s", missing.Field, listFirst(values, missing.Distinct))
	}
	out.ValueCheck(p.ValueCheck)
	if len(p.Controls) > 0 {
		out.detailf("Controls, with the target as this plan expects it:")
		out.controls(p.Controls)
	} else if p.Undoes == "" {
		out.detailf("Completeness is not checked, because the definition has no controls")
	}
	for _, warning := range p.Warnings {
		out.detailf("Warning: %s", warning)
	}
	if p.Counts.Pending > 0 {
		out.detailf("Expected duration: about %s, %s", p.Estimate.Duration.Std(), p.Estimate.Basis)
	}
	out.detailf("Counts: %s", p.Counts.Text(p.Undoes != ""))
}

// ValueCheck writes how far values were checked, and which the target lacks.
func (out Printer) ValueCheck(check *spec.ValueCheck) {
	if check == nil {
		return
	}
	out.detailf("Customizing: %s", check.Note)
	for _, u := range check.Unknown {
		out.detailf("Values of %s that the target lacks in %s: %s", explain.UnknownField(u), explain.UnknownPlace(u), explain.UnknownEffect(u))
		out.detailf(indent+"%s", explain.UnknownValues(u))
	}
}

// samples shows the first sample whole. Of the others it shows what a transform has changed, or else the first fields.
func (out Printer) samples(samples []spec.Sample) {
	const minFields = 3
	var rows [][]string
	for i, sample := range samples {
		key := system.ShowKey(sample.Key)
		for f, field := range sample.Fields {
			if i == 0 || f < minFields || (field.SourceField != "" && field.Source != field.Result) {
				rows, key = append(rows, []string{key, strings.TrimSpace(field.Row + " " + field.SourceField), field.Source, field.TargetField, field.Result}), ""
			}
		}
	}
	if len(rows) > 0 {
		out.table(indent, []string{"SAMPLE", "SOURCE FIELD", "SOURCE", "TARGET FIELD", "RESULT"}, rows)
	}
}

func (out Printer) merges(p *spec.Preview) {
	for i, line := range explain.Merges(p) {
		out.detailf("%s%s", strings.Repeat(indent, min(i, 1)), line)
	}
}

func (out Printer) corrections(corrections spec.Corrections) {
	if corrections.Applied > 0 {
		out.detailf("Corrections: %d, of which %d from earlier runs", corrections.Applied, corrections.Earlier)
	}
	for _, child := range corrections.AddedRows {
		out.detailf(indent+"%s added to %s", spec.Plural(child.Count, "row"), child.Value)
	}
	for _, edit := range corrections.Examples {
		place := strings.TrimSpace(system.ShowKey(edit.Key) + " " + system.ShowKey(edit.Row))
		switch field := system.Qualified(edit.Part, edit.Field); {
		case !edit.Added:
			out.detailf(indent+"%s %s: %q to %q", place, field, edit.From, edit.To)
		case edit.Field == "":
			out.detailf(indent+"%s: the rows that were added to %s are taken out", place, edit.Part)
		default:
			out.detailf(indent+"%s %s: %q, in an added row", place, field, edit.To)
		}
	}
	out.keys("Corrections not applied, because the source has changed", corrections.Outdated)
}

func (out Printer) rejects(groups []spec.RejectGroup) {
	for _, group := range groups {
		out.detailf("Rejected, %s: %s", spec.Plural(group.Count, "object"), cause.Line(group))
		for _, example := range group.Examples {
			out.detailf(indent+"%s: %s", system.ShowKey(example.Key), example.Text)
		}
	}
}
