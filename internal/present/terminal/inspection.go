package terminal

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Mapping writes the result of step 1: in short, or with every field.
func (c Printer) Mapping(report *spec.MappingReport, everyField bool) {
	c.Linef("Step 1, field mapping")
	for _, part := range report.Parts {
		var rows [][]string
		var conflicts []string
		for _, f := range part.Fields {
			note := strings.ReplaceAll(string(f.MatchedBy), "_", " ")
			if f.TypeConflict {
				conflicts, note = append(conflicts, f.SourceField), note+"; type conflict"
			}
			rows = append(rows, []string{cmp.Or(f.SourceField, "(constant)"), f.SourceType, f.TargetField, f.BAPIField, f.TargetType, note})
		}
		c.detailf("%s to %s: %s mapped, %d%% of the source's, %s", cmp.Or(part.SourceTable, part.Name), cmp.Or(part.TargetTable, "the BAPI"),
			spec.Plural(len(part.Fields), "field"), part.CoveragePercent, spec.Plural(len(conflicts), "type conflict"))
		sources, targets := some(part.UnmappedSource, len(part.UnmappedSource)), some(part.UnmappedTarget, len(part.UnmappedTarget))
		if everyField {
			c.table(indent+indent, []string{"SOURCE", "TYPE", "TARGET", "SENT AS", "TYPE", "MATCHED BY"}, rows)
			sources, targets = strings.Join(part.UnmappedSource, ", "), strings.Join(part.UnmappedTarget, ", ")
		}
		// In the object form most fields are unmapped by intent; in a generated mapping each one is news.
		if !everyField && !slices.ContainsFunc(part.Fields, func(f spec.MappedField) bool { return f.MatchedBy != spec.ByDefinition }) {
			continue
		}
		if sources != "" {
			c.detailf(indent+"unmapped in the source: %s", sources)
		}
		if targets != "" {
			c.detailf(indent+"unmapped in the target: %s", targets)
		}
	}
}

// Suggestions writes the result of step 2: the open questions, or every suggestion.
func (c Printer) Suggestions(suggestions []spec.Suggestion, every bool) {
	var applied, open int
	var rows [][]string
	for _, s := range suggestions {
		state := "overridden"
		if s.Open() {
			open, state = open+1, "open question"
		} else if !s.Overridden {
			applied, state = applied+1, "applies"
		}
		if every || s.Open() {
			written, _ := json.Marshal(s.Transform) // strings and numbers always encode
			rows = append(rows, []string{system.Qualified(s.Part, s.SourceField), s.TargetField, state, string(written), s.Reason})
		}
	}
	c.Linef("Step 2, transform suggestions: %d applied, %s", applied, spec.Plural(open, "open question"))
	if len(rows) > 0 {
		c.table(indent, []string{"SOURCE", "TARGET", "STATE", "TRANSFORM", "WHY"}, rows)
	}
}

// Validation writes what has failed, or every check. A replication has no steps to number.
func (c Printer) Validation(validation spec.Validation, kind string, every bool) {
	heading := "Step 3, validation"
	if kind == spec.KindReplication {
		heading = "Validation"
	}
	if validation.BlockingFailures > 0 {
		c.Linef("%s: blocked by %s", heading, spec.Plural(validation.BlockingFailures, "error"))
	} else {
		c.Linef("%s: passed", heading)
	}
	for _, check := range validation.Checks {
		if !check.Passed {
			c.detailf("%s (%s): %s", check.Severity, check.Name, check.Message)
		} else if every {
			c.detailf("ok (%s)", check.Name)
		}
	}
}
