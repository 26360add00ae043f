// Package survey finds what people need to fill named value maps in: the values that the source has in
// scope, what they mean, and the values that the target takes. It changes no system and no ledger.
package survey

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sapmigrate/sapmigrate/internal/migrate/control"
	"github.com/sapmigrate/sapmigrate/internal/migrate/inspect"
	"github.com/sapmigrate/sapmigrate/internal/migrate/lookup"
	"github.com/sapmigrate/sapmigrate/internal/migrate/mapping"
	"github.com/sapmigrate/sapmigrate/internal/model/abap"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/mask"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/model/valuemap"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/transform"
)

// mostChoices is how many valid values are still a list to pick from.
const mostChoices = 50_000

// Result has a survey for each named map, in the order of their first uses.
type Result struct {
	Surveys []*valuemap.Survey
	// Remarks say what could not be found out.
	Remarks []string
}

type surveyor struct {
	Result
	systems system.Directory
	uses    []*use
	// masked names the fields that any definition may hide.
	masked []string
}

// use is a use of a map, with the columns that its values come from and go to.
type use struct {
	*valuemap.Found
	survey         *valuemap.Survey
	source, target column
}

// column is a column of a part's rows or, without a model, a field of a table. Its name is empty if it is not known.
type column struct {
	name  string
	model *snapshot.Model
	part  int
	place place
	// target has the table, if it is the definition's own target.
	target system.Target
}

// place is a field of a table.
type place struct {
	system, table string
	field         spec.Field
}

// Maps surveys the named maps of some definitions. One without a source table holds a wave's own controls.
func Maps(ctx context.Context, defs []spec.Definition, systems system.Directory) (Result, error) {
	s := &surveyor{systems: systems}
	for _, def := range defs {
		s.masked = append(s.masked, snapshot.MayBeMasked(def)...)
	}
	defs = slices.DeleteFunc(slices.Clone(defs), func(def spec.Definition) bool { return !s.note(def) })
	for _, def := range defs {
		if err := s.count(ctx, def); err != nil {
			return Result{}, fmt.Errorf("%s: %w", def.Name, mask.For(def, &system.Layout{}).Error(err))
		}
	}
	for _, u := range s.uses {
		if len(u.Counts) > valuemap.MostEntries {
			return Result{}, fault.Permanentf("value map %s: the source has more than the %d different values that a map can have", u.survey.Map.Name, valuemap.MostEntries)
		}
		if err := errors.Join(s.describe(ctx, u), s.listValid(ctx, u)); ctx.Err() != nil {
			return Result{}, ctx.Err()
		} else if err != nil {
			s.remarkf("%s lacks descriptions or valid values: %v", u.survey.Map.Name, err)
		}
	}
	return s.Result, nil
}

func (s *surveyor) remarkf(format string, args ...any) {
	if remark := fmt.Sprintf(format, args...); !slices.Contains(s.Remarks, remark) {
		s.Remarks = append(s.Remarks, remark)
	}
}

// note begins the surveys of a definition's maps, and reports whether it has any.
func (s *surveyor) note(def spec.Definition) (usesMaps bool) {
	for _, use := range def.MapUses() {
		if m := use.Config.Map; m != nil {
			if s.named(m.Name) == nil {
				s.Surveys = append(s.Surveys, &valuemap.Survey{Map: *m})
			}
			survey := s.named(m.Name)
			survey.Masked, usesMaps = survey.Masked || use.Masked, true
		}
	}
	return usesMaps
}

func (s *surveyor) named(name string) *valuemap.Survey {
	if at := slices.IndexFunc(s.Surveys, func(survey *valuemap.Survey) bool { return survey.Map.Name == name }); at >= 0 {
		return s.Surveys[at]
	}
	return nil
}

func (s *surveyor) count(ctx context.Context, def spec.Definition) (err error) {
	from, remove, err := snapshot.Temporary()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	var controls *control.Set
	if def.SourceTable == "" {
		controls, err = control.Wave{Name: def.Name, Cycle: def.Cycle, Controls: def.Controls, Mask: def.Mask}.Describe(ctx, s.systems)
	} else if controls, err = s.countObjects(ctx, def, from); err == nil {
		err = s.listDuplicates(ctx, def)
	}
	if err != nil || controls == nil {
		return err
	}
	return controls.WatchMaps(ctx, from.Store, func(source, target *snapshot.Model) transform.MapWatcher {
		return func(m spec.ValueMap, from, to spec.Field) func(string) {
			return s.watch(m, valuemap.Found{Field: from, InControl: true}, column{name: from.Name, model: source}, column{name: to.Name, model: target})
		}
	})
}

