package profiler

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/profile"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/tablename"
	"github.com/sapmigrate/sapmigrate/spec"
)

// subject is a table's profile in the making, with what its dictionary says.
type subject struct {
	profile.Table
	source   system.Source
	query    system.Query
	meanings system.Meanings
}

// newSubject reads what the dictionary says of a table.
func newSubject(ctx context.Context, source system.Source, table spec.Source, query system.Query) (*subject, error) {
	s := &subject{Table: profile.Table{System: table.System, Name: table.Table, Where: table.Filters}, source: source, query: query}
	var err error
	if s.meanings, err = system.Explain(ctx, source, query.Schema.Table); fault.IsPermanent(err) {
		s.notef("The dictionary's descriptions cannot be read: %v", err)
	} else if err != nil {
		return nil, err
	}
	s.Description = s.meanings.Description
	return s, nil
}

// listFields lists the fields that can be read, and the deletion flags among them.
func (s *subject) listFields(ctx context.Context) error {
	fields, err := s.readableFields(ctx)
	if err != nil {
		return err
	}
	var flags []profile.Flag
	for _, field := range fields {
		meaning := s.meaningOf(field)
		s.Fields = append(s.Fields, profile.Field{Field: field, Description: meaning.Description})
		if meaning.MarksDeletion {
			flags = append(flags, profile.Flag{Field: field.Name, Value: meaning.DeletedValue})
		}
	}
	if flags != nil {
		s.Flagged = &profile.Flagged{Flags: flags}
	}
	return nil
}

// meaningOf goes by the name for a deletion flag that no dictionary explains, as in a file.
func (s *subject) meaningOf(field spec.Field) system.Meaning {
	meaning := s.meanings.Fields[field.Name]
	if field.Type == spec.Cell || field.Type == spec.Strg {
		field.Type, field.Length = spec.Char, 1
	}
	if !meaning.MarksDeletion {
		meaning.MarksDeletion, meaning.DeletedValue = system.DeletionFlag(field, "")
	}
	return meaning
}

func (s *subject) notef(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

// readableFields leaves out the fields that the source refuses, as older systems refuse some types. One such field must not hide all others.
func (s *subject) readableFields(ctx context.Context) ([]spec.Field, error) {
	all := s.query.Schema.Fields
	if tablename.Runs(s.Name) {
		return all, nil // A trial would run the program.
	}
	refusal := s.try(ctx, all)
	if !fault.IsPermanent(refusal) {
		return all, refusal
	}
	if key := s.query.Schema.Key(); len(key) == 0 || s.try(ctx, key) != nil {
		return nil, refusal
	}
	refused, err := s.refusedAmong(ctx, all)
	if err != nil || len(refused) == 0 {
		return nil, cmp.Or(err, refusal)
	}
	s.notef("These fields cannot be read, and are not in the profile: %s. `sapmigrate read %s %s --fields %s` says why", strings.Join(refused, ", "), s.System, s.Name, refused[0])
	return slices.DeleteFunc(slices.Clone(all), func(f spec.Field) bool { return slices.Contains(refused, f.Name) }), nil
}

func (s *subject) try(ctx context.Context, fields []spec.Field) error {
	query := s.query
	query.Fields = system.Names(fields)
	_, err := s.source.HasRows(ctx, query)
	return err
}

// refusedAmong finds the culprits in a list of fields that the source has refused, by halving it.
func (s *subject) refusedAmong(ctx context.Context, fields []spec.Field) (refused []string, err error) {
	if len(fields) == 1 {
		return system.Names(fields), nil
	}
	for half := range slices.Chunk(fields, (len(fields)+1)/2) {
		var found []string
		if err = s.try(ctx, half); fault.IsPermanent(err) {
			found, err = s.refusedAmong(ctx, half)
		}
		if err != nil {
			return nil, err
		}
		refused = append(refused, found...)
	}
	return refused, nil
}

func (s *subject) fieldNames() []string {
	names := make([]string, len(s.Fields))
	for i, field := range s.Fields {
		names[i] = field.Name
	}
	return names
}

func (s *subject) mask(hides func(spec.Field) bool) {
	for i, field := range s.Fields {
		s.Fields[i].Masked = hides(field.Field)
	}
}

// holdsCodes reports whether the dictionary lists a field's valid values.
func (s *subject) holdsCodes(name string) bool {
	meaning := s.meanings.Fields[name]
	return meaning.CheckTable != "" || meaning.HasFixedValues
}

// describeValues adds the descriptions of the frequent values and of the groups. A check table's text may
// be a masked field itself, as a material's description is. So with a mask, only fixed values are described.
func (s *subject) describeValues(ctx context.Context, hasMask bool) error {
	dictionary, describes := s.source.(system.Customizing)
	if !describes {
		return nil
	}
	var undescribed []string
	for _, field := range s.Fields {
		if field.Masked || field.Filled == 0 || !s.holdsCodes(field.Name) || (hasMask && s.meanings.Fields[field.Name].CheckTable != "") {
			continue
		}
		var values []string
		s.eachValue(field, func(value string, _ *string) { values = append(values, value) })
		if len(values) == 0 {
			continue
		}
		descriptions, err := dictionary.DescribeValues(ctx, s.query.Schema.Table, field.Name, slices.Compact(slices.Sorted(slices.Values(values))))
		if fault.IsPermanent(err) {
			undescribed = append(undescribed, field.Name)
		} else if err != nil {
			return err
		}
		s.eachValue(field, func(value string, description *string) { *description = descriptions[value] })
	}
	if undescribed != nil {
		s.notef("The descriptions of the values of these fields cannot be read: %s", strings.Join(undescribed, ", "))
	}
	return nil
}

// eachValue visits the values of a field that the profile shows, each with the place for its description.
func (s *subject) eachValue(field profile.Field, visit func(value string, description *string)) {
	for i, frequent := range field.Frequent {
		visit(frequent.Value, &field.Frequent[i].Description)
	}
	if s.Groups == nil {
		return
	}
	if at := slices.Index(s.Groups.By, field.Name); at >= 0 {
		for _, group := range s.Groups.Largest {
			visit(group.Values[at], &group.Descriptions[at])
		}
	}
}
