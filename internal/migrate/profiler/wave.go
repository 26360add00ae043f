package profiler

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sapmigrate/sapmigrate/internal/model/fault"
	"github.com/sapmigrate/sapmigrate/internal/model/profile"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/spec"
)

// Migrations profiles the migrations of a wave, which may have only one, each after those that it depends on.
// One that fails gets its error in the report, and the others go on. begin is told the name of each before its rows are read.
func Migrations(ctx context.Context, wave spec.Wave, systems system.Directory, options Options, begin func(name string)) (profile.Report, error) {
	// A report or a function is then run once for each table, as it is in a run.
	ctx = system.InRun(ctx, rand.Text())
	report := profile.Report{Name: wave.Name, ReadAt: time.Now(), Migrations: make([]profile.Migration, len(wave.Migrations))}
	described, shared := map[string]*migration{}, &masks{}
	for i, entry := range wave.Migrations {
		def, result := *entry.Definition, &report.Migrations[i]
		result.Name = def.Name
		m, err := describe(ctx, def, systems, result, shared)
		if err == nil {
			described[def.Name] = m
			shared.add(m, options.Mask)
			continue
		}
		result.Error = maskError(err, slices.Concat(def.Mask, options.Mask)).Error()
		shared.addUndescribed(def)
	}
	if len(described) > 0 {
		if err := checkOptions(slices.Collect(maps.Values(described)), options); err != nil {
			return report, err
		}
	}
	order, earlier := inOrder(wave)
	for _, m := range described {
		if err := m.prepareValues(ctx); err != nil {
			return report, err
		}
	}
	for _, name := range order {
		m := described[name]
		if m == nil {
			continue
		}
		for _, later := range order {
			if described[later] != nil && slices.Contains(earlier[later], name) {
				m.createsFor(described[later])
			}
		}
		begin(name)
		if err := m.profile(ctx, options); ctx.Err() != nil {
			return report, ctx.Err()
		} else if err != nil {
			*m.result = profile.Migration{Name: name, Error: shared.hide(err).Error()}
		}
		delete(described, name)
	}
	noteFailedDependencies(report.Migrations, earlier)
	markMappedElsewhere(report.Migrations)
	return report, ctx.Err()
}

// checkOptions refuses a name that no migration has. A misspelt mask would hide nothing.
func checkOptions(migrations []*migration, options Options) error {
	for _, name := range options.Mask {
		if !slices.ContainsFunc(migrations, func(m *migration) bool { return m.hasField(name) }) {
			return NameError{fault.Permanentf("no table or query that can be read has a field %q, so nothing would be masked. Check its spelling", name)}
		}
	}
	if !slices.ContainsFunc(migrations, func(m *migration) bool { return m.groupsBy(options.By) }) {
		return NameError{fault.Permanentf("the rows cannot be grouped by %s. Name fields that a migration's own source_table has", strings.Join(options.By, ", "))}
	}
	return nil
}

// inOrder lists each migration after those that it depends on, and names those for each, also the indirect ones.
func inOrder(wave spec.Wave) (order []string, earlier map[string][]string) {
	earlier = map[string][]string{}
	// A wave has no cycles, so each round places at least one migration.
	for range wave.Migrations {
		for _, m := range wave.Migrations {
			name := m.Definition.Name
			if slices.Contains(order, name) || slices.ContainsFunc(m.DependsOn, func(other string) bool { return !slices.Contains(order, other) }) {
				continue
			}
			all := slices.Clone(m.DependsOn)
			for _, other := range m.DependsOn {
				all = append(all, earlier[other]...)
			}
			order, earlier[name] = append(order, name), slices.Compact(slices.Sorted(slices.Values(all)))
		}
	}
	return order, earlier
}

func noteFailedDependencies(migrations []profile.Migration, earlier map[string][]string) {
	for i, m := range migrations {
		for _, other := range migrations {
			if m.Error == "" && other.Error != "" && slices.Contains(earlier[m.Name], other.Name) {
				migrations[i].Notes = append(migrations[i].Notes, "The objects of "+other.Name+" are not known, so values that it will create may be listed as missing")
			}
		}
	}
}
