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
func (out Printer) Mapping(report *spec.MappingReport, everyField bool) {
	out.Linef("Step 1, field mapping")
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
		out.detailf("%s to %s: %s mapped (%d%% of the source fields), %s", cmp.Or(part.SourceTable, part.Name), cmp.Or(part.TargetTable, "the BAPI"),
			spec.Plural(len(part.Fields), "field"), part.CoveragePercent, spec.Plural(len(conflicts), "type conflict"))
		sources, targets := listFirst(part.UnmappedSource, len(part.UnmappedSource)), listFirst(part.UnmappedTarget, len(part.UnmappedTarget))
		if everyField {
			out.table(indent+indent, []string{"SOURCE", "TYPE", "TARGET", "SENT AS", "TYPE", "MATCHED BY"}, rows)
			sources, targets = strings.Join(part.UnmappedSource, ", "), strings.Join(part.UnmappedTarget, ", ")
		}
		// In the object form, most fields are left out on purpose. In a generated mapping, the user must see each unmapped field.
		if !everyField && !slices.ContainsFunc(part.Fields, func(f spec.MappedField) bool { return f.MatchedBy != spec.ByDefinition }) {
			continue
		}
		if sources != "" {
			out.detailf(indent+"source fields that are not mapped: %s", sources)
		}
		if targets != "" {
			out.detailf(indent+"target fields that are not mapped: %s", targets)
		}
	}
}

// Suggestions writes the result of step 2: the open questions, or every suggestion.
func (out Printer) Suggestions(suggestions []spec.Suggestion, every bool) {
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
	out.Linef("Step 2, transform suggestions: %d applied, %s", applied, spec.Plural(open, "open question"))
	if len(rows) > 0 {
		out.table(indent, []string{"SOURCE", "TARGET", "STATE", "TRANSFORM", "WHY"}, rows)
	}
}

// Validation writes what has failed, or every check. A replication has no steps to number.
func (out Printer) Validation(validation spec.Validation, kind string, every bool) {
	heading := "Step 3, validation"
	if kind == spec.KindReplication {
		heading = "Validation"
	}
	if validation.BlockingFailures > 0 {
		out.Linef("%s: blocked by %s", heading, spec.Plural(validation.BlockingFailures, "error"))
	} else {
		out.Linef("%s: passed", heading)
	}
	for _, check := range validation.Checks {
		if !check.Passed {
			out.detailf("%s (%s): %s", check.Severity, check.Name, check.Message)
		} else if every {
			out.detailf("ok (%s)", check.Name)
		}
	}
}
