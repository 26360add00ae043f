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
	command := &cobra.Command{Use: "keys ID [--out FILE]", Short: "Export the old-to-new key map of a run's migration and cycle as CSV"}
	command.Flags().StringVarP(&file, "out", "o", standardOutput, "the `file` to write")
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
		err = spooled(file, func(out io.Writer) error {
			writer := csv.NewWriter(out)
			err := errors.Join(writer.Write([]string{"source_key", "target_key"}), section.KeyMap(ctx, func(pair ledger.KeyPair) error {
				count++
				return writer.Write([]string{noFormula(pair.Source), noFormula(system.KeyOf(pair.Target))})
			}))
			writer.Flush()
			return errors.Join(err, writer.Error())
		})
		if err != nil || file == standardOutput {
			return err
		}
		return result(a, written{File: file, Objects: count}, true, func(out terminal.Printer) {
			out.Linef("Wrote %s to %s", spec.Plural(count, "key"), file)
		})
	})
}

// noFormula keeps a key exact for programs, unless a spreadsheet would run it.
func noFormula(key system.Key) string {
	if key != "" && strings.ContainsAny(string(key[:1]), "=+-@'\t\r") {
		return "'" + string(key)
	}
	return string(key)
}
