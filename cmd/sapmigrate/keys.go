package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/migrate/lookup"
	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/internal/storage/ledger"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

// keyPair is a line of the key map.
type keyPair struct {
	Source system.Key `json:"source_key"`
	Target system.Key `json:"target_key"`
	// MergedInto is the survivor's source key, for a merged duplicate.
	MergedInto system.Key `json:"merged_into,omitempty"`
}

func (a *app) keysCommand() *cobra.Command {
	var file string
	var asXref bool
	command := &cobra.Command{Use: "keys ID [--out FILE]", Short: "Export each loaded object's source key and target key as CSV"}
	command.Flags().StringVarP(&file, "out", "o", standardOutput, "the `file` to write; - means standard output")
	command.Flags().BoolVar(&asXref, "other-keys", false, "export the number that xref gives for each key, including the definition's other_keys")
	return onRun(command, func(ctx context.Context, run starter.Run, _ []string) error {
		one, wave, err := a.openRunOrWave(ctx, run)
		if err != nil {
			return err
		} else if wave != nil {
			return a.waveKeys(ctx, wave, file, asXref)
		}
		switch def := one.plan.Definition; {
		case len(def.OtherKeys) == 0 && asXref:
			return usagef("migration %s has no other_keys: leave out --other-keys", def.Name)
		case len(def.OtherKeys) > 0 && !asXref:
			fmt.Fprintln(os.Stderr, "sapmigrate: these are the keys of whole objects. For the numbers that other migrations refer to, add --other-keys")
		}
		if a.json && file == standardOutput {
			pairs, err := a.allPairs(ctx, one, asXref)
			if err != nil {
				return err
			}
			return printJSON(a, pairs)
		}
		count := 0
		columns, err := keyColumns(ctx, one)
		if err != nil {
			return err
		}
		err = writeCSV(file, columns, func(writer *csv.Writer) (err error) {
			count, err = a.writePairs(ctx, writer, one, asXref, len(columns))
			return err
		})
		if err != nil || file == standardOutput {
			return err
		}
		return result(a, writtenFile{File: file, Objects: count}, true, func(out terminal.Printer) {
			out.Linef("Wrote %s to %s", spec.Plural(count, "key"), file)
		})
	})
}

func (a *app) waveKeys(ctx context.Context, wave *waveList, file string, asXref bool) (err error) {
	notes := terminal.Printer{Out: os.Stderr}
	var all []opened
	for _, m := range wave.Migrations {
		all = append(all, m.opened)
		if m.hasOtherKeys() && !asXref {
			notes.Linef("sapmigrate: for %s, these are the keys of whole objects. For the numbers that other migrations refer to, add --other-keys", m.Name)
		} else if asXref && !m.Ran && m.section != nil {
			return fmt.Errorf("%s did not run in this wave, so its other_keys are not known. Run the wave again, or name one migration", m.ID)
		}
	}
	columns, err := keyColumns(ctx, all...)
	if err != nil {
		return err
	}
	if a.json && file == standardOutput {
		err = wave.each(func(m *listedMigration) (count int, err error) {
			m.Keys, err = a.allPairs(ctx, m.opened, asXref)
			return len(m.Keys), err
		})
	} else {
		err = writeCSV(file, append([]string{"migration"}, columns...), func(writer *csv.Writer) error {
			return wave.each(func(m *listedMigration) (int, error) {
				return a.writePairs(ctx, writer, m.opened, asXref, len(columns), m.Name)
			})
		})
	}
	if err != nil {
		return err
	} else if file == standardOutput {
		return result(a, wave, wave.Complete, func(terminal.Printer) { wave.showNotRun(notes) })
	}
	wave.File = file
	return result(a, wave, wave.Complete, func(out terminal.Printer) {
		wave.showCounts(out, "KEYS")
		out.Linef("Wrote %s to %s", spec.Plural(wave.Objects, "key"), file)
		wave.showNotRun(out)
	})
}

func (o opened) hasOtherKeys() bool { return o.plan != nil && len(o.plan.Definition.OtherKeys) > 0 }