// countObjects counts the values of the objects in scope, and returns the definition's controls.
func (s *surveyor) countObjects(ctx context.Context, def spec.Definition, from snapshot.Snapshot) (*control.Set, error) {
	m, err := inspect.Run(ctx, def, s.systems)
	if err != nil {
		return nil, err
	}
	if message, found := m.Validation.FirstError(); found {
		return nil, fault.Permanentf("the definition is not valid: %s. `sapmigrate validate` lists all errors", message)
	}
	known, counted := len(s.uses), map[string]bool{}
	see, err := m.Mapping.WatchMaps(m.Model.Kept(m.Selections), lookup.For(ctx, def, s.systems, nil), func(entry mapping.Watched) transform.MapWatcher {
		return func(named spec.ValueMap, from, to spec.Field) func(string) {
			source, target := column{name: from.Name, model: m.Model, part: entry.Rows}, column{}
			if to.Name != "" {
				target = column{name: entry.Stored.Name, place: place{def.TargetSystem, entry.Table, entry.Stored}, target: m.Target}
			}
			count := s.watch(named, valuemap.Found{Field: from}, source, target)
			// A value that goes to two fields counts once.
			id := fmt.Sprint(named.Name, " ", entry.Rows, " ", entry.Input)
			if counted[id] && entry.Input != "" {
				return nil
			}
			counted[id] = true
			return count
		}
	})
	if err != nil || len(s.uses) == known {
		return m.Controls, err
	}
	if err := from.Extract(ctx, m.Model, s.systems); err != nil {
		return nil, err
	}
	shaper, err := from.Shape(ctx, m.Model, m.Selections)
	if err != nil {
		return nil, err
	}
	defer shaper.Close()
	return m.Controls, shaper.Pages(ctx, func(page []system.SourceObject) error {
		for _, object := range page {
			see(object)
		}
		return nil
	})
}

// watch returns what counts the values of a use. It is nil for a masked map.
func (s *surveyor) watch(m spec.ValueMap, found valuemap.Found, source, target column) func(string) {
	survey := s.named(m.Name)
	if survey.Masked {
		return nil
	}
	found.Counts = map[string]int{}
	survey.Found, s.uses = append(survey.Found, &found), append(s.uses, &use{Found: &found, survey: survey, source: source, target: target})
	return func(value string) {
		if len(found.Counts) <= valuemap.MostEntries {
			found.Counts[value]++
		}
	}
}

// locate returns the field that a column is made from, and its system if that knows valid values.
func (s *surveyor) locate(ctx context.Context, c column) (place, system.Customizing, error) {
	at := c.place
	if c.name != "" && c.model != nil {
		table, field, err := c.model.OriginOf(ctx, c.part, c.name)
		if err != nil {
			return at, nil, err
		}
		at = place{table.System, table.Table, field}
	}
	if at.field.Name == "" || at.system == "" {
		return at, nil, nil
	}
	if c.target != nil {
		customizing, _ := c.target.(system.Customizing)
		return at, customizing, nil
	}
	source, err := s.systems.Source(at.system)
	customizing, _ := source.(system.Customizing)
	return at, customizing, err
}

func (s *surveyor) describe(ctx context.Context, u *use) error {
	at, customizing, err := s.locate(ctx, u.source)
	u.Padded = abap.HasZeros(u.Field) || (u.Field.DataElement == "" && abap.HasZeros(at.field))
	if customizing != nil && len(u.Counts) > 0 && !s.hidesTexts(ctx, u, at, customizing) {
		u.Descriptions, err = customizing.DescribeValues(ctx, at.table, at.field.Name, slices.Sorted(maps.Keys(u.Counts)))
	}
	return err
}

// hidesTexts reports whether the descriptions of a field's values may be a masked field, as those of materials are MAKTX.
func (s *surveyor) hidesTexts(ctx context.Context, u *use, at place, customizing system.Customizing) bool {
	if len(s.masked) == 0 {
		return false
	}
	text, err := customizing.TextField(ctx, at.table, at.field.Name)
	if err == nil && !slices.Contains(s.masked, text) {
		return false
	}
	s.remarkf("%s has no descriptions, because they may hold masked values", u.survey.Map.Name)
	return true
}

// listValid takes a map's valid values from the first of its uses whose target has some.
func (s *surveyor) listValid(ctx context.Context, u *use) error {
	if len(u.survey.Valid.Choices) > 0 {
		return nil
	}
	at, customizing, err := s.locate(ctx, u.target)
	if customizing != nil {
		valid := &u.survey.Valid
		valid.Place, valid.Padded = fmt.Sprintf("%s-%s in system %s", at.table, at.field.Name, at.system), abap.HasZeros(at.field) || at.field.Type == spec.Numc
		valid.Choices, err = customizing.Choices(ctx, at.table, at.field.Name, mostChoices)
		if s.hidesTexts(ctx, u, at, customizing) {
			for i := range valid.Choices {
				valid.Choices[i].Description = ""
			}
		}
	}
	return err
}
