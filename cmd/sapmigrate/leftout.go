package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sapmigrate/sapmigrate/internal/model/system"
	"github.com/sapmigrate/sapmigrate/internal/present/terminal"
	"github.com/sapmigrate/sapmigrate/spec"
	"github.com/sapmigrate/sapmigrate/starter"
)

func (a *app) leftOutCommand() *cobra.Command {
	var file string
	command := &cobra.Command{Use: "left-out ID [--out FILE]", Short: "Export the keys of the source rows that are in no object as CSV"}
	command.Flags().StringVarP(&file, "out", "o", standardOutput, "the `file` to write; - means standard output")
	return onRun(command, func(ctx context.Context, run starter.Run, _ []string) error {
		if a.json && file == standardOutput {
			return usage(errors.New("the list and --json would both go to standard output. Add --out FILE, or remove --json"))
		}
		frozen, _, err := a.openPlan(ctx, run)
		if err != nil {
			return err
		}
		count := 0
		err = writeCSV(file, []string{"table", "key", "reason"}, func(writer *csv.Writer) error {
			return frozen.EachLeftOut(func(row spec.LeftOutRow) error {
				count++
				return writer.Write([]string{escapeFormula(row.Table), escapeFormula(system.ShowKey(row.Key)), string(row.Reason)})
			})
		})
		if err != nil {
			return err
		}
		for _, table := range frozen.NotCounted {
			fmt.Fprintf(command.ErrOrStderr(), "The list does not cover %s\n", table)
		}
		if file == standardOutput {
			return nil
		}
		return result(a, writtenFile{File: file, Objects: count}, true, func(out terminal.Printer) {
			out.Linef("Wrote %s to %s", spec.Plural(count, "row"), file)
		})
	})
}
