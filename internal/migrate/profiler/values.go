package profiler

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sapmigrate/sapmigrate/internal/migrate/lookup"
	"github.com/sapmigrate/sapmigrate/internal/migrate/mapping"
	"github.com/sapmigrate/sapmigrate/internal/migrate/valuecheck"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/spec"
)

// mostUnknownValues bounds the values of one field that are listed as missing in the target.
const mostUnknownValues = 1000

func (m *migration) notef(format string, args ...any) {
	m.result.Notes = append(m.result.Notes, fmt.Sprintf(format, args...))
}

// prepareValues reads what the target checks each mapped field against. The masks of all migrations must be known by now.
func (m *migration) prepareValues(ctx context.Context) (err error) {
	if problems := m.Mapping.Problems; len(problems) > 0 {
		m.notef("No value was checked against the target, and a field may be listed as not mapped by mistake, because the mapping has %s. "+
			"`sapmigrate validate` lists them. The first: %s", spec.Plural(len(problems), "error"), problems[0].Text)
		return nil
	}
	def := m.Definition
	def.Mask = m.masks.columns(m)
	m.checker, err = valuecheck.New(ctx, def, m.Mapping.Layout, m.Target, m.Systems)
	return err
}

// createsFor makes this migration's objects count as present for a later one.
func (m *migration) createsFor(later *migration) {
	if later.checker == nil || m.Definition.TargetSystem != later.Definition.TargetSystem {
		return
	}
	if expect := later.checker.ExpectFrom(m.Definition, m.Mapping.Layout); expect != nil {
		m.expectations = append(m.expectations, expect)
	}
}

// isFaulty is false for a reference to another migration. Without the ledger, none of those has a value.
func isFaulty(message spec.Message) bool { return message.Code != mapping.CodeNotLoaded }

// checkValues converts the objects as a dry run does, and holds the results against the target.
func (m *migration) checkValues(ctx context.Context, shaper *snapshot.Shaper) error {
	if m.checker == nil {
		return nil
	}
	converter, err := m.Mapping.Compile(shaper.Kept, lookup.For(ctx, m.Definition, m.Systems, nil))
	if err == nil {
		err = m.Model.CheckExpressions(ctx, m.Selections)
	}
	if fault.IsPermanent(err) {
		m.notef("No value was checked against the target, because a transform has an error: %v", m.masks.hide(err))
		return nil
	} else if err != nil {
		return err
	}
	// An object may refer to another of its migration, so all must be known before any is checked.
	faulty := 0
	err = shaper.Pages(ctx, func(page []system.SourceObject) error {
		for _, source := range page {
			converted := converter.Convert(source)
			if slices.ContainsFunc(converted.Messages, isFaulty) {
				faulty++
				continue
			}
			m.checker.Expect(converted.Object)
			for _, expect := range m.expectations {
				expect(converted.Object)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := shaper.Pages(ctx, func(page []system.SourceObject) error { return m.checkPage(ctx, converter, page) }); err != nil {
		return err
	}
	m.result.Values = m.checker.Result(mostUnknownValues)
	if faulty > 0 {
		m.notef("A dry run will reject %s for a rule or a value that cannot be converted, and says why. Such a value is not checked against the target", spec.Plural(faulty, "object"))
	}
	if others := m.Definition.RefersTo(); len(others) > 0 {
		m.notef("The references to %s are not checked. A dry run checks them", strings.Join(others, ", "))
	}
	return nil
}

func (m *migration) checkPage(ctx context.Context, converter *mapping.Converter, page []system.SourceObject) error {
	subjects := make([]valuecheck.Subject, len(page))
	for i, source := range page {
		converted := converter.Convert(source)
		subjects[i] = valuecheck.Subject{Object: converted.Object, Incomplete: len(converted.Messages) > 0}
	}
	findings, err := m.checker.Check(ctx, subjects)
	for _, found := range findings {
		m.checker.Count(found)
	}
	return err
}
