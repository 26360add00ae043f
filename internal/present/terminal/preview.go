package terminal

import (
	"fmt"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Preview writes the result of step 4. What needs a decision comes last, next to the prompt.
func (c Printer) Preview(p *spec.Preview, digest string) {
	c.Linef("Step 4, dry run: plan %s, from %s to %s", digest, p.Source, p.Target)
	c.samples(p.Samples)
	for _, table := range p.Tables {
		leftOut := ""
		if table.LeftOut != nil && *table.LeftOut > 0 {
			leftOut = fmt.Sprintf(", of which SQL or the join left out %d", *table.LeftOut)
		}
		c.detailf("Read from %s: %s%s", table.Table, spec.Plural(table.Read, "row"), leftOut)
	}
	if p.Ledger.New {
		c.detailf("Ledger: %s, which is new to this migration, cycle and target", p.Ledger.Location)
	} else {
		c.detailf("Ledger: %s", p.Ledger.Location)
	}
	c.detailf("Test run: %s", p.TestRun.Note)
	if len(p.NotReconciled) > 0 {
		c.detailf("Sent but not reconciled: %s", strings.Join(p.NotReconciled, ", "))
	}
	for _, loss := range p.Losses {
		c.detailf("Losing characters in %s: %s", loss.Field, spec.Plural(loss.Count, "value"))
	}
	c.corrections(p.Corrections)
	c.keys("Changed in the source, to be sent again", p.Delta.Resent)
	c.keys("Changed in the source, not to be sent", p.Delta.Changed)
	c.keys("Gone from the source", p.Delta.Gone)
	c.keys("Loaded, but not in the target", p.Delta.NotInTarget)
	c.rejects(p.Rejects)
	for _, missing := range p.MissingValues {
		values := make([]string, len(missing.Values))
		for i, value := range missing.Values {
			values[i] = fmt.Sprintf("%q (%d)", value.Value, value.Count)
		}
		c.detailf("Missing from the map for %s: %s", missing.Field, some(values, missing.Distinct))
	}
	for _, warning := range p.Warnings {
		c.detailf("Warning: %s", warning)
	}
	if p.Counts.Pending > 0 {
		c.detailf("Duration: about %s, %s", p.Estimate.Duration.Std(), p.Estimate.Basis)
	}
	c.detailf("Counts: %s", p.Counts)
}

// samples shows the first sample whole. Of the others it shows what a transform has changed, or else the first fields.
func (c Printer) samples(samples []spec.Sample) {
	const fewestFields = 3
	var rows [][]string
	for i, sample := range samples {
		key := sample.Key
		for f, field := range sample.Fields {
			if i == 0 || f < fewestFields || (field.SourceField != "" && field.Source != field.Result) {
				rows, key = append(rows, []string{key, strings.TrimSpace(field.Row + " " + field.SourceField), field.Source, field.TargetField, field.Result}), ""
			}
		}
	}
	if len(rows) > 0 {
		c.table(indent, []string{"SAMPLE", "SOURCE FIELD", "SOURCE", "TARGET FIELD", "RESULT"}, rows)
	}
}

func (c Printer) corrections(corrections spec.Corrections) {
	if corrections.Applied > 0 {
		c.detailf("Corrections: %d, of which %d from earlier runs", corrections.Applied, corrections.Earlier)
	}
	for _, edit := range corrections.Examples {
		c.detailf(indent+"%s %s: %q to %q", strings.TrimSpace(edit.Key+" "+edit.Row), system.Qualified(edit.Part, edit.Field), edit.From, edit.To)
	}
	c.keys("Corrections that no longer fit the source", corrections.Outdated)
}

func (c Printer) rejects(groups []spec.RejectGroup) {
	for _, group := range groups {
		cause := group.Code
		if group.Field != "" {
			cause += " in " + group.Field
		}
		c.detailf("Rejected, %s: %s", cause, spec.Plural(group.Count, "object"))
		for _, example := range group.Examples {
			c.detailf(indent+"%s: %s", example.Key, example.Text)
		}
	}
}
