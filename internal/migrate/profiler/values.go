package profiler

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sapmigrate/sapmigrate/internal/migrate/lookup"
	"github.com/sapmigrate/sapmigrate/internal/migrate/mapping"
	"github.com/sapmigrate/sapmigrate/internal/migrate/valuecheck"
	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/storage/snapshot"
	"github.com/sapmigrate/sapmigrate/spec"
)

const (
	// mostUnknownValues bounds the values of one field that are listed as missing in the target.
	mostUnknownValues = 1000
	// mostSuspects bounds the converted objects that are kept for a second check.
	mostSuspects = 2000
)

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
	if m.checker, err = valuecheck.New(ctx, def, m.Mapping.Layout, m.Target, m.Systems); err != nil {
		return err
	}
	m.checked = m.checker.ColumnsRead(m.Mapping.Layout)
	return nil
}

// createsFor makes this migration's objects count as present for a later one.
func (m *migration) createsFor(later *migration) {
	if later.checker == nil || m.Definition.TargetSystem != later.Definition.TargetSystem {
		return
	}
	if expect := later.checker.ExpectFrom(m.Definition, m.Mapping.Layout); expect != nil {
		m.expectations = append(m.expectations, expect)
		m.checked = slices.Concat(m.checked, later.checker.ColumnsRead(m.Mapping.Layout))
	}
}

// isFaulty is false for a reference to another migration. Without the ledger, none of those has a value.
func isFaulty(message spec.Message) bool { return message.Code != mapping.CodeNotLoaded }

// checkValues converts the objects as a dry run does, and holds the results against the target.
func (m *migration) checkValues(ctx context.Context, shaper *snapshot.Shaper, converted *mapping.Mapping) error {
	if m.checker == nil {
		return nil
	}
	converter, err := converted.Compile(shaper.Kept, lookup.For(ctx, m.Definition, m.Systems, nil))
	if err == nil {
		err = m.Model.CheckExpressions(ctx, m.Selections)
	}
	if fault.IsPermanent(err) {
		m.notef("No value was checked against the target, because a transform has an error: %v", m.masks.hide(err))
		return nil
	} else if err != nil {
		return err
	}
	faulty, err := m.checkObjects(ctx, shaper, converter)
	if err != nil {
		return err
	}
	m.result.Values = m.checker.Result(mostUnknownValues)
	if faulty > 0 {
		m.notef("A dry run will reject at least %s for a rule or a value that cannot be converted, and says why. Such a value is not checked against the target", spec.Plural(faulty, "object"))
	}
	if others := m.Definition.RefersTo(); len(others) > 0 {
		m.notef("The references to %s are not checked. A dry run checks them", strings.Join(others, ", "))
	}
	return nil
}

// checkObjects counts the values that the target lacks, and returns how many objects cannot be converted.
//
// An object may refer to a later one of its migration, so a finding holds only once all are known.
// The few objects with a finding are kept and checked again then. If they are many, all are converted again.
func (m *migration) checkObjects(ctx context.Context, shaper *snapshot.Shaper, converter *mapping.Converter) (faulty int, err error) {
	var suspects []valuecheck.Subject
	err = eachPage(ctx, shaper, func(page []system.SourceObject) error {
		subjects, whole := convert(converter, page)
		faulty += len(page) - len(whole)
		for _, object := range whole {
			m.checker.Expect(object)
			for _, expect := range m.expectations {
				expect(object)
			}
		}
		if len(suspects) > mostSuspects {
			return nil
		}
		findings, err := m.checker.Check(ctx, subjects)
		for i, found := range findings {
			if len(found.Unknown) > 0 {
				suspects = append(suspects, subjects[i])
			}
		}
		return err
	})
	if err != nil {
		return 0, err
	} else if len(suspects) <= mostSuspects {
		return faulty, m.countUnknown(ctx, suspects)
	}
	return faulty, eachPage(ctx, shaper, func(page []system.SourceObject) error {
		subjects, _ := convert(converter, page)
		return m.countUnknown(ctx, subjects)
	})
}

// eachPage visits one page while the next is read.
func eachPage(ctx context.Context, shaper *snapshot.Shaper, visit func([]system.SourceObject) error) error {
	var visiting errgroup.Group
	err := shaper.LargePages(ctx, func(page []system.SourceObject) error {
		if err := visiting.Wait(); err != nil {
			return err
		}
		visiting.Go(func() error { return visit(page) })
		return nil
	})
	return cmp.Or(visiting.Wait(), err)
}

// convert returns all objects of a page for the check, and those of them that a load could create.
func convert(converter *mapping.Converter, page []system.SourceObject) (subjects []valuecheck.Subject, whole []system.Object) {
	subjects, whole = make([]valuecheck.Subject, 0, len(page)), make([]system.Object, 0, len(page))
	for _, source := range page {
		converted := converter.Convert(source)
		subjects = append(subjects, valuecheck.Subject{Object: converted.Object, Incomplete: len(converted.Messages) > 0})
		if !slices.ContainsFunc(converted.Messages, isFaulty) {
			whole = append(whole, converted.Object)
		}
	}
	return subjects, whole
}

func (m *migration) countUnknown(ctx context.Context, subjects []valuecheck.Subject) error {
	findings, err := m.checker.Check(ctx, subjects)
	for _, found := range findings {
		m.checker.Count(found)
	}
	return err
}
