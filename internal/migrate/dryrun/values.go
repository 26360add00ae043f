package dryrun

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/migrate/forecast"
	"github.com/sapmigrate/sapmigrate/internal/migrate/valuecheck"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
)

// These bound the unknown values in a preview. A field beyond them is still named, with its counts.
const (
	fieldsWithValues = 25
	// A reject names so many unknown values, since an object may have thousands of rows.
	valuesPerReject = 50
)

// checkValues also looks at objects that are rejected already, so that one dry run shows all that is wrong with them.
// It passes over those that the run would not send.
func (d *dryRun) checkValues(ctx context.Context, candidates []*candidate) error {
	chosen := only(candidates, func(c *candidate) bool { return isPending(c) || c.outcome == ledger.OutcomeRejected })
	subjects := make([]valuecheck.Subject, len(chosen))
	for i, c := range chosen {
		subjects[i] = valuecheck.Subject{Object: c.Object, Incomplete: !c.converted, Predicted: d.predictedValues(c)}
	}
	findings, err := d.values.Check(ctx, subjects)
	if err != nil {
		return fmt.Errorf("checking values against the target's customizing: %w", err)
	}
	for i, c := range chosen {
		c.values = findings[i]
		for _, expected := range c.values.Expected {
			c.awaited = append(c.awaited, forecast.Awaited{Migration: expected.Migration, Value: expected.Value})
		}
		rejecting := slices.DeleteFunc(slices.Clone(c.values.Unknown), func(u valuecheck.Unknown) bool { return !u.Rejects() })
		for _, u := range rejecting[:min(len(rejecting), valuesPerReject)] {
			c.reject(u.Message())
		}
	}
	return nil
}

// finishValues puts the result of the check into the preview, with a warning for all that it lets pass.
func (p *preview) finishValues(checker *valuecheck.Checker) {
	result := checker.Result(valuesPerField)
	for i := fieldsWithValues; i < len(result.Unknown); i++ {
		result.Unknown[i].Values = nil
	}
	p.ValueCheck = result
	p.warn(p.sentWithUnknown, "will be sent with values that the target lacks, and will probably be refused in the load. "+
		"Add the values in the target, or map them to others. To reject such objects in the dry run, set unknown_values: "+spec.UnknownReject)
	for _, group := range result.NotChecked {
		p.Warnings = append(p.Warnings, fmt.Sprintf("the values of %s were NOT checked against the target's customizing: %s", strings.Join(group.Fields, ", "), group.Reason))
	}
}
