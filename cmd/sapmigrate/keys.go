package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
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
}

func (a *app) keysCommand() *cobra.Command {
	var file string
	var asXref bool
	command := &cobra.Command{Use: "keys ID [--out FILE]", Short: "Export each loaded object's source key and target key as CSV"}
	command.Flags().StringVarP(&file, "out", "o", standardOutput, "the `file` to write; - means standard output")
	command.Flags().BoolVar(&asXref, "other-keys", false, "export the number that xref gives for each key, including the definition's other_keys")
	return onRun(command, func(ctx context.Context, run starter.Run, _ []string) error {
		frozen, section, err := a.openPlan(ctx, run)
		if err != nil {
			return err
		}
		eachPair := func(visit func(keyPair) error) error {
			if asXref {
				return a.eachReference(ctx, frozen.Definition, section, visit)
			}
			return section.KeyMap(ctx, func(pair ledger.KeyPair) error { return visit(keyPair{pair.Source, system.KeyOf(pair.Target)}) })
		}
		if len(frozen.Definition.OtherKeys) > 0 && !asXref {
			fmt.Fprintln(os.Stderr, "sapmigrate: these are the keys of whole objects. For the numbers that other migrations refer to, add --other-keys")
		}
		if a.json && file == standardOutput {
			pairs := []keyPair{}
			if err := eachPair(func(pair keyPair) error {
				pairs = append(pairs, pair)
				return nil
			}); err != nil {
				return err
			}
			return printJSON(a, pairs)
		}
		count := 0
		err = writeWhole(file, func(out io.Writer) error {
			writer := csv.NewWriter(out)
			err := errors.Join(writer.Write([]string{"source_key", "target_key"}), eachPair(func(pair keyPair) error {
				count++
				return writer.Write([]string{escapeFormula(pair.Source), escapeFormula(pair.Target)})
			}))
			writer.Flush()
			return errors.Join(err, writer.Error())
		})
		if err != nil || file == standardOutput {
			return err
		}
		return result(a, writtenFile{File: file, Objects: count}, true, func(out terminal.Printer) {
			out.Linef("Wrote %s to %s", spec.Plural(count, "key"), file)
		})
	})
}

// eachReference visits each key that xref resolves. The target is asked what an object's other keys stand for.
// The number is blank if the target has lost it.
func (a *app) eachReference(ctx context.Context, def spec.Definition, section *ledger.Section, visit func(keyPair) error) error {
	if len(def.OtherKeys) == 0 {
		return usagef("migration %s has no other_keys: leave out --other-keys", def.Name)
	}
	numbers, err := lookup.For(ctx, def, a.env.Systems(), section).KeyMap(def.Name, "")
	for _, key := range slices.Sorted(maps.Keys(numbers)) {
		if err == nil {
			err = visit(keyPair{system.Key(key), system.Key(numbers[key])})
		}
	}
	return err
}

// escapeFormula puts a ' before a key that a spreadsheet would run as a formula. Other keys stay exact.
func escapeFormula(key system.Key) string {
	if key != "" && strings.ContainsAny(string(key[:1]), "=+-@'\t\r") {
		return "'" + string(key)
	}
	return string(key)
}
