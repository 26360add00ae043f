package report

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/sapmigrate/sapmigrate/spec"
)

// part is the mapping of the root or of a child, with what the definition says of it.
type part struct {
	spec.PartMapping
	Filters []string
	SQL     string
	Lines   []mappingLine
}

type mappingLine struct {
	spec.MappedField
	Rules []string
}

// partsOf joins the pairs of fields that step 1 has found with the definition's entries.
func partsOf(r *Report) []part {
	def := r.Rules
	if def == nil {
		return nil
	}
	root := spec.Child{SourceTable: def.SourceTable, SourceFilters: def.SourceFilters, SQL: def.SQL, TargetTable: def.TargetTable, FieldMapping: def.FieldMapping}
	var parts []part
	for _, defined := range append([]spec.Child{root}, def.Children...) {
		p := part{Filters: defined.SourceFilters, SQL: defined.SQL}
		p.Name, p.SourceTable, p.TargetTable = defined.Name, defined.SourceTable, defined.TargetTable
		if r.Mapping != nil {
			if at := slices.IndexFunc(r.Mapping.Parts, func(found spec.PartMapping) bool { return found.Name == defined.Name }); at >= 0 {
				p.PartMapping = r.Mapping.Parts[at]
			}
		}
		p.Lines = linesOf(p.Fields, defined.FieldMapping)
		parts = append(parts, p)
	}
	return parts
}

func linesOf(fields []spec.MappedField, entries []spec.FieldMapping) []mappingLine {
	entries = slices.Clone(entries)
	var lines []mappingLine
	for _, field := range fields {
		line := mappingLine{MappedField: field}
		if at := slices.IndexFunc(entries, func(entry spec.FieldMapping) bool { return describes(entry, field) }); at >= 0 {
			line.Rules, entries = rulesOf(entries[at]), slices.Delete(entries, at, at+1)
		}
		lines = append(lines, line)
	}
	for _, entry := range entries {
		field := spec.MappedField{SourceField: entry.SourceField, BAPIField: entry.BAPIField, TargetField: entry.TargetField}
		lines = append(lines, mappingLine{MappedField: field, Rules: rulesOf(entry)})
	}
	return lines
}

func describes(entry spec.FieldMapping, field spec.MappedField) bool {
	fits := func(named, found string) bool { return named == "" || named == found }
	return !entry.Skip && fits(entry.SourceField, field.SourceField) && fits(entry.TargetField, field.TargetField) && fits(entry.BAPIField, field.BAPIField)
}

func rulesOf(entry spec.FieldMapping) []string {
	var rules []string
	if entry.Skip {
		rules = append(rules, "skipped: not sent")
	}
	if entry.Value != nil {
		rules = append(rules, "always "+strconv.Quote(*entry.Value))
	}
	for _, transform := range entry.Transform {
		rules = append(rules, rule(transform))
	}
	return rules
}

// rule describes a transform, and shortens a long value map. The appendix shows the full definition.
func rule(transform spec.Transform) string {
	return strings.TrimSuffix(transform.Type+" "+spec.Excerpt(asJSON(transform.Config, "")), " {}")
}

func asJSON[T spec.TransformConfig | *spec.Definition](value T, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // strings, numbers and booleans always encode
	return strings.TrimSpace(text.String())
}
