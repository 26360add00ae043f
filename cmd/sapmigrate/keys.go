package main

import (
	"context"
	"encoding/csv"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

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
	command := &cobra.Command{Use: "keys ID [--out FILE]", Short: "Export each loaded object's source key and target key as CSV"}
	command.Flags().StringVarP(&file, "out", "o", standardOutput, "the `file` to write; - means standard output")
	return onRun(command, func(ctx context.Context, run starter.Run, _ []string) error {
		_, section, err := a.openPlan(ctx, run)
		if err != nil {
			return err
		}
		if a.json && file == standardOutput {
			pairs := []keyPair{}
			if err := section.KeyMap(ctx, func(pair ledger.KeyPair) error {
				pairs = append(pairs, keyPair{pair.Source, system.KeyOf(pair.Target)})
				return nil
			}); err != nil {
				return err
			}
			return printJSON(a, pairs)
		}
		count := 0
		err = writeWhole(file, func(out io.Writer) error {
			writer := csv.NewWriter(out)
			err := errors.Join(writer.Write([]string{"source_key", "target_key"}), section.KeyMap(ctx, func(pair ledger.KeyPair) error {
				count++
				return writer.Write([]string{escapeFormula(pair.Source), escapeFormula(system.KeyOf(pair.Target))})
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

// escapeFormula puts a ' before a key that a spreadsheet would run as a formula. Other keys stay exact.
func escapeFormula(key system.Key) string {
	if key != "" && strings.ContainsAny(string(key[:1]), "=+-@'\t\r") {
		return "'" + string(key)
	}
	return string(key)
}
