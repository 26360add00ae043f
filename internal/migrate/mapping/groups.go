package mapping

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

// Group is a column by which a control groups its rows.
type Group struct {
	// From and To describe the column on the source's side and on the target's.
	From, To spec.Field
	// Origin is the field that SQL makes To from, if that is known. It says in which form a named map gives its values.
	Origin spec.Field
	// Transforms holds the control's own, if it has any.
	Transforms []spec.Transform
	// Tables names the target's tables that the control reads.
	Tables []string
}

// CompileGroup returns what converts a group's values. Without transforms of its own, it goes by the entry that
// has the column as its target field. The mapping is nil for a wave's control. A value that cannot be converted stays as it is.
func CompileGroup(m *Mapping, group Group, env transform.Env) (func(string) string, error) {
	transforms := group.Transforms
	env.Source, env.Target = group.From, group.To
	if field, mapped := m.entryFor(group); mapped {
		env.Target, env.TargetClient, env.Spreadsheet = narrower(field), m.client, m.def.Spreadsheet
		if group.From.Type == spec.Cell {
			env.Target = cellTarget(field)
		}
		if len(transforms) == 0 {
			transforms = m.groupTransforms(field)
		}
		if UsesNamedMap(transforms) {
			env.Target.ConvExit = cmp.Or(field.Stored.ConvExit, field.Sent.ConvExit)
		}
	} else if group.Origin.Name != "" {
		env.Target, env.Target.Name = group.Origin, group.To.Name
	}
	convert, err := transform.Compile(transforms, env)
	if err != nil && !errors.As(err, new(*UnreachableError)) {
		err = fault.Permanent(err)
	}
	return func(text string) string {
		value, err := convert(transform.Value{Text: text})
		if err != nil {
			return text
		}
		if fitted, err := fit(group.To, value.Text); err == nil {
			return abap.Canonical(group.To, fitted)
		}
		return value.Text
	}, err
}

// entryFor prefers an entry of a table that the control reads.
func (m *Mapping) entryFor(group Group) (found Field, mapped bool) {
	if m == nil {
		return Field{}, false
	}
	for _, part := range m.Parts {
		at := slices.IndexFunc(part.Fields, func(f Field) bool { return strings.EqualFold(f.Stored.Name, group.To.Name) })
		if at >= 0 && hasName(group.Tables, part.Target.Table) {
			return part.Fields[at], true
		}
		if at >= 0 && !mapped {
			found, mapped = part.Fields[at], true
		}
	}
	return found, mapped
}

// groupTransforms leaves out an expression, since it reads the definition's rows and not the control's.
func (m *Mapping) groupTransforms(field Field) []spec.Transform {
	if suggestion, found := m.suggest(field); found && len(field.Transforms) == 0 && !suggestion.NeedsDecision && suggestion.Transform.Type != transform.Cell {
		return []spec.Transform{suggestion.Transform}
	}
	return slices.DeleteFunc(slices.Clone(field.Transforms), func(t spec.Transform) bool { return t.Type == transform.CustomExpression })
}
