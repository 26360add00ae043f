package mapping

import (
	"cmp"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

// Report is the result of step 1.
func (m *Mapping) Report() *spec.MappingReport {
	report := &spec.MappingReport{}
	for p, part := range m.Parts {
		shown := spec.PartMapping{Name: part.Name, SourceTable: part.Source.Table, TargetTable: part.Target.Table}
		for _, field := range part.Fields {
			from, to := field.Source, field.destination()
			line := spec.MappedField{
				SourceField: from.Name, TargetField: field.Stored.Name, BAPIField: field.Input,
				TargetType: to.TypeText(), MatchedBy: field.MatchedBy,
			}
			if from.Name != "" {
				line.SourceType = from.TypeText()
				// A cell has no type of its own.
				line.TypeConflict = from.Type != spec.Cell && (from.Type != to.Type || from.Decimals > to.Decimals ||
					(to.Length > 0 && from.Length-from.Decimals > to.Length-to.Decimals))
			}
			shown.Fields = append(shown.Fields, line)
		}
		shown.UnmappedSource = m.unmappedSource(p)
		shown.UnmappedTarget = slices.DeleteFunc(system.Names(part.Target.Own().Fields), func(name string) bool {
			return m.stored(p, name) != absent || slices.Contains(m.joinFields(p), name)
		})
		shown.CoveragePercent = 100 * (len(part.Source.Fields) - len(shown.UnmappedSource)) / len(part.Source.Fields)
		report.Parts = append(report.Parts, shown)
	}
	return report
}

// unmappedSource lists the fields of a part's rows that no part maps.
func (m *Mapping) unmappedSource(p int) []string {
	return slices.DeleteFunc(system.Names(m.Parts[p].Source.Fields), func(name string) bool {
		return slices.Contains(m.joinFields(p), name) || slices.Contains(m.Parts[p].otherKeys, name) || slices.ContainsFunc(m.Parts, func(part Part) bool {
			return part.rows == m.Parts[p].rows && slices.ContainsFunc(part.Fields, func(f Field) bool { return f.Source.Name == name })
		})
	})
}

// Suggestions is the result of step 2.
func (m *Mapping) Suggestions() []spec.Suggestion {
	suggestions := []spec.Suggestion{}
	for _, part := range m.Parts {
		for _, field := range part.Fields {
			if suggestion, found := m.suggest(field); found {
				suggestion.Part, suggestion.TargetField, suggestion.Overridden = part.Name, field.targetName(), len(field.Transforms) > 0
				if suggestion.Transform.Type == transform.Cell {
					suggestion.Overridden = field.uses(transform.Cell) || field.computed
				}
				suggestions = append(suggestions, suggestion)
			}
		}
	}
	return suggestions
}

func (m *Mapping) suggest(field Field) (spec.Suggestion, bool) {
	if field.Source.Name == "" {
		return spec.Suggestion{}, false
	}
	suggestion, found := transform.Suggest(field.Source, field.destination(), m.client)
	// Text that SQL computes has no length, so there is no sign that it would need cutting.
	computed := field.Source.Type == spec.Char && field.Source.Length == 0
	return suggestion, found && (!computed || suggestion.Transform.Type != transform.Truncate)
}

// NotReconciled lists what is sent and cannot be read back.
func (m *Mapping) NotReconciled() []string {
	var inputs []string
	for _, part := range m.Parts {
		for _, field := range part.Fields {
			if field.Stored.Name == "" && !slices.Contains(inputs, field.Input) {
				inputs = append(inputs, field.Input)
			}
		}
	}
	return inputs
}

// Remarks lists the transforms that compile but deserve a second look.
func (m *Mapping) Remarks() []string {
	var remarks []string
	for _, part := range m.Parts {
		for _, field := range part.Fields {
			if t, used := field.transformOf(transform.CustomExpression); used && t.Config.SQL == "" {
				remarks = append(remarks, field.targetName()+": custom_expression has no sql, so values pass through unchanged. Check that this is right")
			}
			if exit := field.missingZeros(); exit != "" {
				remarks = append(remarks, field.targetName()+": "+field.Source.Name+" may lack the leading zeros that the target's keys have. Add the transform "+exit)
			}
			if risk := field.externalFormRisk(); risk != "" {
				remarks = append(remarks, field.targetName()+": "+field.Source.Name+" "+risk)
			}
			if t, _ := field.transformOf(transform.MandtSet); t.Config.TargetMandt != "" && t.Config.TargetMandt != m.client && isClient(field.Stored) {
				remarks = append(remarks, field.targetName()+": target_mandt is "+t.Config.TargetMandt+", but the rows are loaded into the logon client "+m.client)
			}
		}
	}
	return remarks
}

// missingZeros names the transform that a key needs if its source, which has no dictionary, shows it as people write it.
func (f Field) missingZeros() string {
	from := f.Source
	if from.Type != spec.Char || from.Length == 0 || from.DataElement+from.ConvExit != "" || len(f.Transforms) > 0 {
		return ""
	}
	needed := map[string]string{"ALPHA": transform.Alpha, "MATN1": transform.Matn1}
	return cmp.Or(needed[f.Sent.ConvExit], needed[f.Stored.ConvExit])
}