// keyColumns has merged_into only where a duplicate is merged, so that the file of any other migration keeps its two columns.
func keyColumns(ctx context.Context, migrations ...opened) ([]string, error) {
	columns := []string{"source_key", "target_key"}
	for _, o := range migrations {
		if merged, err := o.mergedPairs(ctx); err != nil || len(merged) > 0 {
			return append(columns, "merged_into"), err
		}
	}
	return columns, nil
}

// mergedPairs gives each merged duplicate the target key of its survivor.
func (o opened) mergedPairs(ctx context.Context) (merged []keyPair, err error) {
	if o.section == nil {
		return nil, nil
	}
	pairs, err := o.section.Merges(ctx)
	for _, pair := range pairs {
		if saved := pair.Survivor.Saved; saved != nil {
			merged = append(merged, keyPair{pair.Duplicate.Key, system.KeyOf(saved.TargetKey), pair.Survivor.Key})
		}
	}
	return merged, err
}

// eachPair visits the loaded objects and then the merged ones or, as xref, every key that it resolves.
func (a *app) eachPair(ctx context.Context, o opened, asXref bool, visit func(keyPair) error) error {
	if asXref && o.hasOtherKeys() {
		return a.eachReference(ctx, o.plan.Definition, o.section, visit)
	}
	merged, err := o.mergedPairs(ctx)
	if err == nil {
		err = o.section.KeyMap(ctx, func(pair ledger.KeyPair) error {
			return visit(keyPair{Source: pair.Source, Target: system.KeyOf(pair.Target)})
		})
	}
	for i := 0; i < len(merged) && err == nil; i++ {
		err = visit(merged[i])
	}
	return err
}

func (a *app) allPairs(ctx context.Context, o opened, asXref bool) ([]keyPair, error) {
	pairs := []keyPair{}
	err := a.eachPair(ctx, o, asXref, func(pair keyPair) error {
		pairs = append(pairs, pair)
		return nil
	})
	return pairs, err
}

// writePairs writes keys as people write them, but for those that could then be taken for another.
func (a *app) writePairs(ctx context.Context, writer *csv.Writer, o opened, asXref bool, columns int, leading ...string) (count int, err error) {
	sources, targets := system.Spellings{}, system.Spellings{}
	write := func(pair keyPair) error {
		count++
		cells := []string{escapeFormula(sources.Show(pair.Source)), escapeFormula(targets.Show(pair.Target)), escapeFormula(sources.Show(pair.MergedInto))}
		return writer.Write(slices.Concat(leading, cells[:columns]))
	}
	if asXref && o.hasOtherKeys() {
		err = a.eachReference(ctx, o.plan.Definition, o.section, write)
		return count, err
	}
	err = o.section.KeyMap(ctx, func(pair ledger.KeyPair) error {
		if o.plan == nil || !o.plan.HasPlainKeys() {
			sources.Add(pair.Source)
		}
		if len(pair.Target) > 1 {
			targets.Add(system.KeyOf(pair.Target))
		}
		return nil
	})
	if err == nil {
		err = a.eachPair(ctx, o, false, write)
	}
	return count, err
}

// eachReference visits each key that xref resolves. The target is asked what an object's other keys stand for.
// The number is blank if the target has lost it.
func (a *app) eachReference(ctx context.Context, def spec.Definition, section *ledger.Section, visit func(keyPair) error) error {
	others, err := section.OtherKeys(ctx)
	if err != nil {
		return err
	}
	numbers, err := lookup.For(ctx, def, a.env.Systems(), section).KeyMap(def.Name, "")
	for _, key := range slices.Sorted(maps.Keys(numbers)) {
		pair := keyPair{Source: system.Key(key), Target: system.Key(numbers[key])}
		if other := others[pair.Source]; other.Duplicate != "" {
			pair.MergedInto = other.Owner
		}
		if err == nil {
			err = visit(pair)
		}
	}
	return err
}

// escapeFormula puts a ' before a key that a spreadsheet would run as a formula. Other keys stay exact.
func escapeFormula(key string) string {
	if key != "" && strings.ContainsAny(key[:1], "=+-@'\t\r") {
		return "'" + key
	}
	return key
}
