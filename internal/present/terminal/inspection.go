package terminal

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Mapping writes the result of step 1: in short, or with every field.
func (out Printer) Mapping(report *spec.MappingReport, everyField bool) {
	out.Linef("Step 1, field mapping")
	for _, part := range report.Parts {
		out.partMapping(part, everyField)
	}
	if everyField && len(report.Lookups) > 0 {
		out.detailf("tables that the SQL looks values up in: %s", strings.Join(report.Lookups, ", "))
	}
}

func (out Printer) partMapping(part spec.PartMapping, everyField bool) {
	var rows [][]string
	conflicts, generated := 0, false
	for _, f := range part.Fields {
		notes := []string{strings.Join(strings.Fields(f.InWords), " ")}
		if f.MatchedBy != spec.ByDefinition {
			generated, notes = true, append(notes, "Paired by "+strings.ReplaceAll(string(f.MatchedBy), "_", " ")+".")
		}
		if f.TypeConflict {
			conflicts, notes = conflicts+1, append(notes, "Type conflict.")
		}
		rows = append(rows, []string{cmp.Or(f.SourceField, "("+string(f.Origin)+")"), f.SourceType, f.TargetField, f.BAPIField, f.TargetType, strings.TrimSpace(strings.Join(notes, " "))})
	}
	from := cmp.Or(part.SourceTable, part.Name)
	if part.Name != "" && part.SourceTable != "" {
		from = part.Name + ", " + from
	}
	out.detailf("%s to %s: %s mapped (%d%% of the source fields), %s", from, cmp.Or(part.TargetTable, "the BAPI"),
		spec.Plural(len(part.Fields), "field"), part.CoveragePercent, spec.Plural(conflicts, "type conflict"))
	sources, targets := listFirst(part.UnmappedSource, len(part.UnmappedSource)), listFirst(part.UnmappedTarget, len(part.UnmappedTarget))
	if everyField {
		out.table(indent+indent, []string{"SOURCE", "TYPE", "TARGET", "SENT AS", "TYPE", "RULE"}, rows)
		sources, targets = strings.Join(part.UnmappedSource, ", "), strings.Join(part.UnmappedTarget, ", ")
	}
	// In the object form, most fields are left out on purpose. In a generated mapping, the user must see each unmapped field.
	if !everyField && !generated {
		return
	}
	if sources != "" && !part.SharesRootRow {
		out.detailf(indent+"source fields that are not mapped: %s", sources)
	}
	if targets != "" {
		out.detailf(indent+"target fields that are not mapped: %s", targets)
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
